//! An object that is written as text, and parsed again.

use std::path::Path;

use crate::folder::{Folder, corpus};

fn assert_rewritten(path: &Path) {
    let (object, mut text) = (objanim::Object::open(path).unwrap(), Vec::new());
    object.write(&mut text).unwrap();
    assert!(objanim::Object::parse(text).unwrap() == object, "{}", path.display());
}

#[test]
fn what_is_written_parses_back_equal() {
    use objanim::obj8::{Builder, Directive, Value::Text};
    assert_rewritten("tests/core/every_directive.obj".as_ref());
    assert_rewritten(
        &Folder::new()
            .object("a.obj", "LIGHT_NAMED; ANIM_end; ANIM_hide 1e-9 x")
            .path()
            .join("a.obj"),
    );
    assert!(
        objanim::Object::open("objs/yoke.obj").unwrap()
            != objanim::Object::open("objs/beacon.obj").unwrap()
    );
    for name in ["a b.png", "a#b.png", "a\nTRIS"] {
        assert!(Builder::new().add(Directive::Texture, &[Text(name)]).is_err());
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_real_object_parses_back_equal() {
    corpus().iter().for_each(|path| assert_rewritten(path));
}
