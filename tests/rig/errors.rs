use crate::stage::written;

#[test]
fn a_mistake_is_reported_on_its_line() {
    const CHAIN: &str = "[[chain]]; root = 'scarf.1'; tag = 'Cloth.Scarf'";
    const NOTIFY: &str = "[[notify]]; clip = 'Walk'; name = 'n'; time = 0; end = 1";
    // Each is wrong on its last line.
    for (text, says) in [
        ("model = 'crow.glb'", "crow.glb"),
        ("[[layer]]; clip = 'Wlak'", "did you mean `Walk`?"),
        ("[[layer]]", "either a `clip`, `clips` or `parts`"),
        ("[[layer]]; clip = 'Walk'; wieght = 1", "did you mean `weight`?"),
        ("[[layer]]; clip = 'Walk'; weight = nan", "finite"),
        ("[[layer]]; clip = 'Walk'; mask = ['arm.r']", "did you mean `arm.R`?"),
        ("[[layer]]; clip = 'Walk'; range = [0, 24]", "24 is past the end of `Walk`, at 1 seconds"),
        ("[[layer]]; clip = 'Walk'; range = 'x'", "no range `x`"),
        ("[[layer]]; clip = 'Walk'; sync = 'Walk'", "circle"),
        ("[[layer]]; clip = 'Walk'; [[layer]]; clip = 'Run'; sync = 'Walk'", "share no `morph:`"),
        (
            "[[layer]]; clip = 'Walk'; [[layer]]; clip = 'Run'; priority = 2; replaces = 'Walk'",
            "its own priority",
        ),
        ("[player]; sequence = 1", "no such sequence"),
        ("seat = { dataref = 'a/b' }", "[[object]]"),
        (
            "[[object]]; file = 'yoke.obj'; [[look]]; joint = 'head'; target = { dataref = 'crew/saet' }",
            "`crew/seat`?",
        ),
        (
            "[[ik]]; target = [0, 0, 0]; joints = ['arm.R', 'forearm.L', 'hand.L']",
            "each below the last",
        ),
        ("[publish]; 'a/b' = { angle = 'head' }", "`namespace`"),
        ("namespace = 'a'; [publish]; 'b/c' = { angle = 'head' }", "outside its namespace"),
        ("[wind]; namespace = 'sim'", "belongs to the simulator"),
        (&format!("{CHAIN}; damping = 1.5"), "from 0 to 1"),
        (&format!("{CHAIN}; gravity = [0, -9.8]"), "three numbers"),
        (&format!("{CHAIN}; [[chain]]; root = 'scarf.3'"), "shares joints"),
        (&format!("{CHAIN}; [[collider]]"), "needs a `shape`"),
        (&format!("{CHAIN}; {NOTIFY}; pulse = {{ tags = ['Cloht'] }}"), "did you mean `Cloth`?"),
        (
            &format!("{CHAIN}; {NOTIFY}; gust = {{ tags = ['Cloth'], exact = true }}"),
            "only `Cloth.Scarf`",
        ),
        (&format!("{CHAIN}; {NOTIFY}; state = {{ curve = 'lift' }}"), "no curve `lift`"),
        (&format!("{CHAIN}; {NOTIFY}; state = {{ scales = {{ stiffness = -1 }} }}"), "0 or more"),
    ] {
        let error = written(text).unwrap_err();
        let line = text.split("; ").count() as u32 + u32::from(!text.starts_with("model"));
        assert!(error.path().unwrap().ends_with("rig.toml"), "{error}");
        assert!(error.line() == Some(line) && error.message().contains(says), "{text}: {error}");
    }
}
