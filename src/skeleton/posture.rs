//! A pose, in each joint's own space and in the model's.

use fearless_simd::{Simd, dispatch, f32x4, f32x16, prelude::*};
use glam::{Mat3, Mat4, Quat, Vec3};

use super::local::{JointBlock, LANES, LocalPose};
use super::{Clip, Skeleton, Transform};
use crate::base::vector::{self, AlignedLanes};

/// Where every joint of a skeleton is.
#[derive(Debug, Clone)]
pub struct Posture {
    pub(super) skeleton: Skeleton,
    pub(super) local: LocalPose,
    matrices: Vec<Mat4>,
}

impl Posture {
    /// The rest pose.
    pub fn new(skeleton: &Skeleton) -> Self {
        let mut posture = Self {
            skeleton: skeleton.clone(),
            local: skeleton.rest().clone(),
            matrices: vec![Mat4::IDENTITY; skeleton.joints().len()],
        };
        posture.refresh();
        posture
    }

    /// Becomes one clip at `time` seconds. A clip of another skeleton changes nothing.
    pub fn sample(&mut self, clip: &Clip, time: f64) {
        if clip.metadata.skeleton.matches(&self.skeleton) {
            clip.sample(time, &mut self.local);
            self.refresh();
        }
    }

    /// Each joint relative to its parent.
    pub fn local(&self) -> &LocalPose {
        &self.local
    }

    /// For each joint, the matrix from its space to the model's.
    pub fn matrices(&self) -> &[Mat4] {
        &self.matrices
    }

    /// The weight of each morph target of a joint's mesh.
    pub fn morph_weights(&self, joint: usize) -> impl Iterator<Item = f32> + Clone {
        self.skeleton
            .morph_lanes(joint)
            .map(|lane| self.local.blocks[lane / LANES][0].0[lane % LANES])
    }

    /// The degrees by which a joint is turned from rest: in all, or about an axis of its own.
    pub(crate) fn angle(&self, joint: usize, axis: Option<Vec3>) -> f32 {
        let turn = self.skeleton.joints()[joint].rest.rotation.inverse()
            * self.local.transform(joint).rotation;
        let sine = axis.map_or(turn.xyz().length(), |axis| turn.xyz().dot(axis) * turn.w.signum());
        2.0 * sine.atan2(turn.w.abs()).to_degrees()
    }

    pub(crate) fn position(&self, joint: usize) -> Vec3 {
        self.matrices[joint].w_axis.truncate()
    }

    pub(crate) fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    pub(super) fn rotation(&self, joint: usize) -> Quat {
        Transform::from_matrix(self.matrices[joint]).rotation
    }

    pub(super) fn distance(&self, joint: usize, other: usize) -> f32 {
        self.position(joint).distance(self.position(other))
    }

    pub(crate) fn limb_length(&self, [root, middle, end]: [usize; 3]) -> f32 {
        self.distance(root, middle) + self.distance(middle, end)
    }

    pub(super) fn parent_matrix(&self, joint: usize) -> Mat4 {
        self.skeleton.joints()[joint].parent.map_or(Mat4::IDENTITY, |parent| self.matrices[parent])
    }

    /// Moves a joint to a point of the model's space.
    pub(crate) fn place(&mut self, joint: usize, point: Vec3) {
        let translation = self.parent_matrix(joint).inverse().transform_point3(point);
        if translation.is_finite() {
            self.local.set(joint, Transform { translation, ..self.local.transform(joint) });
            self.refresh();
        }
    }

    /// A rotation of the model's space, as the parent of `joint` sees it.
    pub(super) fn in_parent(&self, joint: usize, turn: Quat) -> Quat {
        let Some(parent) = self.skeleton.joints()[joint].parent else { return turn };
        let basis = Mat3::from_mat4(self.matrices[parent]);
        // In a mirrored space the same turn has the other sense.
        let axis =
            (basis.transpose() * turn.xyz()).normalize_or_zero() * basis.determinant().signum();
        let turn = Quat::from_vec4((axis * turn.xyz().length()).extend(turn.w)).normalize();
        if turn.is_finite() { turn } else { Quat::IDENTITY }
    }

    /// Turns a joint about its own origin, by a rotation of the model's space.
    pub(crate) fn turn(&mut self, joint: usize, turn: Quat) {
        let mut local = self.local.transform(joint);
        local.rotation = (self.in_parent(joint, turn) * local.rotation).normalize();
        self.local.set(joint, local);
        self.refresh();
    }

    pub(super) fn refresh(&mut self) {
        dispatch!(vector::level(), simd => self.refresh_with(simd));
    }

    /// Works the matrices out from the local pose.
    #[inline(always)]
    pub(super) fn refresh_with<S: Simd>(&mut self, simd: S) {
        // The three columns of each joint's rotation and scale, for one block at a time. A crowd's would not fit the cache.
        let mut basis = <[AlignedLanes; 9]>::default();
        let mut basis_block = usize::MAX;
        for &[joint, parent] in self.skeleton.order() {
            let block = joint as usize / LANES;
            let lane = joint as usize % LANES;
            let shift = &self.local.blocks[block];
            if block != basis_block {
                write_basis(simd, shift, &mut basis);
                basis_block = block;
            }
            let parent =
                self.matrices.get(parent as usize).unwrap_or(&Mat4::IDENTITY).to_cols_array_2d();
            let [x, y, z] = [
                f32x4::load_array(simd, parent[0]),
                f32x4::load_array(simd, parent[1]),
                f32x4::load_array(simd, parent[2]),
            ];
            let mut columns = [[0.0; 4]; 4];
            for (column, rows) in columns.iter_mut().zip(basis.as_chunks::<3>().0) {
                *column = z
                    .mul_add(rows[2].0[lane], y.mul_add(rows[1].0[lane], x * rows[0].0[lane]))
                    .to_array();
            }
            let origin = x.mul_add(shift[0].0[lane], f32x4::load_array(simd, parent[3]));
            columns[3] =
                z.mul_add(shift[2].0[lane], y.mul_add(shift[1].0[lane], origin)).to_array();
            self.matrices[joint as usize] = Mat4::from_cols_array_2d(&columns);
        }
    }
}

#[inline(always)]
fn write_basis<S: Simd>(simd: S, block: &JointBlock, basis: &mut [AlignedLanes; 9]) {
    let [x, y, z, w] = super::blend::rotation(simd, block);
    let x2 = x + x;
    let y2 = y + y;
    let z2 = z + z;
    let one = f32x16::splat(simd, 1.0);
    let xx = x * x2;
    let yy = y * y2;
    let zz = z * z2;
    let xy = x * y2;
    let xz = x * z2;
    let yz = y * z2;
    let wx = w * x2;
    let wy = w * y2;
    let wz = w * z2;
    let columns = [
        [one - (yy + zz), xy + wz, xz - wy],
        [xy - wz, one - (xx + zz), yz + wx],
        [xz + wy, yz - wx, one - (xx + yy)],
    ];
    for (index, column) in columns.iter().enumerate() {
        let scale = block[7 + index].load(simd);
        for (row, &entry) in column.iter().enumerate() {
            basis[3 * index + row].0 = (entry * scale).to_array();
        }
    }
}
