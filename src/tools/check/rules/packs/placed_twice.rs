use super::*;

rule! {
    /// A tile places one object twice on the same spot, with the same heading and elevation.
    ///
    /// It is drawn twice for nothing, and its faces may flicker. The usual cause is a duplicate in WorldEditor
    /// that was never moved.
    "placed-twice", Warning,
    bad: "
        TRIS 0 3
        --- Earth nav data/+40-080/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 90
        OBJECT 0 -73.5 45.5 90",
    good: "
        --- Earth nav data/+40-080/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 90",
    Tile(check),
}

fn check(_: &Path, tile: &Tile, findings: &mut Findings<'_>) {
    let (mut seen, mut twice) = (HashSet::new(), IndexMap::<_, Vec<_>>::new());
    for object in &tile.objects {
        let name = &tile.object_names[object.name];
        let numbers = [object.place.x, object.place.y, object.heading, object.elevation.metres()];
        if !seen.insert((name, numbers.map(f64::to_bits))) {
            twice
                .entry(name)
                .or_default()
                .push(format!("`{:.6},{:.6}`", object.place.x, object.place.y));
        }
    }
    for (name, places) in twice {
        let message = format!("{} is placed twice on one spot", quote(name));
        let help = format!(
            "remove {}, at {}",
            plural(places.len(), "placement"),
            crate::base::text::listed(places.iter())
        );
        findings.add((1, 1), message).help(help).source.clone_from(name);
    }
}
