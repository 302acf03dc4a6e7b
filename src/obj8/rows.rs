//! The fast path for `VT` and `IDX10` rows, which are nine tenths of a real file.
//!
//! It takes only rows that are plainly right. At anything else it stops, and the line parser reads
//! that row and words the fault, so the two always agree.

use fearless_simd::{
    Level, Simd, dispatch, f64x8, i16x32, i32x16, mask8x64, prelude::*, u8x16, u8x64, u16x8,
    u16x32, u64x2, u64x8,
};

use super::Vertex;
use super::number::{DROPPED_BITS, HALFWAY};
use super::tables::Tables;

/// How far past the start of a row the fast path may look. The buffer must be this much longer
/// than its lines; what those bytes hold makes no difference.
pub(super) const LOOKAHEAD: usize = 256;

/// Words are loaded by their ends, so the fast path also looks this far before a row.
const LOOKBEHIND: usize = 16;

/// 64 bytes of words, after the bytes that a load of the first of them takes in.
type Window = [u8; LOOKBEHIND + 64];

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
        let around = buffer
            .get(at.wrapping_sub(LOOKBEHIND)..)
            .and_then(<[u8]>::first_chunk::<{ LOOKBEHIND + LOOKAHEAD }>);
        let Some((around, Some(row))) = around.map(|it| (it, it.last_chunk::<LOOKAHEAD>())) else {
            break;
        };
        let length = line_length(simd, row);
        let ending = match row[length..] {
            [b'\r', b'\n', ..] => 2,
            [b'\n' | b'\r', ..] => 1,
            _ => break,
        };
        match row {
            [b'V', b'T', b' ' | b'\t', ..] => match vertex(simd, around) {
                Some((numbers, len)) if is_all_read(row, len, length) => {
                    tables.vertices.push(Vertex::from_row(numbers))
                }
                _ => break,
            },
            [b'I', b'D', b'X', b'1', b'0', b' ' | b'\t', ..] => match ten_indices(simd, around) {
                Some((indices, len)) if is_all_read(row, len, length) => {
                    tables.indices.extend_from_slice(&indices)
                }
                _ => break,
            },
            _ => break,
        }
        (at, lines) = (at + length + ending, lines + 1);
    }
    (at, lines)
}

/// The bytes before the first control byte other than a tab, or 192 for a longer row.
///
/// It does not wait for the row's numbers, so the processor can work on several rows at once.
#[inline(always)]
fn line_length<S: Simd>(simd: S, row: &[u8; LOOKAHEAD]) -> usize {
    let [first, second, third, _] = row.as_chunks().0 else { return 0 };
    let both = u128::from(stops(u8x64::load_array_ref(simd, first)))
        | u128::from(stops(u8x64::load_array_ref(simd, second))) << 64;
    match both {
        0 => 128 + stops(u8x64::load_array_ref(simd, third)).trailing_zeros() as usize,
        _ => both.trailing_zeros() as usize,
    }
}

#[inline(always)]
fn stops<S: Simd>(bytes: u8x64<S>) -> u64 {
    (bytes.simd_lt(b' ') & bytes.simd_ne(b'\t')).to_bitmask()
}

/// Whether only blanks and a comment stand between the last number and the end of the line.
#[inline(always)]
fn is_all_read(row: &[u8], read: usize, length: usize) -> bool {
    read == length
        || row
            .get(read..length)
            .is_some_and(|rest| matches!(rest.trim_ascii_start(), [] | [b'#', ..]))
}

/// The `LEN` bytes up to the end of each of the next `N` words, and where the last of them ends.
#[inline(always)]
fn words<S: Simd, const N: usize, const LEN: usize>(
    simd: S,
    window: &Window,
) -> Option<([&[u8; LEN]; N], usize)> {
    let ink = u8x64::from_slice(simd, &window[LOOKBEHIND..]).simd_gt(b' ').to_bitmask();
    let (mut ends, mut end, mut words) = (!ink & (ink << 1), 0, [window.first_chunk()?; N]);
    for word in &mut words {
        end = ends.trailing_zeros() as usize;
        ends &= ends.wrapping_sub(1);
        *word = window[..LOOKBEHIND + end].last_chunk()?;
    }
    (end < 64).then_some((words, end))
}

/// Four numbers, in sixteen bytes or bits each. A number's last digit comes first.
struct Four<S: Simd> {
    /// Without the point, and with zeros after them.
    digits: u8x64<S>,
    /// Zeros, and a 1 in the place of the units.
    unit: u8x64<S>,
    minuses: u64,
    /// Not 0 if a word is too long, has no digit, or has a minus inside.
    flaws: u64,
}

/// The lowest of each sixteen bits.
const FIRSTS: u64 = 0x0001_0001_0001_0001;

/// In each sixteen bits, of which one must be set, those below the lowest that is.
#[inline(always)]
fn below(bits: u64) -> u64 {
    bits.wrapping_sub(FIRSTS) & !bits
}

#[inline(always)]
fn four_numbers<S: Simd>(simd: S, window: &Window) -> Option<(Four<S>, usize)> {
    let ([a, b, c, d], end) = words::<S, 4, 16>(simd, window)?;
    let front = u8x16::load_array_ref(simd, a).combine(u8x16::load_array_ref(simd, b));
    let back = u8x16::load_array_ref(simd, c).combine(u8x16::load_array_ref(simd, d));
    let bytes = front
        .combine(back)
        .swizzle_dyn_within_blocks(u8x64::from_fn(simd, |at| 15 - at as u8 % 16));

    let blanks = bytes.simd_le(b' ').to_bitmask();
    let word = below(blanks | FIRSTS << 15);
    let minuses = bytes.simd_eq(b'-').to_bitmask() & word;
    let body = word & !minuses;
    let points = bytes.simd_eq(b'.').to_bitmask() & body;
    // Without a point, these are all the digits.
    let decimals = below(points | !body);
    let kept = decimals | (body >> 1 & !(FIRSTS << 15));
    let point = (decimals + FIRSTS) & points;
    // The digits before a point close up. A second point stays among them, and fails their test.
    let (values, zero) = (bytes - b'0', u8x64::splat(simd, 0));
    let closed_up =
        values.swizzle_dyn_within_blocks(u8x64::from_fn(simd, |at| (at as u8 + 1) % 16));
    let digits = mask8x64::from_bitmask(simd, decimals).select(values, closed_up);
    let four = Four {
        digits: mask8x64::from_bitmask(simd, kept).select(digits, zero),
        unit: mask8x64::from_bitmask(simd, point).select(u8x64::splat(simd, 1), zero),
        flaws: (word + FIRSTS) & !blanks | minuses & word >> 1 | FIRSTS & !kept,
        minuses,
    };
    Some((four, end))
}

/// The eight numbers of a `VT` row, and where the last one ends.
#[inline(always)]
fn vertex<S: Simd>(simd: S, row: &[u8; LOOKBEHIND + LOOKAHEAD]) -> Option<([f32; 8], usize)> {
    let (front, front_len) = four_numbers(simd, row[2..].first_chunk()?)?;
    let (back, back_len) = four_numbers(simd, row[2 + front_len..].first_chunk()?)?;
    if front.flaws | back.flaws != 0 || front.digits.max(back.digits).simd_gt(9).any_true() {
        return None;
    }
    // Both are exact, so their quotient rounds correctly. A number without a point has no unit.
    let values = sixteens(front.digits, back.digits) / sixteens(front.unit, back.unit).max(1.0);
    if (values.to_bits() & DROPPED_BITS).simd_eq(HALFWAY).any_true() {
        return None;
    }
    let (low, high) = values.split();
    let (values, minuses): (_, u16x8<S>) =
        (low.narrow(high), u64x2::load_array(simd, [front.minuses, back.minuses]).bitcast());
    let (front, back) = minuses.widen();
    let values = front.combine(back).simd_eq(0).select(values, -values);
    Some((values.to_array(), 2 + front_len + back_len))
}

/// The value of each eight digits, of which the lowest comes first.
#[inline(always)]
fn eights<S: Simd>(front: u8x64<S>, back: u8x64<S>) -> i32x16<S> {
    join(fours(front).saturating_narrow(fours(back)), 10_000)
}

#[inline(always)]
fn sixteens<S: Simd>(front: u8x64<S>, back: u8x64<S>) -> f64x8<S> {
    let halves: u64x8<S> = eights(front, back).bitcast();
    exactly(halves >> 32).mul_add(1e8, exactly(halves & 0xFFFF_FFFF))
}

#[inline(always)]
fn fours<S: Simd>(digits: u8x64<S>) -> i32x16<S> {
    let pairs: u16x32<S> = (digits.bitcast::<u16x32<S>>() * (1 << 8 | 10)) >> 8;
    join(pairs.bitcast(), 100)
}

/// `first + second * base` for each pair of neighbours.
#[inline(always)]
fn join<S: Simd>(parts: i16x32<S>, base: i16) -> i32x16<S> {
    parts.pairwise_dot_product(i16x32::from_fn(parts.token(), |i| [1, base][i % 2]))
}

/// Whole numbers under 2^52 as floats, by writing them into the mantissa of 2^52.
#[inline(always)]
fn exactly<S: Simd>(whole: u64x8<S>) -> f64x8<S> {
    const SHIFT: f64 = (1u64 << 52) as f64;
    f64x8::from_bits(whole | SHIFT.to_bits()) - SHIFT
}

/// The indices of an `IDX10` row, and where the last one ends.
#[inline(always)]
fn ten_indices<S: Simd>(simd: S, row: &[u8; LOOKBEHIND + LOOKAHEAD]) -> Option<([u32; 10], usize)> {
    let (front, front_len) = five_indices(simd, row[5..].first_chunk()?)?;
    let (back, back_len) = five_indices(simd, row[5 + front_len..].first_chunk()?)?;
    let values = eights(front, back).to_array();
    Some((std::array::from_fn(|i| values[i + i / 5 * 3] as u32), 5 + front_len + back_len))
}

/// Five numbers of up to seven digits, in eight bytes each, with the last digit first.
#[inline(always)]
fn five_indices<S: Simd>(simd: S, window: &Window) -> Option<(u8x64<S>, usize)> {
    let (words, end) = words::<S, 5, 8>(simd, window)?;
    let bytes: u8x64<S> =
        u64x8::from_fn(simd, |at| words.get(at).map_or(0, |it| u64::from_be_bytes(**it))).bitcast();
    let blanks: u64x8<S> =
        bytes.simd_le(b' ').select(u8x64::splat(simd, 1), u8x64::splat(simd, 0)).bitcast();
    let digits = (bytes - b'0') & ((blanks - 1) & !blanks).bitcast::<u8x64<S>>();
    (!digits.simd_gt(9).any_true() && !blanks.simd_eq(0).any_true()).then_some((digits, end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vector;

    /// What the fast path makes of one line, which must be the same at every level.
    fn read_line(line: &str) -> Option<Tables> {
        let buffer = format!("{:>LOOKBEHIND$}{line}\n{}", "-7.\n", "1 ".repeat(LOOKAHEAD));
        let end = LOOKBEHIND + line.len() + 1;
        let results = vector::levels().into_iter().map(|level| {
            let mut tables = Tables::default();
            let (at, lines) = read(level, buffer.as_bytes(), LOOKBEHIND, end, &mut tables);
            assert!([(LOOKBEHIND, 0), (end, 1)].contains(&(at, lines)));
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
    fn indices_of_up_to_seven_digits_are_read() {
        let tables =
            read_line("IDX10 0 12 345\t6789 10234  567890 1234567 8901234 007 9 ").unwrap();
        assert_eq!(tables.indices, [0, 12, 345, 6789, 10234, 567890, 1234567, 8901234, 7, 9]);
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
