//! Arithmetic on vector registers, shared by the parser's and the evaluators' inner loops.
//!
//! Each loop is written once, generic over [`Simd`]. `fearless_simd` compiles it for NEON, SSE,
//! AVX2 and AVX-512 and picks at run time; its plain scalar back end is the twin in the tests.

use fearless_simd::{Level, Simd, f32x4, f32x16, prelude::*, u8x16, u8x64};
use glam::Mat4;

/// The widest instructions that this processor has.
pub(crate) fn level() -> Level {
    Level::new()
}

/// Every level that this processor can run, the scalar one first.
#[cfg(test)]
pub(crate) fn levels() -> Vec<Level> {
    let mut levels = vec![Level::fallback(), Level::baseline(), level()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [level().as_sse4_2().map(Level::Sse4_2), level().as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// Sixteen floats on a cache line of their own: one matrix, or one number of sixteen instances.
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [f32; 16]);

impl Line {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn matrix(&self) -> Mat4 {
        Mat4::from_cols_array(&self.0)
    }
}

/// The sine of `turns` whole turns, for `turns` in -0.5..=0.5. It is within 2e-7, and exact at
/// right angles.
#[inline(always)]
pub(crate) fn sine<S: Simd, V: SimdFloat<S, Element = f32>>(turns: V) -> V {
    let simd = turns.token();
    let quarters = turns.abs() * 4.0;
    let u = quarters.min(V::splat(simd, 2.0) - quarters).copysign(turns);
    let square = u * u;
    // sin(u pi / 2) = u + u (1 - u^2) p(u^2), with p a least-squares fit.
    let p = square.mul_add(V::splat(simd, P[3]), V::splat(simd, P[2]));
    let p = p.mul_add(square, V::splat(simd, P[1])).mul_add(square, V::splat(simd, P[0]));
    (u - u * square).mul_add(p, u)
}

const P: [f32; 4] = [0.5707963, -0.075167015, 0.004521233, -0.00015064693];

/// `left * right`, both column-major.
#[inline(always)]
pub(crate) fn multiply<S: Simd>(left: &Line, right: f32x16<S>) -> f32x16<S> {
    let near = term::<S, 0>(left, right);
    let far = term::<S, 2>(left, right);
    let (column, row) = factors::<S, 1>(left, right);
    let near = column.mul_add(row, near);
    let (column, row) = factors::<S, 3>(left, right);
    near + column.mul_add(row, far)
}

#[inline(always)]
fn term<S: Simd, const K: u8>(left: &Line, right: f32x16<S>) -> f32x16<S> {
    let (column, row) = factors::<S, K>(left, right);
    column * row
}

/// Column `K` of `left` four times over, and row `K` of `right` with each entry four times over.
#[inline(always)]
fn factors<S: Simd, const K: u8>(left: &Line, right: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let simd = right.token();
    let column = f32x4::load_array_ref(simd, &left.0.as_chunks().0[usize::from(K)]);
    let entry = u8x16::from_fn(simd, |byte| 4 * K + byte as u8 % 4);
    (f32x16::block_splat(column), right.swizzle_dyn_within_blocks(u8x64::block_splat(entry)))
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn sine_matches_the_standard_library_at_every_level() {
        for level in levels() {
            let sine = |turns| dispatch!(level, simd => sine(f32x4::splat(simd, turns))[0]);
            for step in -5000..=5000 {
                let turns = step as f32 / 10_000.0;
                let exact = (f64::from(turns) * std::f64::consts::TAU).sin();
                assert!((f64::from(sine(turns)) - exact).abs() < 2e-7, "{level:?} {turns}");
            }
            assert_eq!([-0.25, 0.0, 0.25, 0.5].map(sine), [-1.0, 0.0, 1.0, 0.0]);
        }
    }

    #[test]
    fn multiply_matches_glam_at_every_level() {
        let left = Line(std::array::from_fn(|i| i as f32 - 3.0));
        let right = Line(std::array::from_fn(|i| (i * i % 7) as f32));
        for level in levels() {
            let product = dispatch!(level, simd => multiply(&left, right.load(simd)).to_array());
            assert_eq!(product, (left.matrix() * right.matrix()).to_cols_array());
        }
    }
}
