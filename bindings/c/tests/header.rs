//! The header is what the source gives.

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
    let mut header = Vec::new();
    bindings.unwrap().write(&mut header);
    if std::env::var_os("OBJANIM_WRITE_HEADER").is_some() {
        std::fs::write("include/objanim.h", &header).unwrap();
    }
    let stored = std::fs::read_to_string("include/objanim.h").unwrap();
    assert!(stored.lines().eq(str::from_utf8(&header).unwrap().lines()), "generate it again");
}
