//! A picture of the panel texture itself.

use std::path::Path;

use glam::Vec2;

use super::options::Options;
use crate::Error;
use crate::drawing::{ImageWriter, Rasteriser, Shot};
use crate::project::gate::{Gate, OutputKind};
use crate::scene::Scene;
use crate::scene::panel::Area;

impl Options {
    /// Returns what is wrong with the picture.
    pub(super) fn draw_panel(
        &self,
        scene: &Scene,
        shots: &[Shot],
        path: &Path,
        progress: &dyn Fn(),
    ) -> Result<Vec<Error>, Error> {
        if scene.aircraft().is_none() {
            return Err(Error::usage("only an aircraft has a panel; name its .acf"));
        }
        let size = shots[0].panel.size;
        let mut rasteriser = Rasteriser::default();
        let gate = Gate::new(self.force).reading(scene.panel().paths().iter().map(|path| &**path));
        gate.admit(path, OutputKind::Picture)?;
        let pictures = shots.iter().map(|shot| {
            progress();
            rasteriser.image(
                &shot.panel,
                Area { corner: Vec2::ZERO, size: size.as_vec2() },
                self.is_night,
            )
        });
        let writer = ImageWriter { size: size.into(), frames: shots.len(), fps: self.fps() };
        gate.write(path, OutputKind::Picture, writer.encode(pictures, path)?)?;

        Ok(rasteriser.problems)
    }
}
