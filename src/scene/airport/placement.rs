//! The placements of an airport one by one, each with its own dataref values.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Airport, CopyId, GroundSpot};
use crate::base::spelling;
use crate::base::text::quote;
use crate::dataref::{Slot, Source};
use crate::formats::scenery::LonLat;
use crate::scene::{Member, Scene};
use crate::{Error, Registry};

/// One object at one place in an airport. It serialises as in the JSON of `objanim eval`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// As the scenery names it.
    pub object: &'a str,
    /// The place of that among the scene's [members](Scene::members).
    #[serde(skip)]
    pub member: usize,
    /// Whether its file was found and read. Otherwise a box stands for it.
    pub found: bool,
    /// In degrees east.
    pub longitude: f64,
    /// In degrees north.
    pub latitude: f64,
    /// In degrees clockwise from true north.
    pub heading: f64,
    /// In the scene, in metres.
    pub position: [f64; 3],
    /// The datarefs for which it has values of its own.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, f64>,
}

impl Scene {
    /// An airport's placements as they are now, object by object. Their [draws](Self::draws) come in the same order.
    /// Those of parked aircraft lie before those of plugins' instances, which are the last.
    pub fn placements(&self) -> impl Iterator<Item = Placement<'_>> {
        let members =
            self.members.iter().enumerate().filter(|(_, member)| member.attachment().is_none());
        let copies = members.flat_map(|(number, member)| {
            (0..member.spots().len()).map(move |copy| CopyId { member: number, copy })
        });
        copies.filter_map(|id| self.placement(id))
    }

    pub(crate) fn placement(&self, id: CopyId) -> Option<Placement<'_>> {
        let member = &self.members[id.member];
        let spot = *member.spots().get(id.copy)?;
        let (place, heading) = self.airport()?.plane.locate(spot);
        let round = |degrees: f64| (degrees * 1e9).round() / 1e9;
        let values = member.own_values(id.copy, &self.registry);
        Some(Placement {
            object: member.label()?,
            member: id.member,
            found: !member.is_missing(),
            longitude: round(place.x),
            latitude: round(place.y),
            heading: round(heading) % 360.0,
            position: spot.position.into(),
            values: values.map(|(slot, value)| (self.registry.name(slot), value)).collect(),
        })
    }

    /// Gives a placement its own value for a dataref, from the next update on. A plugin, a timeline or the user outranks it.
    pub(crate) fn give(&mut self, id: CopyId, slot: Slot, value: f64) {
        self.give_as(Source::StandIn, id, slot, value);
    }

    pub(crate) fn give_as(&mut self, source: Source, id: CopyId, slot: Slot, value: f64) {
        self.members[id.member].give(source, id.copy, slot, value);
        if self.focus == Some(id) {
            self.registry.supply(source, slot, value);
        }
    }

    pub(crate) fn move_placement(&mut self, id: CopyId, spot: GroundSpot) {
        self.members[id.member].move_copy(id.copy, spot);
    }

    /// That of the first placement to have a value of its own for a dataref.
    pub(crate) fn first_own_value(&self, slot: Slot) -> Option<f64> {
        let placed = self.members.iter().filter(|member| !member.spots().is_empty());
        let mut values = placed.flat_map(|member| member.own_values(0, &self.registry));
        values.find(|(own, _)| *own == slot).map(|(_, value)| value)
    }

    /// Whether placements have their own values for a dataref, and the one in focus is not among them.
    pub(crate) fn is_out_of_focus(&self, slot: Slot) -> bool {
        self.first_own_value(slot).is_some()
            && self.focus.is_none_or(|id| !self.members[id.member].reads(slot))
    }

    /// The values as one placement reads them.
    pub(crate) fn registry_of(&self, id: CopyId) -> Cow<'_, Registry> {
        let mut registry = Cow::Borrowed(&self.registry);
        for (slot, value) in self.members[id.member].own_values(id.copy, &self.registry) {
            let source = self.registry.source(slot).unwrap_or(Source::StandIn);
            registry.to_mut().supply(source, slot, value);
        }
        registry
    }

    /// One placement as a scene of its own, at the origin.
    pub(crate) fn alone(&self, id: CopyId) -> Self {
        let mut alone = Self::empty(self.members[id.member].path());
        alone.registry = self.registry_of(id).into_owned();
        alone.members.push(Member::new(self.members[id.member].prop(), None, &mut alone.registry));
        alone
    }

    /// The placement of the jetway with this name in `sam.xml`, or else of the object with this name. Of several, it is
    /// the one that is nearest to a longitude and a latitude.
    pub(crate) fn find_placement(
        &self,
        name: &str,
        near: Option<[f64; 2]>,
    ) -> Result<CopyId, Error> {
        let airport: &Airport =
            self.airport().ok_or_else(|| Error::invalid("only an airport has placements"))?;
        let jetways = airport
            .jetways
            .iter()
            .filter_map(|jetway| Some((jetway.name.as_str(), jetway.placement.as_ref()?.0)));
        let mut named =
            Vec::from_iter(jetways.clone().filter(|(own, _)| *own == name).map(|(_, id)| id));
        for (member, object) in
            self.members.iter().enumerate().filter(|(_, member)| member.label() == Some(name))
        {
            named.extend((0..object.spots().len()).map(|copy| CopyId { member, copy }));
        }
        if named.is_empty() && airport.jetways.iter().any(|jetway| jetway.name == name) {
            let cause = format!(
                "the jetway {} has no object at its place, or that cannot be found",
                quote(name)
            );
            return Err(Error::invalid(cause));
        } else if named.is_empty() {
            let names =
                jetways.map(|(name, _)| name).chain(self.members.iter().filter_map(Member::label));
            spelling::find("placement", name, names)?;
        }
        if named.len() > 1 && near.is_none() {
            return Err(Error::invalid(format!(
                "{} is placed {} times; add `near = [LON, LAT]`",
                quote(name),
                named.len()
            )));
        }
        let target = airport.plane.point(near.map(LonLat::from).unwrap_or_default());
        let distance =
            |id: &CopyId| self.members[id.member].spots()[id.copy].point().distance(target);
        let nearest = named.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|id| near.is_none() || distance(id) < 500.0).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not placed within 500 m of `near`, in which the longitude comes first",
                quote(name)
            ))
        })
    }
}
