use objanim::dataref::Access::{ReadOnly, Writable};
use objanim::dataref::{PublishError, Publisher, Source, Type};
use objanim::{Animator, Registry};

use crate::fixture::object;

fn with_acme() -> (Registry, Publisher) {
    let mut registry = Registry::new();
    let acme = registry.claim("Acme", "acme").unwrap();
    (registry, acme)
}

fn read(registry: &mut Registry, name: &str) -> f64 {
    let slot = registry.slot(name);
    registry.get(slot)
}

#[test]
fn an_object_follows_a_plugin_that_arrives_leaves_and_returns() {
    let (mut registry, acme) = with_acme();
    let object = object("ANIM_trans 0 0 0 1 0 0 0 1 acme/doors[1]; TRIS 0 3");
    let mut pose = Animator::new(&object, &mut registry).pose(&registry);
    let mut x = |registry: &Registry| {
        pose.update(registry);
        pose.draw(0).unwrap().matrix.w_axis.x
    };
    let first = registry.publish(acme, "acme/doors", Type::FloatArray(2), ReadOnly).unwrap();
    registry.store_array(first, 1, &[3.0, 4.0]);
    assert_eq!(x(&registry), 3.0);
    registry.withdraw(acme);
    assert_eq!(x(&registry), 0.0);
    let second = registry.publish(acme, "acme/doors", Type::IntArray(4), ReadOnly).unwrap();
    registry.store_array(second, 1, &[5.0]);
    registry.store_array(first, 1, &[9.0]);
    assert_eq!(x(&registry), 5.0);
}

#[test]
fn a_plugin_publishes_only_under_its_own_prefix() {
    let (mut registry, acme) = with_acme();
    for name in ["other/a", "acmex/a", "acme", "acme/", "sim/a"] {
        let error = registry.publish(acme, name, Type::Int, ReadOnly).unwrap_err();
        assert!(matches!(error, PublishError::OutsideNamespace { .. }), "{name}");
    }
    for name in ["acme/a b", "acme/a#b", "acme/a[x]"] {
        let error = registry.publish(acme, name, Type::Int, ReadOnly).unwrap_err();
        assert!(matches!(error, PublishError::Malformed { .. }), "{name}");
    }
}

#[test]
fn sim_is_reserved_but_sim_custom_only_warns() {
    let (mut registry, acme) = with_acme();
    for namespace in ["sim", "sim/", "sim/cockpit2", "sim/customs"] {
        assert!(matches!(registry.claim("A", namespace), Err(PublishError::Reserved { .. })));
    }
    assert!(registry.claim("A", "sim/custom").unwrap().warning().is_some());
    assert_eq!(acme.warning(), None);
}

#[test]
fn a_clash_names_both_owners() {
    let (mut registry, acme) = with_acme();
    let rival = registry.claim("Rival", "acme").unwrap();
    registry.publish(acme, "acme/a", Type::Int, ReadOnly).unwrap();
    registry.publish_command(acme, "acme/a").unwrap();
    let expected = "Rival cannot publish `acme/a`, which Acme publishes already";
    assert_eq!(
        registry.publish(rival, "acme/a", Type::Float, ReadOnly).unwrap_err().to_string(),
        expected
    );
    assert_eq!(registry.publish_command(rival, "acme/a").unwrap_err().to_string(), expected);
}

#[test]
fn owners_values_are_rounded_to_their_type_and_the_hosts_are_not() {
    let (mut registry, acme) = with_acme();
    for (name, ty, expected) in [
        ("acme/i", Type::Int, -1.0),
        ("acme/f", Type::Float, f64::from(-1.7f32)),
        ("acme/d", Type::DoubleArray(1), -1.7),
        ("acme/b", Type::Bytes, 0.0),
    ] {
        let dataref = registry.publish(acme, name, ty, ReadOnly).unwrap();
        registry.store(dataref, -1.7);
        registry.store_bytes(dataref, b"text");
        assert_eq!(read(&mut registry, name), expected);
        let slot = registry.slot(name);
        registry.set(slot, 0.1);
        assert_eq!(registry.get(slot), 0.1);
    }
    assert_eq!((registry.bytes("acme/b"), registry.bytes("acme/i")), (Some(&b"text"[..]), None));
}

#[test]
fn the_whole_token_is_tried_before_an_index() {
    let (mut registry, acme) = with_acme();
    let scalar = registry.publish(acme, "acme/a[1]", Type::Int, ReadOnly).unwrap();
    let array = registry.publish(acme, "acme/a", Type::IntArray(2), ReadOnly).unwrap();
    registry.store(scalar, 7.0);
    registry.store_array(array, 0, &[1.0, 2.0, 3.0]);
    let names = ["acme/a", "acme/a[0]", "acme/a[1]", "acme/a[2]", "acme/A"];
    assert_eq!(names.map(|name| read(&mut registry, name)), [1.0, 1.0, 7.0, 0.0, 0.0]);
    registry.unpublish(scalar);
    assert_eq!(read(&mut registry, "acme/a[1]"), 2.0);
}

#[test]
fn only_writable_datarefs_can_be_written() {
    let (mut registry, acme) = with_acme();
    registry.publish(acme, "acme/r", Type::Int, ReadOnly).unwrap();
    registry.publish(acme, "acme/w", Type::Int, Writable).unwrap();
    let [r, w, none] = ["acme/r", "acme/w", "acme/none"].map(|name| registry.slot(name));
    assert!(matches!(registry.write(r, 1.0), Err(PublishError::ReadOnly { .. })));
    assert!(matches!(registry.write(none, 1.0), Err(PublishError::Unpublished { .. })));
    assert_eq!((registry.write(w, 2.5), registry.get(w), registry.get(r)), (Ok(()), 2.0, 0.0));
}

#[test]
fn a_higher_source_wins_until_it_lets_go() {
    let mut registry = Registry::new();
    let slot = registry.slot("a/b");
    let sources = [Source::Host, Source::Link, Source::Timeline, Source::Plugin, Source::StandIn];
    for (value, source) in (1..).zip(sources) {
        registry.supply(source, slot, f64::from(value));
    }
    for (value, source) in (1..).zip(sources) {
        assert_eq!(registry.get(slot), f64::from(value));
        registry.release(source, slot);
    }
    assert_eq!((registry.get(slot), registry.is_supplied(slot)), (0.0, false));
}

#[test]
fn a_command_is_apart_from_a_dataref_of_its_name_and_none_cannot_be_set() {
    let mut registry = Registry::new();
    for slot in [registry.command("a/b"), registry.slot("none")] {
        registry.set(slot, 1.0);
    }
    assert_eq!(["CMND=a/b", "a/b", "none"].map(|name| read(&mut registry, name)), [1.0, 0.0, 0.0]);
}

#[test]
fn two_spellings_of_one_element_clash() {
    let mut registry = Registry::new();
    let [first, second] = ["one", "two"].map(|owner| registry.claim(owner, "acme").unwrap());
    let padded = registry.publish(first, "acme/a[01]", Type::Float, ReadOnly).unwrap();
    registry.store(padded, 2.0);
    let slot = registry.slot("acme/a[1]");
    assert_eq!(registry.get(slot), 2.0);
    let clash = registry.publish(second, "acme/a", Type::FloatArray(2), ReadOnly);
    assert_eq!(objanim::Error::from(clash.unwrap_err()).kind(), objanim::ErrorKind::Clash);
}

#[test]
fn a_bulk_write_outranks_owners_and_ignores_what_it_cannot_set() {
    let (mut registry, acme) = with_acme();
    let owned = registry.publish(acme, "acme/a", Type::Float, ReadOnly).unwrap();
    let slots = ["acme/a", "none", "acme/nan", "acme/surplus"].map(|name| registry.slot(name));
    let stranger = registry.clone().slot("acme/stranger");
    registry.set_each(&slots, &[1.5, 2.0, f64::NAN]);
    registry.set_each(&[stranger], &[4.0]);
    registry.store_array(owned, 0, &[9.0]);
    assert_eq!(slots.map(|slot| registry.get(slot)), [1.5, 0.0, 0.0, 0.0]);
    assert_eq!(slots.map(|slot| registry.is_supplied(slot)), [true, false, true, false]);
    assert_eq!(registry.get(stranger), 0.0);
}
