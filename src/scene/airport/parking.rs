//! Parks aircraft and a character at an airport's stands, and gives each door a jetway.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec3, Vec3Swizzles};
use indexmap::IndexMap;

use super::jetway::Docking;
use super::{Airport, Copies, GroundSpot};
use crate::Error;
use crate::base::file;
use crate::obj8::Settings;
use crate::project::Parking;
use crate::rig::Rig;
use crate::scene::{Member, Scene};

/// Plane Maker has two boarding doors.
const DOORS: usize = 2;

impl Scene {
    /// Takes the characters out of `parkings`, and places the last. It must come before any other member.
    pub(super) fn place_character(
        &mut self,
        airport: &Airport,
        parkings: &mut Vec<Parking>,
        settings: &Settings,
    ) -> Result<(), Error> {
        let characters = parkings.extract_if(.., |parking| Self::is_character(&parking.aircraft));
        let Some(Parking { stand, aircraft: path }) = characters.last() else { return Ok(()) };
        let no_stand = || {
            Error::usage("name the character's stand, as in `Gate 1=marshaller.toml`")
                .in_file(&path)
        };
        let stand = airport.stand_named(&stand.ok_or_else(no_stand)?).map_err(Error::into_usage)?;
        let mut rig = Rig::open(&path, settings, &mut self.registry)?;
        rig.set_site(
            airport.stand_spots().nth(stand).unwrap_or_default().matrix().as_affine3a().into(),
        );
        self.add_rig(rig);
        Ok(())
    }

    /// Of two aircraft for one stand, the later is parked.
    pub(super) fn park(
        &mut self,
        airport: &mut Airport,
        parkings: &[Parking],
        settings: &Settings,
    ) -> Result<(), Error> {
        let mut by_stand = BTreeMap::new();
        for Parking { stand, aircraft } in parkings {
            if !file::has_extension(aircraft, "acf") {
                return Err(Error::usage("only an aircraft's .acf or a character can be parked")
                    .in_file(aircraft));
            }
            let stands = match stand {
                Some(name) => vec![airport.stand_named(name).map_err(Error::into_usage)?],
                None => airport.jetways.iter().filter_map(|jetway| jetway.stand).collect(),
            };
            if stands.is_empty() {
                return Err(Error::usage(
                    "no stand has a SAM jetway, so name one, as in `Gate 1=Plane.acf`",
                )
                .in_file(&self.path));
            }
            by_stand.extend(stands.into_iter().map(|stand| (stand, aircraft.as_path())));
        }
        let mut by_aircraft = IndexMap::<_, Vec<_>>::new();
        for (stand, aircraft) in by_stand {
            by_aircraft.entry(aircraft).or_default().push(stand);
        }
        for (path, stands) in by_aircraft {
            self.add_parked(airport, Self::open(path, settings)?, &stands);
        }
        Ok(())
    }

    fn add_parked(&mut self, airport: &mut Airport, aircraft: Self, stands: &[usize]) {
        let spots = Vec::from_iter(airport.stand_spots());
        let stance = aircraft.specification.stance();
        for member in aircraft.members.iter().filter(|member| !member.is_never_drawn) {
            let mut prop = member.prop();
            prop.placement = stance.as_affine3a() * prop.placement;
            let copies = Copies {
                spots: stands.iter().map(|&stand| spots[stand]).collect(),
                ..Copies::default()
            };
            self.members.push(Member::placed(
                prop,
                member.attachment().cloned(),
                copies,
                &mut self.registry,
            ));
        }
        for &stand in stands {
            for door in 0..DOORS {
                let Some(sill) = aircraft.specification.door(door) else { continue };
                let sill = (spots[stand].matrix() * stance).transform_point3(sill);
                airport.dock((stand, spots[stand]), (door, sill), &aircraft.path);
            }
        }
        if airport.users_aircraft.is_none() {
            airport.users_aircraft = Some((aircraft.path.clone(), spots[stands[0]]));
            self.specification = aircraft.specification.clone();
        }
        if aircraft.specification.door(0).is_none() && !airport.jetways.is_empty() {
            let cause = "Plane Maker has no boarding door for it, so no jetway docks";
            airport.add_problem(
                crate::Severity::Warning,
                Error::invalid(cause).in_file(&aircraft.path),
            );
            airport.doorless.push(aircraft.path.clone());
        }
        airport.taken_stands.extend(stands);
        airport.problems.extend(aircraft.problems);
        airport.paths.push(aircraft.path);
    }
}

impl Airport {
    /// The stand's own jetway serves the first door, and comes as near as it can. Any other must be able to reach.
    fn dock(
        &mut self,
        (stand, spot): (usize, GroundSpot),
        (door, sill): (usize, DVec3),
        aircraft: &Path,
    ) {
        let mut best: Option<(_, _, _)> = None;
        for (number, jetway) in self.jetways.iter().enumerate() {
            let is_free = jetway.has_object
                && jetway.door == door
                && jetway.docking.is_none()
                && jetway.faces(spot);
            let Some(needed) = jetway.joints_for(sill, spot.heading).filter(|_| is_free) else {
                continue;
            };
            let is_own = jetway.stand == Some(stand);
            let falls_short = !jetway.shortfalls(needed).is_empty();
            let rank = (!is_own, falls_short, jetway.cabin(jetway.rest).distance(sill.xz()));
            if (!falls_short || is_own && door == 0) && best.is_none_or(|(best, ..)| rank < best) {
                best = Some((rank, number, needed));
            }
        }
        if let Some((_, number, needed)) = best {
            let stand =
                self.stands().nth(stand).map(|stand| stand.name.clone()).unwrap_or_default();
            let aircraft = aircraft.file_name().unwrap_or_default().display().to_string();
            self.jetways[number].docking = Some(Docking { stand, aircraft, needed });
        }
    }
}
