//! One object's pose.

use std::sync::{Arc, Mutex};

use objanim::anim::PosedDraw;
use objanim::{Animator, Object, Pose};

use crate::handle::{self, ObjanimHandle, lock};
use crate::pointer::{fill, output};
use crate::registry::SharedRegistry;
use crate::status::{ObjanimStatus, guard};

/// Where one draw is.
#[repr(C)]
pub struct ObjanimPosedDraw {
    pub matrix: [f32; 16],
    /// Its `ATTR_light_level` from 0 to 1, or -1 where the simulator chooses.
    pub light_level: f32,
    /// The show and hide flag alone, whatever its LOD.
    pub visible: bool,
}

impl From<PosedDraw> for ObjanimPosedDraw {
    fn from(draw: PosedDraw) -> Self {
        Self {
            matrix: draw.matrix.to_cols_array(),
            light_level: draw.light_level.unwrap_or(-1.0),
            visible: draw.visible,
        }
    }
}

struct BoundPose {
    pose: Mutex<Pose>,
    registry: Arc<SharedRegistry>,
}

/// Makes a pose of an object, at a registry's present values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_pose_new(
    object: ObjanimHandle,
    registry: ObjanimHandle,
    pose: *mut ObjanimHandle,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        let registry = handle::get::<SharedRegistry>(registry)?;
        let result = output(pose)?;
        let mut values = lock(&registry);
        let pose = Mutex::new(Animator::new(&object, values.registry()).pose(values.registry()));
        result.write(handle::insert(Arc::new(BoundPose { pose, registry: Arc::clone(&registry) })));
        Ok(())
    })
}

/// Evaluates a pose at its registry's present values.
#[unsafe(no_mangle)]
pub extern "C" fn objanim_pose_update(pose: ObjanimHandle) -> ObjanimStatus {
    guard(|| {
        let bound = handle::get::<BoundPose>(pose)?;
        lock(&bound.pose).update(lock(&bound.registry).registry());
        Ok(())
    })
}

/// Copies the matrix of every draw. `capacity` counts matrices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_pose_matrices(
    pose: ObjanimHandle,
    matrices: *mut f32,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundPose>(pose)?;
        let pose = lock(&bound.pose);
        let all: &[[f32; 16]] = bytemuck::cast_slice(pose.matrices());
        fill((matrices.cast(), capacity), all.len(), all.iter().copied())
    })
}

/// Copies the matrix, the light level and the visibility of every draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_pose_draws(
    pose: ObjanimHandle,
    draws: *mut ObjanimPosedDraw,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundPose>(pose)?;
        let pose = lock(&bound.pose);
        fill((draws, capacity), pose.len(), pose.draws().map(Into::into))
    })
}

/// Lists the draws that depend on a value that the last update found changed, in rising order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_pose_changed_draws(
    pose: ObjanimHandle,
    draws: *mut usize,
    capacity: usize,
    count: *mut usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bound = handle::get::<BoundPose>(pose)?;
        let count = output(count)?;
        let pose = lock(&bound.pose);
        let changed = pose.changed_draws().count();
        fill((draws, capacity), changed, pose.changed_draws())?;
        count.write(changed);
        Ok(())
    })
}
