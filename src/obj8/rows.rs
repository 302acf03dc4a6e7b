//! The fast path for `VT` and `IDX10` rows, which are nine tenths of a real file.
//!
//! It takes only rows that are plainly right. At anything else it stops, and the line parser reads
//! that row and words the fault, so the two always agree.

use fearless_simd::{
    Level, Simd, dispatch, f64x8, i8x64, i16x32, i32x16, mask8x64, prelude::*, u8x64, u16x32, u64x8,
};

use super::Vertex;
use super::number::{DROPPED_BITS, HALFWAY};
use super::tables::Tables;

/// How far past the start of a row the fast path may look. The buffer must be this much longer
/// than its lines; what those bytes hold makes no difference.
pub(super) const LOOKAHEAD: usize = 256;

/// Whole numbers are loaded by their ends, so the fast path also looks this far before a row.
const LOOKBEHIND: usize = 8;

/// A row, and the bytes on either side of it that a load may take in.
type Window = [u8; LOOKBEHIND + LOOKAHEAD];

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
        let window = buffer.get(at.wrapping_sub(LOOKBEHIND)..).and_then(<[u8]>::first_chunk);
        let Some(window): Option<&Window> = window else { break };
        let row = &window[LOOKBEHIND..];
        let shape = RowShape::of(simd, row);
        let ending = match row[shape.length..] {
            [b'\r', b'\n', ..] => 2,
            [b'\n' | b'\r', ..] => 1,
            _ => break,
        };
        let is_read = if has_keyword(row, b"VT") {
            let numbers = shape.read::<_, 8>(
                shape.points(),
                window,
                #[inline(always)]
                |words| vertex(words),
            );
            numbers.map(|numbers| tables.vertices.push(Vertex::from_row(numbers)))
        } else if has_keyword(row, b"IDX10") {
            let indices = shape.read::<_, 10>(
                shape.ends(),
                window,
                #[inline(always)]
                |words| ten_indices(words),
            );
            indices.map(|indices| tables.indices.extend_from_slice(&indices))
        } else {
            None
        };
        if is_read.is_none() {
            break;
        }
        (at, lines) = (at + shape.length + ending, lines + 1);
    }
    (at, lines)
}

#[inline(always)]
fn has_keyword<const N: usize>(row: &[u8], keyword: &[u8; N]) -> bool {
    let start = row.first_chunk().map_or(0, |&start| u64::from_le_bytes(start)) << (56 - 8 * N);
    let followed_by = |blank| {
        let mut bytes = [0; 8];
        bytes[7 - N..7].copy_from_slice(keyword);
        bytes[7] = blank;
        u64::from_le_bytes(bytes)
    };
    start == followed_by(b'\t') || start == followed_by(b' ')
}

/// Where a row's words are. The masks have a bit for each of its first 128 bytes.
struct RowShape<S: Simd> {
    halves: [u8x64<S>; 2],
    /// The bytes before the first that is neither printable ASCII nor a tab, or 192 for a longer
    /// row. It does not wait for the row's numbers, so the CPU can work on several rows at once.
    length: usize,
    /// Every byte of the row but the blanks.
    ink: u128,
    points: u128,
}

impl<S: Simd> RowShape<S> {
    #[inline(always)]
    fn of(simd: S, row: &[u8]) -> Self {
        let front = signed(simd, &row[..64]);
        let back = signed(simd, &row[64..128]);
        let both = |front: u64, back: u64| u128::from(front) | u128::from(back) << 64;
        let stops_at = both(stops(front), stops(back));
        let length = match stops_at {
            0 => 128 + stops(signed(simd, &row[128..192])).trailing_zeros() as usize,
            _ => stops_at.trailing_zeros() as usize,
        };
        let [blank, point] = [b' ', b'.'].map(u8::cast_signed);
        let ink = both(front.simd_gt(blank).to_bitmask(), back.simd_gt(blank).to_bitmask());
        let points = both(front.simd_eq(point).to_bitmask(), back.simd_eq(point).to_bitmask());
        Self {
            halves: [front.bitcast(), back.bitcast()],
            length,
            ink: ink & stops_at.wrapping_sub(1) & !stops_at,
            points,
        }
    }

    /// The point of each number in a `VT` row, or else its end. Adding a word's first bit carries through it that far.
    #[inline(always)]
    fn points(&self) -> u128 {
        let ink = self.ink & !0b11;
        let starts = ink & !(ink << 1);
        let wholes = ink & !self.points;
        starts.wrapping_add(wholes) & !wholes
    }

    /// The end of each number in an `IDX10` row.
    #[inline(always)]
    fn ends(&self) -> u128 {
        let ink = self.ink & !0b1_1111;
        ink << 1 & !ink
    }

    /// Converts the `N` words that have `marks`.
    #[inline(always)]
    fn read<T, const N: usize>(
        &self,
        marks: u128,
        window: &Window,
        convert: impl Fn(RowWords<'_, S>) -> Option<T>,
    ) -> Option<T> {
        let simd = self.halves[0].token();
        if S::u8s::LEN < 64 || marks.count_ones() as usize != N || self.length >= 128 {
            let places = self.places::<N>(marks, &window[LOOKBEHIND..])?;
            return convert(RowWords::InMemory(simd, window, &places));
        }
        let mask = |bits| mask8x64::from_bitmask(simd, bits);
        let low = marks as u64;
        let high = (marks >> 64) as u64;
        let bytes = u8x64::from_fn(simd, |byte| byte as u8);
        let after_low = mask(u64::MAX << (low.count_ones() % 64));
        let places =
            (bytes + 64).compress(mask(high)).expand_merge(after_low, bytes.compress(mask(low)));
        convert(RowWords::InRegisters { halves: self.halves, places, count: N })
    }

    /// The places of the lowest `N` of `marks`, which has one for each word after the keyword.
    /// Only a comment may follow those words.
    #[inline(always)]
    fn places<const N: usize>(&self, marks: u128, row: &[u8]) -> Option<[usize; N]> {
        let mut places = [0; N];
        let mut bits = marks as u64;
        let mut offset = 0;
        for (index, place) in places.iter_mut().enumerate() {
            *place = offset + bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            if index + 1 == N / 2 {
                offset = Some(*place + 1).filter(|&offset| offset < 64)?;
                bits = (marks >> offset) as u64;
            }
        }
        let last = places[N - 1];
        if last == offset + 64 {
            return None;
        }
        let is_all_read = marks.count_ones() as usize == N && self.length < 128;
        (is_all_read || is_at_last_word(row.get(last..self.length)?)).then_some(places)
    }
}

#[inline(always)]
fn signed<S: Simd>(simd: S, bytes: &[u8]) -> i8x64<S> {
    u8x64::from_slice(simd, bytes).bitcast()
}

#[inline(always)]
fn stops<S: Simd>(bytes: i8x64<S>) -> u64 {
    (bytes.simd_lt(b' '.cast_signed()) & bytes.simd_ne(b'\t'.cast_signed())).to_bitmask()
}

/// Whether only blanks and a comment follow the word that `rest` starts in.
#[inline(always)]
fn is_at_last_word(rest: &[u8]) -> bool {
    let mut after = rest.iter().skip_while(|&&byte| byte > b' ');
    after.find(|&&byte| byte > b' ').is_none_or(|&byte| byte == b'#')
}

/// A row, with the place of a mark in each of its words.
#[derive(Clone, Copy)]
enum RowWords<'a, S: Simd> {
    InMemory(S, &'a Window, &'a [usize]),
    /// With vectors of 64 bytes, one instruction picks what would take eight loads.
    InRegisters {
        halves: [u8x64<S>; 2],
        places: u8x64<S>,
        count: usize,
    },
}

impl<S: Simd> RowWords<'_, S> {
    /// Eight bytes for each of eight words, which start `offset - LOOKBEHIND` from its mark.
    #[inline(always)]
    fn load(self, first: usize, offset: usize) -> u8x64<S> {
        match self {
            Self::InMemory(simd, window, places) => {
                let run = |&place: &usize| window[place + offset..].first_chunk().copied();
                let lane =
                    |lane| places.get(first + lane).and_then(run).map_or(0, u64::from_le_bytes);
                u64x8::from_fn(simd, lane).bitcast()
            }
            Self::InRegisters { halves: [front, back], places, count } => {
                let words =
                    u8x64::from_fn(front.token(), |at| (first + at / 8).min(count - 1) as u8);
                let steps = u8x64::from_fn(front.token(), |at| {
                    (at % 8 + offset).wrapping_sub(LOOKBEHIND) as u8
                });
                front.concat_swizzle_dyn(back, places.swizzle_dyn(words) + steps)
            }
        }
    }
}

/// Eight runs of up to eight bytes, each of which ends at its first blank.
struct Runs<S: Simd> {
    /// Each byte less `b'0'`, and zeros from the blank on.
    digits: u8x64<S>,
    /// All ones before the blank.
    ink: u64x8<S>,
}

impl<S: Simd> Runs<S> {
    /// The runs that end just before the marks of the words from `first` on, each with its last byte first.
    #[inline(always)]
    fn before(words: RowWords<'_, S>, first: usize) -> Self {
        let bytes = words.load(first, 0);
        let backwards = u8x64::from_fn(bytes.token(), |at| (at as u8 % 16) ^ 7);
        Self::new(bytes.swizzle_dyn_within_blocks(backwards))
    }

    #[inline(always)]
    fn new(bytes: u8x64<S>) -> Self {
        let blanks = where_set(bytes.bitcast::<i8x64<S>>().simd_lt(b'!'.cast_signed()));
        let ink = (blanks - 1) & !blanks;
        Self { digits: (bytes - b'0') & ink.bitcast::<u8x64<S>>(), ink }
    }

    /// Not 0 in a run that has not ended.
    #[inline(always)]
    fn unended(&self) -> u64x8<S> {
        self.ink & 0xFF << 56
    }
}

/// All ones in the bytes where `mask` is set.
#[inline(always)]
fn where_set<S: Simd>(mask: mask8x64<S>) -> u64x8<S> {
    let simd = mask.token();
    mask.select(u8x64::splat(simd, 0xFF), u8x64::splat(simd, 0)).bitcast()
}

/// Not 0 where a byte is no digit.
#[inline(always)]
fn not_digits<S: Simd>(digits: u8x64<S>) -> u64x8<S> {
    digits.saturating_sub(9).bitcast()
}

/// The eight numbers of a `VT` row.
///
/// Each is read outwards from its point, or from its end if it has none, so that every digit has
/// a fixed weight: up to seven characters before the point, and up to fourteen after it.
#[inline(always)]
fn vertex<S: Simd>(words: RowWords<'_, S>) -> Option<[f32; 8]> {
    let whole = Runs::before(words, 0);
    let simd = whole.ink.token();
    let minus = where_set(whole.digits.simd_eq(b'-'.wrapping_sub(b'0')));
    let whole_digits = whole.digits & (!minus).bitcast::<u8x64<S>>();
    let head = Runs::new(words.load(0, LOOKBEHIND));
    let head_digits = head.digits & u64x8::splat(simd, !0xFF).bitcast::<u8x64<S>>();
    let mut flaws =
        whole.unended() | minus << 8 & whole.ink | not_digits(whole_digits.max(head_digits));
    flaws |= !(whole.ink & !minus | head.ink >> 8) & 1;

    let parts =
        eights(fours::<S, true>(whole_digits), fours::<S, false>(head_digits), [true, false]);
    let mut values = doubles(simd, &parts[8..]).mul_add(1e-7, doubles(simd, &parts[..8]));
    let has_tail = head.unended().simd_ne(0);
    if has_tail.any_true() {
        let bytes = words.load(0, LOOKBEHIND + 8).bitcast();
        let tail = Runs::new(has_tail.select(bytes, u64x8::splat(simd, 0)).bitcast());
        flaws |= tail.unended() | not_digits(tail.digits);
        let fours = fours::<S, false>(tail.digits);
        values = doubles(simd, &eights(fours, fours, [false; 2])[..8]).mul_add(1e-15, values);
    }
    // The sum is within a few units of its last place, which matters only near a tie of `f32`s.
    let is_near_tie = ((values.to_bits() + (8 - HALFWAY as i64).cast_unsigned())
        & (DROPPED_BITS - 15))
        .simd_eq(0);
    if (flaws.simd_ne(0) | is_near_tie).any_true() {
        return None;
    }
    let (low, high) = minus.simd_eq(0).select(values, -values).split();
    Some(low.narrow(high).to_array())
}

#[inline(always)]
fn doubles<S: Simd>(simd: S, eight: &[i32]) -> f64x8<S> {
    f64x8::from_fn(simd, |lane| f64::from(eight[lane]))
}

/// The value of each four digits, of which the lowest comes first if `IS_RISING`, or else last.
#[inline(always)]
fn fours<S: Simd, const IS_RISING: bool>(digits: u8x64<S>) -> i32x16<S> {
    let (tens, hundreds) =
        if IS_RISING { (1 << 8 | 10, [1, 100]) } else { (10 << 8 | 1, [100, 1]) };
    let pairs: i16x32<S> = ((digits.bitcast::<u16x32<S>>() * tens) >> 8).bitcast();
    pairs.pairwise_dot_product(i16x32::from_fn(digits.token(), |lane| hundreds[lane % 2]))
}

/// The value of each two [`fours`]: eight from `front`, then eight from `back`.
#[inline(always)]
fn eights<S: Simd>(front: i32x16<S>, back: i32x16<S>, is_rising: [bool; 2]) -> [i32; 16] {
    let weight = |lane: usize| if (lane % 2 == 1) == is_rising[lane / 16] { 10_000 } else { 1 };
    let weights = i16x32::from_fn(front.token(), weight);
    front.saturating_narrow(back).pairwise_dot_product(weights).to_array()
}

/// The indices of an `IDX10` row, of up to seven digits each.
#[inline(always)]
fn ten_indices<S: Simd>(words: RowWords<'_, S>) -> Option<[u32; 10]> {
    let front = Runs::before(words, 0);
    let back = Runs::before(words, 8);
    let flaws = front.unended() | back.unended() | not_digits(front.digits.max(back.digits));
    if flaws.simd_ne(0).any_true() {
        return None;
    }
    let values = eights(fours::<S, true>(front.digits), fours::<S, true>(back.digits), [true; 2]);
    Some(std::array::from_fn(|index| values[index].cast_unsigned()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::vector;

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
                let whole = rng.usize(..=6);
                let has_point = rng.u8(..8) > 0;
                let decimals = if has_point { rng.usize(..=14 - whole) } else { 0 };
                let mut word: String =
                    (0..(whole + decimals).max(1)).map(|_| rng.digit(10)).collect();
                word.insert_str(whole, if has_point { "." } else { "" });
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
            "0.123456789012345",
            "131072.0078125",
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
