//! Coordinates, the flat terrain, objects and their instances.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use indexmap::IndexMap;

use super::{Invocation, SdkAnswer, SdkCall, SdkCallback, SdkValue, invoke, require_room};
use crate::Object;
use crate::base::text::quote;
use crate::dataref::Slot;
use crate::formats::scenery::LonLat;
use crate::project::load_object;
use crate::scene::airport::{GroundSpot, TangentPlane};
use crate::sim::{Cause, Value, World};

#[derive(Clone, Default)]
pub(super) struct SdkScenery {
    objects: IndexMap<PathBuf, Arc<Object>>,
    /// They are numbered as in the scene.
    instances: Vec<SdkInstance>,
}

#[derive(Clone)]
struct SdkInstance {
    object: usize,
    /// Those that it is given values for. It has none once it is destroyed.
    slots: Option<Arc<[Slot]>>,
}

impl SdkScenery {
    fn slots_of(&self, instance: &SdkValue) -> Option<Arc<[Slot]>> {
        self.instances.get(instance.place())?.slots.clone()
    }

    pub(super) fn values_of(&self, instance: &SdkValue) -> usize {
        self.slots_of(instance).map_or(0, |slots| slots.len())
    }
}

/// Outside an airport, its origin is at the longitude and the latitude 0.
fn plane(world: &World) -> TangentPlane {
    world.scene.airport().map_or(TangentPlane::new(LonLat::ZERO), |airport| airport.plane)
}

/// The scene's origin in the SDK's coordinates, whose Y counts from the sea.
pub(super) fn origin(world: &World) -> DVec3 {
    let apt = world.scene.airport().and_then(|airport| airport.apt.first());
    DVec3::Y * apt.map_or(0.0, |apt| apt.elevation)
}

/// Tells plugins where the user's aircraft and its door are, unless the user has said otherwise.
pub(in crate::sim) fn place_aircraft(world: &mut World, given: &[(String, Value)]) {
    let specification = Arc::clone(&world.scene.specification);
    let centre = specification.centre_of_gravity();
    let door = specification.door(0).map_or(DVec3::ZERO, |door| door - centre);
    let mut values = Vec::from([
        ("aircraft/view/acf_ICAO", specification.text("acf/_ICAO").unwrap_or_default().into()),
        (
            "aircraft/view/acf_descrip",
            specification.text("acf/_descrip").unwrap_or_default().into(),
        ),
    ]);
    let mut numbers = Vec::from_iter(
        ["aircraft/view/acf_door_x", "aircraft/view/acf_door_y", "aircraft/view/acf_door_z"]
            .into_iter()
            .zip(door.to_array()),
    );
    if let Some((_, stand)) =
        world.scene.airport().and_then(|airport| airport.users_aircraft.as_ref())
    {
        let position =
            (stand.matrix() * specification.stance()).transform_point3(centre) + origin(world);
        let (place, _) = plane(world).locate(GroundSpot { position, ..*stand });
        numbers.extend([
            ("flightmodel/position/local_x", position.x),
            ("flightmodel/position/local_y", position.y),
            ("flightmodel/position/local_z", position.z),
            ("flightmodel/position/psi", stand.heading.rem_euclid(360.0)),
            ("flightmodel/position/longitude", place.x),
            ("flightmodel/position/latitude", place.y),
        ]);
    }
    values.extend(numbers.into_iter().map(|(name, number)| (name, Value::Number(number))));
    for (name, value) in values {
        let name = format!("sim/{name}");
        if given.iter().all(|(known, _)| *known != name) {
            world.simulate(&name, &value);
        }
    }
}

pub(super) fn answer(call: &SdkCall<'_>, world: &mut World) -> SdkAnswer {
    let plane = plane(world);
    let origin = origin(world);
    let three = |numbers: [f64; 3]| Ok(numbers.map(SdkValue::Number).into());
    match (call.signature.name, &call.arguments[..]) {
        ("XPLMWorldToLocal", [latitude, longitude, altitude, ..]) => {
            let point = plane.point(LonLat::new(longitude.number(), latitude.number()));
            return three([point.x, altitude.number(), point.y]);
        }
        ("XPLMLocalToWorld", [x, y, z, ..]) => {
            let (place, _) = plane.locate(GroundSpot::at(DVec2::new(x.number(), z.number()), 0.0));
            return three([place.y, place.x, y.number()]);
        }
        ("XPLMProbeTerrainXYZ", [_, x, _, z, _]) => {
            let fields = [0.0, x.number(), origin.y, z.number(), 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            return Ok(vec![0.0.into(), fields.into_iter().collect()]);
        }
        ("XPLMDegMagneticToDegTrue" | "XPLMDegTrueToDegMagnetic", _) => {
            return Ok(call.arguments.clone());
        }
        ("XPLMLoadObject", [path]) => return Ok(vec![load(call, world, path.text())]),
        ("XPLMLoadObjectAsync", [path, function, refcon]) => {
            let object = load(call, world, path.text());
            call_back(
                world,
                call.callback(function, refcon),
                "XPLMObjectLoaded_f",
                (path.text(), object),
            );
        }
        ("XPLMLookupObjects", [name, _, _, function, refcon]) => {
            if let Some(path) = world.sdk.plugins[call.plugin].guest.look_up(world, name.text()) {
                call_back(
                    world,
                    call.callback(function, refcon),
                    "XPLMLibraryEnumerator_f",
                    (name.text(), SdkValue::Text(path)),
                );
                return Ok(vec![1.0.into()]);
            }
        }
        ("XPLMCreateInstance", [object, names]) => {
            require_room(world.sdk.scenery.instances.len(), "instances")?;
            return Ok(vec![SdkValue::handle(create_instance(
                world,
                object.place(),
                names.list(),
            ))]);
        }
        ("XPLMDestroyInstance", [instance]) => {
            if let Some(destroyed) = world.sdk.scenery.instances.get_mut(instance.place()) {
                destroyed.slots = None;
                world.scene.hide_instance(instance.place());
            }
        }
        (_, [instance, position, values]) => {
            if let (Some(slots), &[_, x, y, z, pitch, heading, roll]) =
                (world.sdk.scenery.slots_of(instance), &position.numbers()[..])
            {
                let values = slots.iter().copied().zip(values.numbers());
                world.scene.pose_instance(
                    instance.place(),
                    GroundSpot { position: DVec3::new(x, y, z) - origin, heading },
                    [pitch, roll],
                    values,
                );
            }
        }
        _ => {}
    }
    Ok(Vec::new())
}

fn call_back(
    world: &mut World,
    callback: SdkCallback,
    signature: &str,
    (name, value): (&str, SdkValue),
) {
    if callback.function != 0 {
        let call = Invocation::new(
            callback.function,
            signature,
            vec![value, SdkValue::Word(callback.refcon)],
        );
        invoke(world, callback.plugin, call.about(&name.into()));
    }
}

fn load(call: &SdkCall<'_>, world: &mut World, written: &str) -> SdkValue {
    let Some(path) = world.sdk.plugins[call.plugin].guest.locate(world, written) else {
        call.note(
            world,
            Cause::MissingResource,
            format!("cannot find the object {}", quote(written)),
        );
        return SdkValue::NULL;
    };
    if !world.sdk.scenery.objects.contains_key(&path) {
        match load_object(&path, &Default::default()) {
            Ok(object) => _ = world.sdk.scenery.objects.insert(path.clone(), object.into()),
            Err(error) => world.log.report(Cause::Script, error),
        }
    }
    SdkValue::handle(world.sdk.scenery.objects.get_index_of(&path))
}

/// It takes the place of a destroyed one of the same object, if there is one.
fn create_instance(world: &mut World, object: usize, names: &[SdkValue]) -> Option<usize> {
    let SdkScenery { objects, instances } = &mut world.sdk.scenery;
    let (path, loaded) = objects.get_index(object)?;
    let free =
        instances.iter().position(|instance| instance.object == object && instance.slots.is_none());
    let number = free.unwrap_or_else(|| {
        world.scene.add_instance(path, Arc::clone(loaded));
        instances.push(SdkInstance { object, slots: None });
        instances.len() - 1
    });
    let slots = names.iter().map(|name| world.scene.registry.find(name.text()).unwrap_or_default());
    instances[number].slots = Some(slots.collect());
    Some(number)
}
