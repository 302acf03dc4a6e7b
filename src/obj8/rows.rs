//! The fast path for `VT` and `IDX10` rows, which are nine tenths of a real file.
//!
//! It takes only rows that are plainly right. At anything else it stops, and the line parser reads
//! that row and words the fault, so the two always agree.

use fearless_simd::{
    Level, Simd, dispatch, f64x8, i16x32, i32x16, prelude::*, u8x16, u8x64, u16x32, u64x8,
};

use super::Vertex;
use super::number::{DROPPED_BITS, HALFWAY, POWERS_OF_TEN};
use super::scan::Tables;

/// How far past the start of a row the fast path may look. The buffer must be this much longer
/// than its lines; what those bytes hold makes no difference.
pub(super) const LOOKAHEAD: usize = 256;

/// Room for 64 bytes of words, and for a 16-byte load at the last of them.
type Window = [u8; 96];

/// Reads rows from `buffer[at..end]`, which is whole lines, for as long as they are plain.
/// Returns where it stopped and how many lines it read.
pub(super) fn read(
    level: Level,
    buffer: &[u8],
    at: usize,
    end: usize,
    tables: &mut Tables,
) -> (usize, u32) {
    dispatch!(level, simd => read_rows(simd, buffer, at, end, tables))
}

/// Whether a line is worth trying on the fast path.
#[inline]
pub(super) fn may_start(line: &[u8]) -> bool {
    line.starts_with(b"VT") || line.starts_with(b"IDX10")
}

#[inline(always)]
fn read_rows<S: Simd>(
    simd: S,
    buffer: &[u8],
    mut at: usize,
    end: usize,
    tables: &mut Tables,
) -> (usize, u32) {
    let mut lines = 0;
    while at < end {
        let Some(row) = buffer[at..].first_chunk::<LOOKAHEAD>() else { break };
        let next = match row {
            [b'V', b'T', b' ' | b'\t', ..] => {
                let Some((numbers, len)) = vertex(simd, row) else { break };
                let Some(next) = next_line(buffer, at + len) else { break };
                tables.vertices.push(Vertex::from_row(numbers));
                next
            }
            [b'I', b'D', b'X', b'1', b'0', b' ' | b'\t', ..] => {
                let Some((indices, len)) = ten_indices(simd, row) else { break };
                let Some(next) = next_line(buffer, at + len) else { break };
                tables.indices.extend_from_slice(&indices);
                next
            }
            _ => break,
        };
        (at, lines) = (next, lines + 1);
    }
    (at, lines)
}

/// Where the next line starts, if only blanks and a comment remain of this one.
#[inline(always)]
fn next_line(buffer: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match buffer.get(at..)? {
            [b'\r', b'\n', ..] => return Some(at + 2),
            [b'\n' | b'\r', ..] => return Some(at + 1),
            [b' ' | b'\t', b'#', comment @ ..] => at += 2 + memchr::memchr2(b'\n', b'\r', comment)?,
            [b' ' | b'\t', ..] => at += 1,
            _ => return None,
        }
    }
}

/// Where the words in 64 bytes start and end, a bit for each byte. A word's end is the byte after.
struct Words {
    starts: u64,
    ends: u64,
}

impl Words {
    /// Finds the words before the first control byte other than a tab, so none of a later line.
    #[inline(always)]
    fn find<S: Simd>(bytes: u8x64<S>) -> Self {
        let ink = bytes.simd_gt(b' ').to_bitmask();
        let stops = (bytes.simd_lt(b' ') & bytes.simd_ne(b'\t')).to_bitmask();
        let this_line = stops ^ stops.wrapping_sub(1);
        Self { starts: ink & !(ink << 1), ends: !ink & (ink << 1) & this_line }
    }

    /// The next word's start and end. The end is 64 if there is none.
    #[inline(always)]
    fn next(&mut self) -> (usize, usize) {
        let word = (self.starts.trailing_zeros() as usize, self.ends.trailing_zeros() as usize);
        self.starts &= self.starts.wrapping_sub(1);
        self.ends &= self.ends.wrapping_sub(1);
        word
    }
}

/// For a number of `len` bytes whose point and decimals are the last `tail`: which byte belongs in
/// each of 16 places, so that the digits stand at the right, without the point and after zeros.
static GATHER: [[[u8; 16]; 16]; 16] = {
    const ZERO: u8 = 0x80;
    let mut table = [[[ZERO; 16]; 16]; 16];
    let mut entry = 0;
    while entry < 256 {
        let (len, tail) = (entry / 16, entry % 16);
        let (mut byte, mut place) = (len, 16);
        while byte > 0 {
            byte -= 1;
            if byte + tail != len {
                place -= 1;
                table[len][tail][place] = byte as u8;
            }
        }
        // A word without digits keeps its first byte, and so fails the test for digits.
        if place == 16 {
            table[len][tail][15] = 0;
        }
        entry += 1;
    }
    table
};

/// What to divide the digits by, by sign and by the length of point and decimals.
static DIVISORS: [[f64; 16]; 2] = {
    let mut table = [[1.0; 16], [-1.0; 16]];
    let mut tail = 1;
    while tail < 16 {
        table[0][tail] = POWERS_OF_TEN[tail - 1];
        table[1][tail] = -POWERS_OF_TEN[tail - 1];
        tail += 1;
    }
    table
};

/// The eight numbers of a `VT` row, and where the last one ends.
#[inline(always)]
fn vertex<S: Simd>(simd: S, row: &[u8; LOOKAHEAD]) -> Option<([f32; 8], usize)> {
    let (front, front_divisors, front_len) = four_numbers(simd, row[2..].first_chunk()?)?;
    let (back, back_divisors, back_len) = four_numbers(simd, row[2 + front_len..].first_chunk()?)?;
    if front.max(back).simd_gt(9).any_true() {
        return None;
    }
    let eights: i32x16<S> =
        join(join_to_fours(front).saturating_narrow(join_to_fours(back)), 10_000);
    let halves: u64x8<S> = eights.bitcast();
    let digits = exactly(halves & 0xFFFF_FFFF).mul_add(1e8, exactly(halves >> 32));
    let values = digits / f64x8::from_fn(simd, |i| [front_divisors, back_divisors][i / 4][i % 4]);
    if (values.to_bits() & DROPPED_BITS).simd_eq(HALFWAY).any_true() {
        return None;
    }
    let (low, high) = values.split();
    Some((low.narrow(high).to_array(), 2 + front_len + back_len))
}

/// Four numbers as 16 digits each, their divisors, and where the last one ends.
#[inline(always)]
fn four_numbers<S: Simd>(simd: S, window: &Window) -> Option<(u8x64<S>, [f64; 4], usize)> {
    let bytes = u8x64::from_slice(simd, &window[..64]);
    let mut words = Words::find(bytes);
    let points = bytes.simd_eq(b'.').to_bitmask();
    let mut digits = [u8x16::splat(simd, 0); 4];
    let (mut divisors, mut end, mut lengths) = ([0.0; 4], 0, 0);
    for (digits, divisor) in digits.iter_mut().zip(&mut divisors) {
        let start;
        (start, end) = words.next();
        let negative = usize::from(window[start] == b'-');
        let start = start + negative;
        let len = end.wrapping_sub(start);
        let whole = points.wrapping_shr(start as u32).trailing_zeros() as usize;
        let tail = len.saturating_sub(whole) % 16;
        let places = u8x16::load_array_ref(simd, &GATHER[len % 16][tail]);
        let word = u8x16::from_slice(simd, &window[start..start + 16]);
        *digits = (word - b'0').swizzle_dyn_precise(places);
        *divisor = DIVISORS[negative][tail];
        lengths |= len;
    }
    let [a, b, c, d] = digits;
    (lengths < 16 && end < 64).then_some((a.combine(b).combine(c.combine(d)), divisors, end))
}

/// Joins each four digits into one number.
#[inline(always)]
fn join_to_fours<S: Simd>(digits: u8x64<S>) -> i32x16<S> {
    let pairs: u16x32<S> = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    join(pairs.bitcast(), 100)
}

/// `first * base + second` for each pair of neighbours.
#[inline(always)]
fn join<S: Simd>(parts: i16x32<S>, base: i16) -> i32x16<S> {
    parts.pairwise_dot_product(i16x32::from_fn(parts.token(), |i| [base, 1][i % 2]))
}

/// Whole numbers under 2^52 as floats, by writing them into the mantissa of 2^52.
#[inline(always)]
fn exactly<S: Simd>(whole: u64x8<S>) -> f64x8<S> {
    const SHIFT: f64 = (1u64 << 52) as f64;
    f64x8::from_bits(whole | SHIFT.to_bits()) - SHIFT
}

/// The indices of an `IDX10` row, and where the last one ends.
#[inline(always)]
fn ten_indices<S: Simd>(simd: S, row: &[u8; LOOKAHEAD]) -> Option<([u32; 10], usize)> {
    let (front, front_len) = five_indices(simd, row[5..].first_chunk()?)?;
    let (back, back_len) = five_indices(simd, row[5 + front_len..].first_chunk()?)?;
    Some((std::array::from_fn(|i| [front, back][i / 5][i % 5]), 5 + front_len + back_len))
}

#[inline(always)]
fn five_indices<S: Simd>(simd: S, window: &Window) -> Option<([u32; 5], usize)> {
    let bytes = u8x64::from_slice(simd, &window[..64]);
    let mut words = Words::find(bytes);
    let others = (bytes.simd_gt(b' ') & (bytes - b'0').simd_gt(9)).to_bitmask();
    let (mut indices, mut end, mut gaps) = ([0; 5], 0, 0);
    for index in &mut indices {
        let start;
        (start, end) = words.next();
        let gap = (start + 8).wrapping_sub(end);
        let word = u64::from_le_bytes(*window[start..].first_chunk()?);
        *index = eight_digits(word << (gap % 8 * 8));
        gaps |= gap;
    }
    (gaps < 8 && end < 64 && others.trailing_zeros() as usize >= end).then_some((indices, end))
}

/// The value of eight ASCII digits, the first in the lowest byte. Zero bytes count as zeros.
#[inline(always)]
fn eight_digits(word: u64) -> u32 {
    let pairs = (word & 0x0F0F_0F0F_0F0F_0F0F).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (pairs & 0x00FF_00FF_00FF_00FF).wrapping_mul(100 << 16 | 1) >> 16;
    ((fours & 0x0000_FFFF_0000_FFFF).wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector;

    /// What the fast path makes of one line, which must be the same at every level.
    fn read_line(line: &str) -> Option<Tables> {
        let buffer = format!("{line}\n{}", "1 ".repeat(LOOKAHEAD));
        let results = vector::levels().into_iter().map(|level| {
            let mut tables = Tables::default();
            let (at, lines) = read(level, buffer.as_bytes(), 0, line.len() + 1, &mut tables);
            assert!([(0, 0), (line.len() + 1, 1)].contains(&(at, lines)));
            (lines == 1).then_some(tables)
        });
        results.reduce(|twin, tables| {
            assert_eq!(twin, tables, "{line}");
            tables
        })?
    }

    #[test]
    fn vertices_round_as_the_standard_library_does() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut taken = 0;
        for _ in 0..3000 {
            let words: [String; 8] = std::array::from_fn(|_| {
                let mut word: String = (0..rng.usize(1..=13)).map(|_| rng.digit(10)).collect();
                word.insert_str(rng.usize(..=word.len()), if rng.u8(..8) > 0 { "." } else { "" });
                format!("{}{word}", ["", "-", " "][rng.usize(..3)])
            });
            if let Some(tables) = read_line(&format!("VT\t{} # 7\r", words.join(" "))) {
                let row = words.map(|word| word.trim().parse().unwrap());
                assert_eq!(
                    format!("{:?}", tables.vertices),
                    format!("{:?}", [Vertex::from_row(row)])
                );
                taken += 1;
            }
        }
        assert!(taken > 2500, "only {taken} rows took the fast path");
    }

    #[test]
    fn indices_of_up_to_eight_digits_are_read() {
        let tables =
            read_line("IDX10 0 12 345\t6789 10234  567890 1234567 89012345 007 9 ").unwrap();
        assert_eq!(tables.indices, [0, 12, 345, 6789, 10234, 567890, 1234567, 89012345, 7, 9]);
    }

    #[test]
    fn anything_unusual_is_left_to_the_line_parser() {
        // The last is a tie between two floats.
        for odd in [
            "",
            "1 1",
            "-",
            ".",
            "-.",
            "1.2.3",
            "1-2",
            "--1",
            "1,5",
            "1e3",
            "é",
            "1.#INF",
            "\0",
            "1234567890123456789",
            "16777217",
        ] {
            assert_eq!(read_line(&format!("VT {odd} 1 1 1 1 1 1 1")), None, "{odd}");
            assert_eq!(read_line(&format!("VT 1 1 1 1 1 1 1 {odd}")), None, "{odd}");
        }
        for odd in ["", "1 1", "-1", "1.0", "1x", "123456789"] {
            assert_eq!(read_line(&format!("IDX10 {odd} 1 1 1 1 1 1 1 1 1")), None, "{odd}");
            assert_eq!(read_line(&format!("IDX10 1 1 1 1 1 1 1 1 1 {odd}")), None, "{odd}");
        }
    }
}
