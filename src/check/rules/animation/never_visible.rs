use super::*;

rule! {
    /// Geometry is hidden whatever the datarefs' values.
    ///
    /// It costs memory and is never seen. A hide with no dataref always reads 0.
    "never-visible", Warning,
    bad: "
        ANIM_begin
        ANIM_hide 0 1 sim/cockpit2/switches/beacon_on
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_hide 0 0 sim/cockpit2/switches/beacon_on
        TRIS 0 3
        ANIM_end",
    Object(check),
}

/// Closed ranges of values.
type Values = Vec<[f32; 2]>;

/// Longer chains of shows and hides are given the benefit of the doubt.
const LONGEST_CHAIN: usize = 64;

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let mut judged = HashSet::new();
    for draw in &cx.draws {
        let mut switches =
            draw.animations().take(4 * LONGEST_CHAIN).filter(|it| it.is_switch()).peekable();
        if !switches.peek().is_some_and(|nearest| judged.insert(nearest.index())) {
            continue;
        }
        if let Some(hide) = last_straw(cx, switches.take(LONGEST_CHAIN)) {
            let line = draw.statement().line();
            findings
                .add(hide, format!("the geometry on line {line} is hidden at every value, and no show undoes that"))
                .help("narrow the range, add a show, or remove the geometry")
                .harmless_if(hide.dataref().is_none() && hide.statement().numbers(0) == [0.0, 0.0]);
        }
    }
}

/// Walks outwards from a draw, keeping the values that escape every hide so far. Returns the hide
/// that leaves none, unless a show can act first.
fn last_straw<'a>(
    cx: &Context<'_>,
    switches: impl Iterator<Item = Animation<'a>>,
) -> Option<Animation<'a>> {
    let mut escapes: HashMap<_, Values> = HashMap::new();
    for switch in switches {
        let input = (switch.dataref(), switch.period().map(f64::to_bits));
        let values = escapes.entry(input).or_insert_with(|| possible(cx, switch));
        let [low, high] = switch.statement().numbers(0).map(|bound| bound as f32);
        if !values.iter().any(|range| low.max(range[0]) <= high.min(range[1])) {
            continue;
        }
        if matches!(switch.motion(), Motion::Show(_)) {
            return None;
        }
        let pieces = values
            .iter()
            .flat_map(|&[a, b]| [[a, b.min(low.next_down())], [a.max(high.next_up()), b]]);
        *values = pieces.filter(|[a, b]| a <= b).collect();
        if values.is_empty() {
            return Some(switch);
        }
    }
    None
}

fn possible(cx: &Context<'_>, switch: Animation<'_>) -> Values {
    let Some(name) = switch.dataref() else { return vec![[0.0; 2]] };
    let entry = cx.names.stock(false).and_then(|stock| stock.resolve(name));
    let is_boolean = entry.is_some_and(|(it, _)| {
        it.units().starts_with("bool") && matches!(it.ty, Some(Type::Int | Type::IntArray(_)))
    });
    match switch.period() {
        Some(period) => vec![[0.0, (period as f32).next_down()]],
        None if is_boolean || name.starts_with("CMND=") => vec![[0.0; 2], [1.0; 2]],
        None => vec![[-1e30, 1e30]],
    }
}
