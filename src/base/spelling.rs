//! Finds the known name that a mistyped one was meant to be.

/// A longer name is no slip for anything, in letters.
const LONGEST_NAME: usize = 4096;
/// No search looks further than this many edits.
const MOST_EDITS: usize = 64;

/// Known names, in an order that lets a search skip all that start too differently.
#[derive(Debug, Clone, Default)]
pub(crate) struct Speller {
    names: Vec<String>,
    /// Each name in lower case with its place among `names`, sorted.
    sorted: Vec<(String, usize)>,
}

impl<S: Into<String>> FromIterator<S> for Speller {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut sorted: Vec<_> =
            names.iter().map(|name| name.to_ascii_lowercase()).zip(0..).collect();
        sorted.sort_unstable();
        Self { names, sorted }
    }
}

impl Speller {
    /// The first of the names that are fewest edits away, and at most `edits`. Swapping neighbours
    /// is one edit, and case costs nothing.
    pub(crate) fn within(&self, typed: &str, edits: usize) -> Option<&str> {
        let typed: Vec<char> = typed.to_ascii_lowercase().chars().collect();
        if typed.len() > LONGEST_NAME {
            return None;
        }
        // Each further edit makes a search many times as wide, and most slips are one.
        let mut limits = [1, 2, MOST_EDITS].map(|limit| limit.min(edits)).to_vec();
        limits.dedup();
        let nearest = limits.into_iter().find_map(|limit| self.search(&typed, limit))?;
        Some(&self.names[nearest])
    }

    /// Walks the sorted names as a tree of their letters. Names that start alike share the rows of
    /// their table of distances, and all that have a hopeless start are skipped at once.
    fn search(&self, typed: &[char], mut limit: usize) -> Option<usize> {
        let mut table = DistanceTable::new(typed, limit);
        let mut rest = &self.sorted[..];
        let mut best = None;
        while let [(name, place), later @ ..] = rest {
            rest = later;
            if let Some(start) = table.hopeless_start(name, limit) {
                let is_hopeless = |(name, _): &(String, usize)| name.starts_with(start);
                let mut reach = 1;
                while rest.get(reach).is_some_and(is_hopeless) {
                    reach *= 2;
                }
                rest = &rest[rest[..reach.min(rest.len())].partition_point(is_hopeless)..];
                continue;
            }
            let found = (table.distance(), *place);
            if found.0 <= limit && best.is_none_or(|best| found < best) {
                (best, limit) = (Some(found), found.0);
            }
        }
        best.map(|(_, place)| place)
    }

    /// The nearest name, if it is near enough to be a slip of the hand.
    pub(crate) fn suggest(&self, typed: &str) -> Option<&str> {
        self.within(typed, (typed.len() / 4).clamp(1, 3))
    }
}

/// The edits between each start of a known name and each start of a typed one. Starts whose
/// lengths differ by more than `band` are too far apart to matter, so a row leaves those out.
struct DistanceTable<'a> {
    typed: &'a [char],
    band: usize,
    /// The letters of the known name that have a row, after the row of its empty start.
    letters: Vec<char>,
    /// Entry `k` of row `i` is for `i` known letters and `i + k - band` typed ones.
    rows: Vec<usize>,
}

impl<'a> DistanceTable<'a> {
    const FAR: usize = usize::MAX / 2;

    fn new(typed: &'a [char], band: usize) -> Self {
        let first_row = (0..=2 * band).map(|entry| entry.checked_sub(band).unwrap_or(Self::FAR));
        Self { typed, band, letters: Vec::new(), rows: first_row.collect() }
    }

    /// Fills the rows of `name`, unless it has a start from which no name is within `limit`.
    fn hopeless_start<'n>(&mut self, name: &'n str, limit: usize) -> Option<&'n str> {
        let shared = name.chars().zip(&self.letters).take_while(|(new, old)| new == *old).count();
        self.letters.truncate(shared);
        self.rows.truncate((shared + 1) * (2 * self.band + 1));
        for (at, letter) in name.char_indices().skip(shared) {
            if self.add_row(letter) > limit {
                return Some(&name[..at + letter.len_utf8()]);
            }
        }
        None
    }

    /// Returns the least entry of the new row.
    fn add_row(&mut self, letter: char) -> usize {
        let width = 2 * self.band + 1;
        let previous_letter = self.letters.last().copied();
        self.letters.push(letter);
        let mut left = Self::FAR;
        let mut least = Self::FAR;
        for entry in 0..width {
            let at = self.rows.len();
            let above = if entry + 1 < width { self.rows[at - width + 1] } else { Self::FAR };
            left = match (self.letters.len() + entry).checked_sub(self.band) {
                Some(0) => above + 1,
                Some(count) if count <= self.typed.len() => {
                    let typed = self.typed[count - 1];
                    let replaced = self.rows[at - width] + usize::from(typed != letter);
                    let is_swap = previous_letter == Some(typed)
                        && count > 1
                        && self.typed[count - 2] == letter;
                    let swapped = if is_swap { self.rows[at - 2 * width] + 1 } else { Self::FAR };
                    replaced.min(swapped).min(above.min(left) + 1)
                }
                _ => Self::FAR,
            };
            self.rows.push(left);
            least = least.min(left);
        }
        least
    }

    /// Between the whole of both names.
    fn distance(&self) -> usize {
        let last_row = &self.rows[self.letters.len() * (2 * self.band + 1)..];
        let entry = (self.typed.len() + self.band).checked_sub(self.letters.len());
        entry.and_then(|entry| last_row.get(entry)).copied().unwrap_or(Self::FAR)
    }
}

/// The place of the one `kind` of thing that has this name, or an error that helps to name it.
pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, crate::Error> {
    let mut places =
        names.clone().enumerate().filter(|(_, other)| *other == name).map(|place| place.0);
    let quoted = crate::base::text::quote(name);
    let named = names.filter(|name| !name.is_empty());
    Err(crate::Error::invalid(match (places.next(), places.next()) {
        (Some(place), None) => return Ok(place),
        (Some(a), Some(b)) => format!("{kind}s {a} and {b} are both called {quoted}"),
        _ => match named.clone().collect::<Speller>().suggest(name) {
            Some(nearest) => format!("there is no {kind} {quoted}; did you mean `{nearest}`?"),
            None if named.clone().next().is_none() => {
                format!("there is no {kind} {quoted}, nor any with a name")
            }
            None => {
                let names: Vec<_> = named.map(crate::base::text::quote).collect();
                format!(
                    "there is no {kind} {quoted}, only {}",
                    crate::base::text::listed(names.iter())
                )
            }
        },
    }))
}

/// As [`find`], but a name that picks no one thing may be a place, counted from 0.
pub(crate) fn find_numbered<'a>(
    kind: &str,
    name: &str,
    names: impl ExactSizeIterator<Item = &'a str> + Clone,
) -> Result<usize, crate::Error> {
    let place = name.parse().ok().filter(|&place| place < names.len());
    find(kind, name, names.clone()).or_else(|error| match place {
        None if names.clone().any(|other| other == name) => {
            Err(crate::Error::invalid(format!("{error}; write the number in place of the name")))
        }
        _ => place.ok_or(error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_swaps_omissions_and_case() {
        let speller: Speller = ["a/gear/deploy_ratio", "a/gear/steer_deg"].into_iter().collect();
        for typed in ["a/gear/deploy_raito", "a/gear/deploy_rato", "A/GEAR/Deploy_Ratio"] {
            assert_eq!(speller.suggest(typed), Some("a/gear/deploy_ratio"));
        }
        assert_eq!(speller.suggest("a/gear/tire_radius"), None);
    }

    #[test]
    fn finds_the_first_of_the_nearest_as_a_plain_search_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        let letters = ['a', 'b', 'B', 'é', '/'];
        let mut word = || (0..rng.usize(..9)).map(|_| letters[rng.usize(..5)]).collect::<String>();
        for round in 0..3000 {
            let known = Vec::from_iter((0..round % 40).map(|_| word()));
            let typed = word();
            let edits = round % 7;
            let distance = |name: &&String| {
                strsim::osa_distance(&name.to_ascii_lowercase(), &typed.to_ascii_lowercase())
            };
            let nearest = known.iter().min_by_key(distance).filter(|name| distance(name) <= edits);
            let speller: Speller = known.iter().collect();
            assert_eq!(speller.within(&typed, edits), nearest.map(String::as_str), "{typed}");
        }
    }
}
