use super::*;

rule! {
    /// A dataref's index is malformed, past the end of its array, or on a scalar.
    ///
    /// It reads 0. Indices count from 0. An instrument may have an index on a scalar, since Plane Maker
    /// leaves those behind.
    "bad-dataref-index", Error,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[10]
        TRIS 0 3
        ANIM_end",
    good: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 sim/flightmodel2/gear/deploy_ratio[9]
        TRIS 0 3
        ANIM_end",
    Object(check), Aircraft(check_aircraft),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if matches!(used.standing, Standing::Malformed) {
            findings
                .add(&used.at, format!("{} has a malformed index", used.quoted()))
                .help("write one whole number in brackets, at the end and without blanks");
        }
        let Some((CatalogueEntry { ty: Some(ty), .. }, Some(index @ 1..))) = used.entry() else {
            continue;
        };
        if *ty != Type::Bytes && index >= ty.numbers() {
            findings.add(&used.at, message(used.at.name, *ty, index)).help(range(*ty));
        }
    }
}

fn check_aircraft(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for used in cx.first_uses() {
        if let Standing::Stock(entry, Some(index)) | Standing::Declared(entry, Some(index)) =
            used.standing
            && let Some(ty) = &entry.ty
            && ty.is_array()
            && *ty != Type::Bytes
            && index >= ty.numbers()
        {
            findings.add(used.position, message(used.name, *ty, index)).help(range(*ty));
        }
    }
}

fn message(name: &str, ty: Type, index: u32) -> String {
    format!("{} is `{ty}`, and has no element {index}", quote(split_index(name).0))
}

fn range(ty: Type) -> String {
    match ty.is_array() {
        true => format!("its indices run from 0 to {}", ty.numbers().saturating_sub(1)),
        false => "it is not an array, so drop the index".into(),
    }
}
