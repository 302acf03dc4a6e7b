use super::*;

rule! {
    /// An attribute that held for a whole LOD is not set again in the next.
    ///
    /// Each `ATTR_LOD` returns to the defaults. Some exporters forget that, so the object changes
    /// its look with distance. It is only a note unless the later LOD shows that it relied on the
    /// attribute, by turning it off without having set it. An attribute before the first `ATTR_LOD`
    /// is lost in the same way.
    "lod-state-lost", Warning,
    bad: "
        ATTR_LOD 0 500
        ATTR_no_blend 0.5
        TRIS 0 3
        ATTR_LOD 500 2000
        TRIS 0 3
        ATTR_blend
        TRIS 0 3",
    good: "
        ATTR_LOD 0 500
        ATTR_no_blend 0.5
        TRIS 0 3
        ATTR_LOD 500 2000
        ATTR_no_blend 0.5
        TRIS 0 3",
    Object(check),
}

/// The groups that show from afar. Hard surfaces and manipulators are rightly left to the near LOD.
const SEEN: [Group; 8] = {
    use Group::*;
    [Drawing, Blending, Shadow, Draping, LightLevel, Shininess, PolygonOffset, Culling]
};

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    check_before_first_lod(cx, findings);
    let triangles: Vec<_> = cx.draws.iter().filter(|draw| draw.kind() == DrawKind::Tris).collect();
    let lods: Vec<_> = triangles.chunk_by(|a, b| a.lod() == b.lod()).collect();
    if lods.len() < 2 {
        return;
    }
    let states: Vec<_> = cx.object.states().collect();
    for (near, far) in lods.iter().zip(&lods[1..]) {
        let lod = &cx.object.lods()[far[0].lod()];
        let lines = states.partition_point(|state| state.line() < lod.line)
            ..states.partition_point(|state| state.line() < far[far.len() - 1].statement().line());
        for group in SEEN {
            let Some(lost) = near[near.len() - 1].attributes().get(group) else { continue };
            let is_about = |statement: &&Statement<'_>| {
                [Section::Sets(group), Section::Resets(group)]
                    .contains(&statement.directive().section())
            };
            let first = states[lines.clone()].iter().find(is_about);
            if first.is_some_and(|first| first.line() < far[0].statement().line()) {
                continue;
            }
            let relied =
                first.is_some_and(|first| first.directive().section() == Section::Resets(group));
            if relied || near.iter().all(|draw| draw.attributes().get(group).is_some()) {
                findings
                    .add(
                        lod,
                        format!(
                            "{} from line {} is lost at this LOD",
                            quote(&lost.to_string()),
                            lost.line()
                        ),
                    )
                    .help("each LOD starts from the defaults, so repeat the line here")
                    .harmless_if(!relied);
            }
        }
    }
}

fn check_before_first_lod(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let (Some(lod), Some(draw)) =
        (cx.object.lods().first(), cx.draws.iter().find(|draw| draw.kind() == DrawKind::Tris))
    else {
        return;
    };
    if draw.statement().line() < lod.line {
        return;
    }
    let mut in_force = IndexMap::new();
    for line in cx.object.states().take_while(|line| line.line() < draw.statement().line()) {
        let (Section::Sets(group) | Section::Resets(group)) = line.directive().section() else {
            continue;
        };
        let is_default = line.directive().section() == Section::Resets(group)
            || matches!(group, Group::Shininess | Group::PolygonOffset) && line.number(0) == 0.0;
        in_force.insert(group, (line.line() < lod.line && !is_default).then_some(line));
    }
    for line in in_force.into_values().flatten() {
        findings
            .add(
                line,
                format!(
                    "{} is lost at the `ATTR_LOD` on line {}, before anything is drawn",
                    quote(&line.to_string()),
                    lod.line
                ),
            )
            .help("each LOD starts from the defaults, so move the line below that one");
    }
}
