use super::*;

rule! {
    /// A jetway cannot reach the door of the aircraft that is parked at its stand.
    ///
    /// Aircraft are parked by `--park`, or by `park` in `objanim.toml`. The door is the first boarding door of
    /// Plane Maker, and the nose wheel stands on the stand's spot.
    "jetway-out-of-reach", Warning,
    bad: "
        ANIM_begin
        ANIM_rotate 0 -1 0 -90 90 -90 90 sam/jetway/rotate1
        TRIS 0 3
        ANIM_end
        --- objanim.toml
        park = ['A1=jet/Jet.acf']
        --- jet/Jet.acf
        P acf/_board_1/0 -6
        --- Earth nav data/+40-080/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 90
        --- Earth nav data/apt.dat
        1 100 0 0 XACM Acme
        1300 45.5 -73.4997 0 gate jets A1
        --- sam.xml
        <scenery><jetways>
        <jetway name='A1' latitude='45.5' longitude='-73.5' heading='90' cabinPos='10' maxExtent='5'/>
        </jetways></scenery>",
    good: "
        --- sam.xml
        <scenery><jetways>
        <jetway name='A1' latitude='45.5' longitude='-73.5' heading='90' cabinPos='10' maxExtent='12'/>
        </jetways></scenery>",
    Airport(check),
}

fn check(airport: &Airport, findings: &mut Findings<'_>) {
    for aircraft in &airport.doorless {
        let name = quote(&aircraft.file_name().unwrap_or_default().to_string_lossy());
        findings.add(
            (1, 1),
            format!("no jetway can reach {name}, since Plane Maker has no boarding door for it"),
        );
    }
    for jetway in &airport.jetways {
        let Some(docking) = &jetway.docking else { continue };
        let shortfalls = jetway.shortfalls_at_door();
        if shortfalls.is_empty() {
            continue;
        }
        let [aircraft, stand] = [&docking.aircraft, &docking.stand].map(|name| quote(name));
        let named = if jetway.name.is_empty() {
            let (place, _) = airport.plane.locate(jetway.spot);
            format!(" at {:.6},{:.6}", place.x, place.y)
        } else {
            format!(" {}", quote(&jetway.name))
        };
        let finding = findings
            .add(
                LineColumn(jetway.line.unwrap_or(1), 0),
                format!("the jetway{named} cannot reach {aircraft} at the stand {stand}"),
            )
            .help(shortfalls.join("; "));
        if jetway.line.is_some() {
            finding.in_file(&airport.sams[0].0);
        }
    }
}
