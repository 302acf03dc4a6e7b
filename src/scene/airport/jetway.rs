//! SAM's jetways: which placement each one is, which stand it serves, and how it reaches a door.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::plane::{GroundSpot, bearing, turn};
use super::{Airport, CopyId};
use crate::base::text::rounded;
use crate::formats::sam::JetwayModel;
use crate::scene::Member;

/// How far a placement may be from its entry in `sam.xml`, in metres and in degrees.
const NEAR_ENOUGH: (f64, f64) = (5.0, 10.0);
/// openSAM looks for jetways so many metres around an aircraft.
const FARTHEST_ROTUNDA: f64 = 80.0;

#[derive(Debug, Clone)]
pub(crate) struct Jetway {
    pub(crate) name: String,
    /// In the pack's `sam.xml`. A library's jetway needs no entry there.
    pub(crate) line: Option<u32>,
    /// Of its rotunda.
    pub(crate) spot: GroundSpot,
    /// It has none if it is from a library that is not there.
    pub(crate) model: Option<JetwayModel>,
    /// Where each of its [joints](JetwayModel::JOINTS) rests.
    pub(crate) rest: [f64; 4],
    pub(super) door: usize,
    /// Its placement, and what the names of the datarefs of that start with.
    pub(crate) placement: Option<(CopyId, String)>,
    /// Whether a jetway's object stands where its entry says, or else one that cannot be found.
    pub(crate) has_object: bool,
    /// The place among the stands of the one that it serves.
    pub(crate) stand: Option<usize>,
    pub(crate) docking: Option<Docking>,
}

#[derive(Debug, Clone)]
pub(crate) struct Docking {
    /// The names of the stand and of the aircraft's file.
    pub(crate) stand: String,
    pub(crate) aircraft: String,
    /// Where its joints must be to reach the door.
    pub(crate) needed: [f64; 4],
}

impl Airport {
    pub(super) fn add_jetways(&mut self, members: &[Member]) {
        let own = self
            .sams
            .iter()
            .filter(|(path, _)| path.parent() == self.root.join("sam.xml").parent());
        let mut jetways =
            Vec::from_iter(own.flat_map(|(_, sam)| &sam.jetways).map(|entry| Jetway {
                name: entry.name.clone(),
                line: Some(entry.line),
                model: entry.model,
                rest: entry.rest,
                door: entry.door,
                ..Jetway::at(self.plane.spot(entry.place, entry.heading))
            }));
        let entries = jetways.len();
        let candidates = Vec::from_iter(
            members.iter().filter(|member| member.is_missing() || prefix_of(member).is_some()),
        );
        for jetway in &mut jetways {
            jetway.has_object =
                candidates.iter().flat_map(|member| member.spots()).any(|&spot| jetway.is_at(spot));
        }
        for (number, member) in members.iter().enumerate() {
            let Some(prefix) = prefix_of(member) else { continue };
            let mut models = self.sams.iter().flat_map(|(_, sam)| &sam.models);
            let model = models
                .find(|(id, _)| prefix == format!("{}{id}/", JetwayModel::PREFIX))
                .map(|(_, model)| *model);
            for (copy, &spot) in member.spots().iter().enumerate() {
                let placement = Some((CopyId { member: number, copy }, prefix.into()));
                let distance = |jetway: &Jetway| jetway.spot.point().distance(spot.point());
                let matches = jetways[..entries].iter_mut().filter(|jetway| jetway.is_at(spot));
                match matches.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                    Some(entry) => {
                        (entry.spot, entry.model, entry.placement) =
                            (spot, entry.model.or(model), placement)
                    }
                    None if model.is_some() => {
                        jetways.push(Jetway { model, placement, ..Jetway::at(spot) })
                    }
                    None => {}
                }
            }
        }
        let stands = Vec::from_iter(self.stand_spots());
        for jetway in &mut jetways {
            let distance =
                |&stand: &usize| jetway.cabin(jetway.rest).distance(stands[stand].point());
            let faced = (0..stands.len()).filter(|&stand| jetway.faces(stands[stand]));
            jetway.stand = faced.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        self.jetways = jetways;
    }
}

/// What the names of its jetway's datarefs start with, if it is one.
fn prefix_of(member: &Member) -> Option<&str> {
    let mut prefixes =
        member.object().references().filter_map(|used| used.name.strip_suffix("rotate1"));
    prefixes.find(|prefix| prefix.starts_with(JetwayModel::PREFIX))
}

impl Jetway {
    fn is_at(&self, spot: GroundSpot) -> bool {
        self.spot.point().distance(spot.point()) < NEAR_ENOUGH.0
            && turn(self.spot.heading, spot.heading).abs() < NEAR_ENOUGH.1
    }

    fn at(spot: GroundSpot) -> Self {
        let (name, line, model, placement, stand, docking) = Default::default();
        Self {
            name,
            line,
            spot,
            model,
            rest: [0.0; 4],
            door: 0,
            placement,
            has_object: true,
            stand,
            docking,
        }
    }

    /// Where the pivot of its cabin is.
    pub(crate) fn cabin(&self, [tunnel, _, _, extent]: [f64; 4]) -> DVec2 {
        let length = self.model.map_or(0.0, |model| model.cabin_at) + extent;
        self.spot.beside(DVec2::ZERO, 0.0, tunnel).beside(DVec2::Y * length, 0.0, 0.0).point()
    }

    /// Whether it is near a stand and on its left, and does not point away from it.
    pub(super) fn faces(&self, stand: GroundSpot) -> bool {
        let rotunda = stand.matrix().inverse().transform_point3(self.spot.position);
        let pointing = turn(stand.heading, self.spot.heading + self.rest[0]);
        (-FARTHEST_ROTUNDA..1.0).contains(&rotunda.x)
            && rotunda.z.abs() < FARTHEST_ROTUNDA
            && !(-130.0..20.0).contains(&pointing)
    }

    /// The joints with which its cabin meets the left side of an aircraft squarely, at the sill of a door.
    pub(super) fn joints_for(&self, sill: DVec3, aircraft_heading: f64) -> Option<[f64; 4]> {
        let model = self.model?;
        let cabin = GroundSpot::at(sill.xz(), aircraft_heading + 90.0);
        let tunnel =
            cabin.beside(DVec2::NEG_Y * model.cabin_length, 0.0, 0.0).point() - self.spot.point();
        let cabin_turn = turn(bearing(tunnel), cabin.heading);
        let reach = tunnel.length() + model.cabin_length * cabin_turn.to_radians().cos();
        let rise = (sill.y - self.spot.position.y - model.height) / reach;
        Some([
            turn(self.spot.heading, bearing(tunnel)),
            cabin_turn,
            rise.clamp(-1.0, 1.0).asin().to_degrees(),
            tunnel.length() - model.cabin_at,
        ])
    }

    /// The nearest to these that its limits allow.
    pub(crate) fn limited(&self, joints: [f64; 4]) -> [f64; 4] {
        let Some(JetwayModel { limits, .. }) = self.model else { return joints };
        std::array::from_fn(|joint| joints[joint].max(limits[joint][0]).min(limits[joint][1]))
    }

    pub(crate) fn shortfalls_at_door(&self) -> Vec<String> {
        self.docking.as_ref().map_or(Vec::new(), |docking| self.shortfalls(docking.needed))
    }

    /// In words, each limit that keeps it from having these joints.
    pub(super) fn shortfalls(&self, needed: [f64; 4]) -> Vec<String> {
        let mut shortfalls = Vec::new();
        for ((name, needed), limit) in
            JetwayModel::JOINTS.into_iter().zip(needed).zip(self.limited(needed))
        {
            if (needed - limit).abs() > 0.05 {
                let end = if needed < limit { "min" } else { "max" };
                let [needed, limit] = [needed, limit].map(|number| rounded(number, 1));
                shortfalls.push(format!("`{end}{name}` is {limit}, and would have to be {needed}"));
            }
        }
        shortfalls
    }
}
