//! Finds the known name that a mistyped one was meant to be.

/// Known names, prepared so that a search skips nearly all of them with one comparison.
#[derive(Debug, Clone, Default)]
pub(crate) struct Speller {
    names: Vec<String>,
    sketches: Vec<Sketch>,
}

/// A name's length, and one bit for each pair of neighbouring letters in it.
#[derive(Debug, Clone, Copy)]
struct Sketch {
    len: usize,
    pairs: [u64; 4],
}

impl Sketch {
    fn of(name: &str) -> Self {
        let mut pairs = [0; 4];
        for pair in name.as_bytes().windows(2) {
            let [a, b] = [pair[0], pair[1]].map(|letter| letter.to_ascii_lowercase());
            let bit = usize::from(a.wrapping_mul(37).wrapping_add(b));
            pairs[bit / 64] |= 1 << (bit % 64);
        }
        Self { len: name.len(), pairs }
    }

    /// False only if the names are more than `edits` apart: an edit breaks three pairs at most.
    fn may_be_within(&self, other: &Self, edits: usize) -> bool {
        let differing = self.pairs.iter().zip(other.pairs).map(|(a, b)| (a ^ b).count_ones());
        self.len.abs_diff(other.len) <= edits && differing.sum::<u32>() as usize <= 6 * edits
    }
}

impl<S: Into<String>> FromIterator<S> for Speller {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Self { sketches: names.iter().map(|name| Sketch::of(name)).collect(), names }
    }
}

impl Speller {
    /// The first of the names that are fewest edits away, and at most `edits`. Case costs nothing.
    pub(crate) fn within(&self, typed: &str, mut edits: usize) -> Option<&str> {
        let sketch = Sketch::of(typed);
        let mut best = None;
        for (name, other) in self.names.iter().zip(&self.sketches) {
            if !sketch.may_be_within(other, edits) {
                continue;
            }
            match distance(typed, name) {
                0 => return Some(name),
                found if found <= edits => (best, edits) = (Some(name.as_str()), found - 1),
                _ => {}
            }
        }
        best
    }

    /// The nearest name, if it is near enough to be a slip of the hand.
    pub(crate) fn suggest(&self, typed: &str) -> Option<&str> {
        self.within(typed, (typed.len() / 4).clamp(1, 3))
    }
}

/// Edits between two names, where swapping neighbours is one and case is none.
fn distance(a: &str, b: &str) -> usize {
    // Dataref names differ in a few letters of sixty, so only the part between is compared.
    let same = |(x, y): &(&u8, &u8)| x.eq_ignore_ascii_case(y);
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let head = a.iter().zip(b).take_while(same).count();
    let (a, b) = (&a[head..], &b[head..]);
    let tail = a.iter().rev().zip(b.iter().rev()).take_while(same).count();
    let (a, b) = (&a[..a.len() - tail], &b[..b.len() - tail]);
    if a.len().max(b.len()) > 256 {
        return usize::MAX;
    }
    let fold = |bytes| String::from_utf8_lossy(bytes).to_ascii_lowercase();
    strsim::osa_distance(&fold(a), &fold(b))
}

/// The place of the one `kind` of thing that has this name, or an error that helps to name it.
pub(crate) fn find<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, crate::Error> {
    let mut places = names.clone().enumerate().filter(|(_, it)| *it == name).map(|it| it.0);
    let (quoted, named) = (crate::text::quote(name), names.filter(|it| !it.is_empty()));
    Err(crate::Error::invalid(match (places.next(), places.next()) {
        (Some(place), None) => return Ok(place),
        (Some(a), Some(b)) => format!("{kind}s {a} and {b} are both called {quoted}"),
        _ => match named.clone().collect::<Speller>().suggest(name) {
            Some(nearest) => format!("there is no {kind} {quoted}; did you mean `{nearest}`?"),
            None if named.clone().next().is_none() => {
                format!("there is no {kind} {quoted}, nor any with a name")
            }
            None => {
                let names: Vec<_> = named.map(crate::text::quote).collect();
                format!("there is no {kind} {quoted}, only {}", crate::text::listed(names.iter()))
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
    let place = name.parse().ok().filter(|&it| it < names.len());
    find(kind, name, names.clone()).or_else(|error| match place {
        None if names.clone().any(|it| it == name) => {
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
    fn the_sketch_never_hides_a_near_name() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut word = || (0..rng.usize(3..8)).map(|_| rng.char('a'..='d')).collect::<String>();
        for _ in 0..5000 {
            let (known, typed) = (word(), word());
            let speller: Speller = [known.as_str()].into_iter().collect();
            let near = strsim::osa_distance(&known, &typed) <= 2;
            assert_eq!(speller.within(&typed, 2).is_some(), near, "{known} {typed}");
        }
    }
}
