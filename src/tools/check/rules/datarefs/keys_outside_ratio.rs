use super::*;

rule! {
    /// A transform's keys reach far outside the range of a ratio.
    ///
    /// The dataref stays near 0 to 1, so the part makes only a sliver of its travel. The keys were
    /// probably written in percent or degrees. Far keys that only hold a value are not reported.
    "keys-outside-ratio", Warning, needs: Datarefs,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 100 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[0]
        TRIS 0 3
        ANIM_end",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    const FAR: f64 = 5.0;
    let Some(stock) = cx.names.stock(false) else { return };
    for (track, keys) in
        cx.tracks.iter().filter(|(_, keys)| keys.iter().any(|key| key.input.abs() >= FAR))
    {
        let Some(name) = track.dataref() else { continue };
        let Some((entry, _)) = stock.resolve(name) else { continue };
        // Pressure ratios and multipliers are called ratios too, so the name must agree.
        let is_ratio =
            entry.units().contains("..1]") || entry.units() == "ratio" && name.contains("_rat");
        let travel = |inputs: &mut dyn Iterator<Item = f64>| {
            let tracks = [0, 1, 2]
                .map(|axis| Track::new(keys.iter().map(|key| (key.input, key.output[axis]))));
            let outputs = inputs
                .map(|input| Vec3::from(tracks.each_ref().map(|track| track.sample(input) as f32)));
            Bounds::around(outputs).map_or(0.0, |bounds| bounds.size().length())
        };
        let inputs = || keys.iter().map(|key| key.input);
        let within = || travel(&mut inputs().map(|input| input.clamp(-1.0, 1.0)));
        if is_ratio && within() < 0.25 * travel(&mut inputs()) {
            let farthest = inputs()
                .fold(0.0, |far: f64, input| if input.abs() > far.abs() { input } else { far });
            findings
                .add(*track, format!("the keys reach {farthest}, but {} is a ratio", quote(name)))
                .help("key it between 0 and 1, or -1 and 1");
        }
    }
}
