use super::*;

rule! {
    /// A SASL script takes a number of the simulator's for a string, or a string for a number.
    ///
    /// What it reads is then not the dataref's value.
    "wrong-property-type", Warning, needs: Datarefs,
    bad: "
        TRIS 0 3
        --- plugins/sasl/data/modules/main.lua
        beacon = globalPropertys(\"sim/cockpit2/switches/beacon_on\")",
    good: "
        --- plugins/sasl/data/modules/main.lua
        beacon = globalPropertyi(\"sim/cockpit2/switches/beacon_on\")",
    Script(check),
}

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for call in cx.script.calls() {
        if let Some(suffix @ ("s" | "i" | "f" | "d")) =
            call.call().and_then(|(name, _)| name.strip_prefix("globalProperty"))
            && let Some(name) = call.argument(0).and_then(Expression::string)
            && let Some((&CatalogueEntry { ty: Some(ty), .. }, None)) =
                cx.names.stock(false).and_then(|stock| stock.resolve(name))
            && (suffix == "s") != (ty == Type::Bytes)
        {
            let taken = if suffix == "s" { "a string" } else { "a number" };
            findings.add(
                cx.place(call),
                format!("{} has the type {ty}, but is taken for {taken}", quote(name)),
            );
        }
    }
}
