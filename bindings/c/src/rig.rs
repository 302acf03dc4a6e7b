//! Characters.

use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex};

use objanim::rig::Rig;
use objanim::scene::{Playback, Scene};

use crate::handle::{self, ObjanimHandle, lock};
use crate::pointer::{fill, output, text};
use crate::registry::{Owner, SharedRegistry, Values};
use crate::status::ObjanimStatus::{OBJANIM_BAD_ARGUMENT, OBJANIM_BAD_HANDLE, OBJANIM_INVALID};
use crate::status::{ObjanimError, ObjanimStatus, Result, guard, load};

const VALUES_PER_JOINT: usize = 6;

struct Character {
    values: Arc<SharedRegistry>,
    /// Each prefix that was asked for, with its datarefs.
    names: Mutex<Vec<(String, NameList)>>,
}

/// Strings, and a list of pointers to them that ends in a null.
struct NameList {
    _strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

// SAFETY: The pointers lead only to the strings beside them, which never change.
unsafe impl Send for NameList {}

impl Character {
    fn play<T>(&self, act: impl FnOnce(&mut Playback) -> Result<T>) -> Result<T> {
        match &mut lock(&self.values).owner {
            Owner::Rig(playback) => act(playback),
            Owner::Caller(_) => Err(OBJANIM_BAD_HANDLE),
        }
    }
}

fn with_rig<T>(rig: ObjanimHandle, act: impl FnOnce(&Rig) -> Result<T>) -> Result<T> {
    handle::get::<Character>(rig)?
        .play(|playback| act(playback.scene().rig().ok_or(OBJANIM_INVALID)?))
}

/// Reads a rig's `.toml`, or a glTF model. `error` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_open(
    path: *const c_char,
    rig: *mut ObjanimHandle,
    error: *mut ObjanimError,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let path = text(path)?;
        let rig = output(rig)?;
        let scene = load(error, || Scene::open(path, &Default::default()))?;
        if scene.rig().is_none() {
            if let Ok(error) = output(error) {
                error.write(ObjanimError::new(path, 0, "this is no rig, and no glTF model"));
            }
            return Err(OBJANIM_INVALID);
        }
        let values = Values::new(Owner::Rig(Box::new(Playback::new(scene))));
        rig.write(handle::insert(Arc::new(Character { values, names: Mutex::default() })));
        Ok(())
    })
}

/// Makes a handle for the registry from which a rig reads its datarefs, and in which it publishes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_registry(
    rig: ObjanimHandle,
    registry: *mut ObjanimHandle,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let character = handle::get::<Character>(rig)?;
        let registry = output(registry)?;
        registry.write(handle::insert(Arc::clone(&character.values)));
        Ok(())
    })
}

/// Plays a rig on to a time in seconds, with its registry's present values.
#[unsafe(no_mangle)]
pub extern "C" fn objanim_rig_step(rig: ObjanimHandle, time: f64) -> ObjanimStatus {
    guard(|| {
        if !time.is_finite() {
            return Err(OBJANIM_BAD_ARGUMENT);
        }
        handle::get::<Character>(rig)?
            .play(|playback| playback.step(time).map_err(|_| OBJANIM_INVALID))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_joint_count(
    rig: ObjanimHandle,
    count: *mut usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        output(count)?.write(with_rig(rig, |rig| Ok(rig.matrices().len()))?);
        Ok(())
    })
}

/// Finds the number of the joint that has a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_find_joint(
    rig: ObjanimHandle,
    name: *const c_char,
    joint: *mut usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let name = text(name)?;
        let found =
            with_rig(rig, |rig| rig.mixer().skeleton().find(name).map_err(|_| OBJANIM_INVALID))?;
        output(joint)?.write(found);
        Ok(())
    })
}

/// Gives the number of the state that a rig is in, counted from 1, or 0 if it has no states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_state(
    rig: ObjanimHandle,
    number: *mut usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        output(number)?
            .write(with_rig(rig, |rig| Ok(rig.state().map_or(0, |state| state.number)))?);
        Ok(())
    })
}

/// Copies the matrix of every joint, from its own space to the scene's. `capacity` counts matrices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_matrices(
    rig: ObjanimHandle,
    matrices: *mut f32,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        with_rig(rig, |rig| {
            let joints = rig.matrices().map(|matrix| matrix.to_cols_array());
            fill((matrices.cast(), capacity), joints.len(), joints)
        })
    })
}

/// Gives the datarefs of the object that `objanim export --joint-datarefs PREFIX` bakes from this
/// rig, as `XPLMCreateInstance` takes them: a list that ends in a null. It lasts until the rig is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_joint_datarefs(
    rig: ObjanimHandle,
    prefix: *const c_char,
    names: *mut *mut *const c_char,
    count: *mut usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let prefix = text(prefix)?;
        let names = output(names)?;
        let count = output(count)?;
        let character = handle::get::<Character>(rig)?;
        let mut lists = lock(&character.names);
        let position = lists.iter().position(|(known, _)| known == prefix).unwrap_or(lists.len());
        if position == lists.len() {
            let datarefs = with_rig(rig, |rig| Ok(rig.joint_datarefs(prefix)))?;
            let strings: Vec<_> = datarefs.into_iter().flat_map(CString::new).collect();
            let pointers =
                strings.iter().map(|name| name.as_ptr()).chain([std::ptr::null()]).collect();
            lists.push((prefix.into(), NameList { _strings: strings, pointers }));
        }
        let pointers = &mut lists[position].1.pointers;
        count.write(pointers.len() - 1);
        names.write(pointers.as_mut_ptr());
        Ok(())
    })
}

/// Fills the floats that `XPLMInstanceSetPosition` takes: one for each of those datarefs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_rig_joint_values(
    rig: ObjanimHandle,
    values: *mut f32,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        with_rig(rig, |rig| {
            fill((values, capacity), VALUES_PER_JOINT * rig.matrices().len(), rig.joint_values())
        })
    })
}
