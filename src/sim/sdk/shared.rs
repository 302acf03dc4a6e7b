//! Shared data: a dataref that the simulator holds for several plugins, which all hear of each write.

use std::sync::Arc;

use super::datarefs::{DataKind, USUAL_LENGTH, record};
use super::{Invocation, SdkCall, SdkCallback, SdkValue, invoke, poll, require_room};
use crate::dataref::Access;
use crate::sim::{NameUsage, World};

/// Returns whether it worked. The first to share a dataref gives it its type.
pub(super) fn share(
    call: &SdkCall<'_>,
    world: &mut World,
    name: &str,
    types: i32,
    sharer: SdkCallback,
) -> Result<bool, String> {
    let place = record(world, name)?;
    let Some(ty) = DataKind::best_of(types).map(|kind| kind.to_type(USUAL_LENGTH)) else {
        return Ok(false);
    };
    if call.signature.name == "XPLMUnshareData" {
        let sharers = world.sdk.datarefs.records[place].sharers.as_mut();
        return Ok(sharers
            .is_some_and(|sharers| sharers.extract_if(.., |known| *known == sharer).count() > 0));
    }
    if world.sdk.datarefs.records[place].sharers.is_none() {
        let publisher = world.sdk.plugins[call.plugin].publisher;
        let Ok(dataref) = world.scene.registry.publish(publisher, name, ty, Access::Writable)
        else {
            return Ok(false);
        };
        call.trace(world, name, NameUsage::Create, None);
        let name = Arc::from(name);
        world.bus.add_listener(dataref, Arc::new(move |world| tell_sharers(world, place, &name)));
    } else if world.describe(name).is_none_or(|description| description.ty != ty) {
        return Ok(false);
    }
    let sharers = world.sdk.datarefs.records[place].sharers.get_or_insert_default();
    require_room(sharers.len(), "sharers of a dataref")?;
    sharers.push(sharer);
    Ok(true)
}

fn tell_sharers(world: &mut World, place: usize, name: &Arc<str>) {
    let sharers = world.sdk.datarefs.records[place].sharers.clone().unwrap_or_default();
    for SdkCallback { plugin, function, refcon } in sharers {
        if function != 0 {
            let call = Invocation::new(function, "XPLMDataChanged_f", vec![SdkValue::Word(refcon)]);
            invoke(world, plugin, call.about(name));
        }
    }
    poll(world);
}
