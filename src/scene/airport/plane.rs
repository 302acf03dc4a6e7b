//! The flat ground of an airport: a plane that touches the Earth at the origin, with +X east and -Z north.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::formats::scenery::LonLat;

/// Of the ellipsoid WGS 84: its radius at the equator in metres, and the square of its eccentricity.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

#[derive(Debug, Clone, Copy)]
pub(crate) struct TangentPlane {
    pub(crate) origin: LonLat,
    /// The origin from the Earth's centre, and the direction of north there.
    centre: DVec3,
    north: DVec3,
}

/// Where something stands.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct GroundSpot {
    pub(crate) position: DVec3,
    /// In degrees clockwise from -Z.
    pub(crate) heading: f64,
}

impl TangentPlane {
    pub(crate) fn new(origin: LonLat) -> Self {
        let (sin, cos) = origin.y.to_radians().sin_cos();
        Self { origin, centre: in_space(origin.with_x(0.0)), north: DVec3::new(-sin, 0.0, cos) }
    }

    fn offset(&self, place: LonLat) -> DVec3 {
        in_space(place.with_x(place.x - self.origin.x)) - self.centre
    }

    /// From the origin in a straight line, in metres.
    pub(crate) fn distance(&self, place: LonLat) -> f64 {
        self.offset(place).length()
    }

    /// Its X and its Z.
    pub(crate) fn point(&self, place: LonLat) -> DVec2 {
        let offset = self.offset(place);
        DVec2::new(offset.y, -offset.dot(self.north))
    }

    /// Meridians meet at the poles, so away from the origin north is not quite -Z.
    fn convergence(&self, place: LonLat) -> f64 {
        turn(self.origin.x, place.x) * self.origin.y.midpoint(place.y).to_radians().sin()
    }

    /// `heading` is from true north.
    pub(crate) fn spot(&self, place: LonLat, heading: f64) -> GroundSpot {
        GroundSpot::at(self.point(place), heading - self.convergence(place))
    }

    /// The way back from [`spot`](Self::spot). Each round takes the error down to a fiftieth or less.
    pub(crate) fn locate(&self, spot: GroundSpot) -> (LonLat, f64) {
        let mut place = self.origin;
        for _ in 0..8 {
            let metres_a_degree =
                DVec2::new(place.y.to_radians().cos(), -1.0) * RADIUS.to_radians();
            place += (spot.point() - self.point(place)) / metres_a_degree;
        }
        (
            place.with_x(turn(0.0, place.x)),
            (spot.heading + self.convergence(place)).rem_euclid(360.0),
        )
    }
}

/// From the Earth's centre: X towards longitude 0, and Z towards the north pole.
fn in_space(place: LonLat) -> DVec3 {
    let (sin, cos) = place.y.to_radians().sin_cos();
    let radius = RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt();
    (DVec2::from_angle(place.x.to_radians()) * cos).extend((1.0 - ECCENTRICITY_SQUARED) * sin)
        * radius
}

/// The shorter way from one angle to another, in degrees.
pub(crate) fn turn(from: f64, to: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

/// The heading of a direction in X and Z.
pub(crate) fn bearing(direction: DVec2) -> f64 {
    direction.x.atan2(-direction.y).to_degrees()
}

impl GroundSpot {
    pub(crate) fn at(point: DVec2, heading: f64) -> Self {
        Self { position: DVec3::new(point.x, 0.0, point.y), heading }
    }

    pub(crate) fn point(self) -> DVec2 {
        self.position.xz()
    }

    pub(crate) fn matrix(self) -> DAffine3 {
        let rotation = DQuat::from_rotation_y(-self.heading.to_radians());
        DAffine3::from_rotation_translation(rotation, self.position)
    }

    /// So many metres to its right and ahead of it, and turned by so many degrees.
    pub(crate) fn beside(self, offset: DVec2, height: f64, turn: f64) -> Self {
        let position = self.matrix().transform_point3(DVec3::new(offset.x, height, -offset.y));
        Self { position, heading: self.heading + turn }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lengths of a degree at 45° are 78,847 m and 111,132 m.
    #[test]
    fn a_thousandth_of_a_degree_has_its_length_on_the_ellipsoid() {
        let plane = TangentPlane::new(LonLat::new(-73.5, 45.0));
        assert!(plane.point(LonLat::new(-73.499, 45.0)).abs_diff_eq(DVec2::new(78.847, 0.0), 1e-3));
        assert!(
            plane.point(LonLat::new(-73.5, 45.001)).abs_diff_eq(DVec2::new(0.0, -111.132), 1e-3)
        );
    }

    #[test]
    fn a_heading_of_0_points_along_the_meridian_and_a_spot_leads_back_to_its_place() {
        for (origin, place) in [([-150.0, 61.0], [-149.2, 61.4]), ([179.9, -17.0], [-179.8, -16.5])]
        {
            let plane = TangentPlane::new(origin.into());
            let place = LonLat::from(place);
            let north = plane.point(place + LonLat::Y * 1e-5) - plane.point(place);
            assert!((plane.spot(place, 0.0).heading - bearing(north)).abs() < 0.01);
            let (found, heading) = plane.locate(plane.spot(place, 30.0));
            assert!(found.abs_diff_eq(place, 1e-9) && (heading - 30.0).abs() < 1e-9);
        }
    }
}
