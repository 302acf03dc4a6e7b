//! The arithmetic of blending, for sixteen joints at once. It keeps no clock and owns nothing.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::local::{JointBlock, LocalPose, ROTATION, SCALE, TRANSLATION};
use crate::base::vector::AlignedLanes;

/// What one layer asks of each joint, and what it gets.
#[derive(Debug, Clone)]
pub(super) struct LayerWeights {
    /// Above 0.
    pub(super) weight: f32,
    /// In 0..=1. At 0 the layer takes no part.
    pub(super) ease: f32,
    /// 1 where it controls the joint and 0 where not. A captured pose may hold a joint in part.
    pub(super) holds: Vec<AlignedLanes>,
    pub(super) priorities: Vec<AlignedLanes>,
    pub(super) shares: Vec<AlignedLanes>,
}

/// Works out the shares in one block of the stakes that are `active`, and returns what is left.
///
/// From the highest priority down, each covers the sum of its eases, at most all, of what is left,
/// and divides that by weight times ease.
#[inline(always)]
pub(super) fn share_out<S: Simd>(
    simd: S,
    all_layer_weights: &mut [LayerWeights],
    active: &[usize],
    block: usize,
) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let none = f32x16::splat(simd, f32::MIN);
    let mut left = f32x16::splat(simd, 1.0);
    let mut ceiling = f32x16::splat(simd, f32::MAX);
    active
        .iter()
        .for_each(|&index| all_layer_weights[index].shares[block] = AlignedLanes::default());
    while left.simd_gt(zero).any_true() {
        let mut top = none;
        for &index in active {
            let priority = all_layer_weights[index].priorities[block].load(simd);
            top = top.max(priority.simd_lt(ceiling).select(priority, none));
        }
        if top.simd_eq(none).all_true() {
            break;
        }
        let mut eases = zero;
        let mut weights = zero;
        for &index in active {
            let ease = ease_at(&all_layer_weights[index], block, top);
            (eases, weights) =
                (eases + ease, ease.mul_add(all_layer_weights[index].weight, weights));
        }
        // Eases that add up to 1 but for rounding must let nothing through.
        let cover = eases.simd_gt(1.0 - 1e-6).select(left, eases * left);
        let unit = cover / weights.max(f32::MIN_POSITIVE);
        for &index in active {
            let layer_weights = &mut all_layer_weights[index];
            let weight = ease_at(layer_weights, block, top) * layer_weights.weight;
            layer_weights.shares[block].0 =
                weight.mul_add(unit, layer_weights.shares[block].load(simd)).to_array();
        }
        (left, ceiling) = (left - cover, top);
    }
    left
}

#[inline(always)]
fn ease_at<S: Simd>(layer_weights: &LayerWeights, block: usize, priority: f32x16<S>) -> f32x16<S> {
    let simd = priority.token();
    let is_here = layer_weights.priorities[block].load(simd).simd_eq(priority);
    is_here.select(
        layer_weights.holds[block].load(simd) * layer_weights.ease,
        f32x16::splat(simd, 0.0),
    )
}

type Quats<S> = [f32x16<S>; 4];

#[inline(always)]
pub(super) fn rotation<S: Simd>(simd: S, block: &JointBlock) -> Quats<S> {
    [block[3].load(simd), block[4].load(simd), block[5].load(simd), block[6].load(simd)]
}

#[inline(always)]
fn dot<S: Simd>(a: Quats<S>, b: Quats<S>) -> f32x16<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

/// Adds a share of `term` to `sum`, with each rotation on the side of the sum so far.
#[inline(always)]
pub(super) fn accumulate<S: Simd>(sum: &mut JointBlock, term: &JointBlock, share: f32x16<S>) {
    let simd = share.token();
    let signed = dot(rotation(simd, sum), rotation(simd, term)).simd_lt(0.0).select(-share, share);
    for row in 0..10 {
        let share = if ROTATION.contains(&row) { signed } else { share };
        sum[row].0 = term[row].load(simd).mul_add(share, sum[row].load(simd)).to_array();
    }
}

#[inline(always)]
fn store_normalized<S: Simd>(block: &mut JointBlock, rotation: Quats<S>) {
    let square = dot(rotation, rotation).max(f32::MIN_POSITIVE);
    let scale = f32x16::splat(square.token(), 1.0) / square.sqrt();
    for (row, value) in ROTATION.zip(rotation) {
        block[row].0 = (value * scale).to_array();
    }
}

#[inline(always)]
pub(super) fn normalize<S: Simd>(simd: S, block: &mut JointBlock) {
    store_normalized(block, rotation(simd, block));
}

/// Makes a sum whose shares came to only `total` a whole pose.
pub(super) fn rescale(pose: &mut LocalPose, totals: &[AlignedLanes]) {
    for (block, total) in pose.blocks.iter_mut().zip(totals) {
        for row in TRANSLATION.chain(SCALE) {
            block[row].0 =
                std::array::from_fn(|lane| block[row].0[lane] / total.0[lane].max(1e-12));
        }
    }
}

#[inline(always)]
fn product<S: Simd>([x, y, z, w]: Quats<S>, b: Quats<S>) -> Quats<S> {
    [
        w * b[0] + x * b[3] + y * b[2] - z * b[1],
        w * b[1] - x * b[2] + y * b[3] + z * b[0],
        w * b[2] + x * b[1] - y * b[0] + z * b[3],
        w * b[3] - x * b[0] - y * b[1] - z * b[2],
    ]
}

/// Applies to `base` so much of the change from `reference` to `pose`.
#[inline(always)]
pub(super) fn add<S: Simd>(
    base: &mut JointBlock,
    pose: &JointBlock,
    reference: &JointBlock,
    amount: f32x16<S>,
) {
    let simd = amount.token();
    let one = f32x16::splat(simd, 1.0);
    for row in TRANSLATION {
        let change = pose[row].load(simd) - reference[row].load(simd);
        base[row].0 = change.mul_add(amount, base[row].load(simd)).to_array();
    }
    for row in SCALE {
        let from = reference[row].load(simd);
        let ratio = from.simd_eq(0.0).select(one, pose[row].load(simd) / from);
        base[row].0 = (base[row].load(simd) * (ratio - one).mul_add(amount, one)).to_array();
    }
    let [x, y, z, w] = rotation(simd, reference);
    let [x, y, z, w] = product([-x, -y, -z, w], rotation(simd, pose));
    let signed = amount.copysign(w);
    let change = [x * signed, y * signed, z * signed, w.mul_add(signed, one - amount)];
    store_normalized(base, product(rotation(simd, base), change));
}
