use super::*;

rule! {
    /// A lever's detent ranges do not tile its travel, or are higher than it lifts.
    ///
    /// The lever then sticks, or cannot be pulled over a gate. A range of no width is a pit, which
    /// must be lower than its neighbours.
    "bad-detents", Warning,
    bad: "
        ATTR_manip_drag_rotate hand 0 0 0 1 0 0 0 60 0.01 0 1 0 0.01 acme/lever acme/lift Flaps
        ATTR_axis_detent_range 0 0.4 0
        ATTR_axis_detent_range 0.5 1 0.01
        TRIS 0 3",
    good: "
        ATTR_manip_drag_rotate hand 0 0 0 1 0 0 0 60 0.01 0 1 0 0.01 acme/lever acme/lift Flaps
        ATTR_axis_detent_range 0 0.5 0
        ATTR_axis_detent_range 0.5 1 0.01
        TRIS 0 3",
    Object(check),
}

/// Exporters round to three places.
const SLACK: f64 = 1.1e-3;

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for (manipulator, modifiers) in modified(cx) {
        let Some(lever) = manipulator else { continue };
        let number = |line: Statement<'_>, name| {
            line.argument(name).and_then(|it| it.value.number()).unwrap_or(0.0)
        };
        let reach = |line, names: &[&'static str]| {
            names.iter().map(|name| number(line, *name).abs()).fold(0.0, f64::max)
        };
        // Heights are given in metres by some tools, and in the lift dataref's values by others.
        let lift = match (
            lever.directive(),
            modifiers.iter().find(|it| it.directive() == Directive::AxisDetented),
        ) {
            (Directive::ManipDragRotate, _) => reach(lever, &["lift", "w1", "w2"]),
            (Directive::ManipDragAxis, Some(&axis)) => {
                reach(axis, &["v1", "v2"]).max(DVec3::from(axis.numbers(0)).length())
            }
            _ => continue,
        };
        let [v1, v2] = ["v1", "v2"].map(|name| number(lever, name));
        if v1 == v2 && lever.directive() == Directive::ManipDragRotate {
            findings
                .add((lever, "v1"), format!("the lever's value is {v1} at both ends"))
                .help("give it a range");
        }
        let lines: Vec<_> =
            modifiers.iter().filter(|it| it.directive() == Directive::AxisDetentRange).collect();
        let ranges: Vec<[f64; 3]> = lines.iter().map(|line| line.numbers(0)).collect();
        for (at, line) in lines.iter().enumerate() {
            if let Some(flaw) = flaw(&ranges, at, [v1.min(v2), v1.max(v2)], lift) {
                findings.add(**line, flaw).help(
                    "ranges run upwards over the whole travel, each from the end of the last",
                );
            }
        }
    }
}

fn flaw(ranges: &[[f64; 3]], at: usize, [low, high]: [f64; 2], lift: f64) -> Option<String> {
    let [start, end, height] = ranges[at];
    let neighbours = [ranges[..at].last(), ranges.get(at + 1)];
    let from = neighbours[0].map_or(low, |before| before[1]);
    Some(if start > end {
        format!("this range starts at {start}, after its end at {end}")
    } else if (start - from).abs() > SLACK {
        format!("this range starts at {start}, but should at {from}")
    } else if neighbours[1].is_none() && (end - high).abs() > SLACK {
        format!("the last range ends at {end}, but the lever's travel at {high}")
    } else if height.abs() > lift + SLACK {
        format!("this detent is {height} high, but the lever lifts only {lift}")
    } else if start == end && neighbours.iter().flatten().any(|it| it[2] < height) {
        "this range has no width, but is higher than a neighbour".into()
    } else {
        return None;
    })
}
