use super::*;

rule! {
    /// A jetway in `sam.xml` serves no stand of `apt.dat`, or has no object in the tile.
    ///
    /// SAM docks a jetway whose rotunda is within 80 m of the aircraft and on its left, and that does not point away
    /// from it. The entry may be left over from a terminal that has moved, or the stand may be missing. The object
    /// must stand within 5 m and 10° of the entry, so one that is moved in WorldEditor no longer moves.
    "stray-jetway", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 -1 0 -90 90 -90 90 sam/jetway/rotate1
        TRIS 0 3
        ANIM_end
        --- Earth nav data/+40-080/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 90
        --- Earth nav data/apt.dat
        1 100 0 0 XACM Acme
        1300 45.5 -73.49 0 gate jets A1
        --- sam.xml
        <scenery><jetways><jetway name='A1' latitude='45.5' longitude='-73.5' heading='90'/></jetways></scenery>",
    good: "
        --- Earth nav data/apt.dat
        1 100 0 0 XACM Acme
        1300 45.5 -73.4997 0 gate jets A1",
    Airport(check),
}

fn check(airport: &Airport, findings: &mut Findings<'_>) {
    for jetway in &airport.jetways {
        if let (Some(line), false) = (jetway.line, jetway.has_object) {
            findings
                .add(LineColumn(line, 0), format!("the jetway {} has no object at its place", quote(&jetway.name)))
                .in_file(&airport.sams[0].0)
                .help("give it the latitude, the longitude and the heading that its object has in WorldEditor");
        }
    }
    for jetway in
        airport.jetways.iter().filter(|jetway| jetway.has_object && jetway.stand.is_none())
    {
        let distances =
            airport.stand_spots().map(|stand| stand.point().distance(jetway.spot.point()));
        // A pack without stands has them in another pack.
        let (Some(line), Some(nearest)) = (jetway.line, distances.reduce(f64::min)) else {
            continue;
        };
        findings
            .add(LineColumn(line, 0), format!("the jetway {} serves no stand", quote(&jetway.name)))
            .in_file(&airport.sams[0].0)
            .help(format!("the nearest stand is {nearest:.0} m from its rotunda, which must be on an aircraft's left"));
    }
}
