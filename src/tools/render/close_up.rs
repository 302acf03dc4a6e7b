//! Two versions of an object or an aircraft, seen by one camera that is aimed at some of their draws.

use image::RgbaImage;

use super::{Camera, RenderStyle, Renderer, job, viewpoint};
use crate::anim::Bounds;
use crate::drawing::{BatchOrigin, Drawing, LodChoice};
use crate::scene::{Member, Scene};

const SIZE: [u32; 2] = [480, 360];
/// What is shown around the draws on each side, as a part of their size.
const SURROUNDINGS: f32 = 0.2;

/// Each scene comes with lines of its own file: those of an object's draws, or of an aircraft's attachments.
pub(crate) fn close_ups(versions: [(&Scene, &[u32]); 2]) -> Option<[RgbaImage; 2]> {
    let sides = versions.map(|(scene, lines)| {
        let drawing = Drawing::new(scene);
        let lines_of_members = Vec::from_iter(scene.members().iter().map(lines_of_draws));
        let is_wanted = |&batch: &usize| match drawing.batches[batch].origin {
            BatchOrigin::Draw { member, draw } => lines.contains(&lines_of_members[member][draw]),
            _ => false,
        };
        let batches = Vec::from_iter((0..drawing.batches.len()).filter(is_wanted));
        (drawing.shot(scene), drawing, batches)
    });
    let distances = sides.iter().flat_map(|(_, drawing, batches)| {
        batches.iter().map(|&batch| drawing.batches[batch].lod.start)
    });
    let distance = distances.reduce(f64::min)?;
    let boxes = sides.iter().flat_map(|(shot, drawing, batches)| {
        batches.iter().filter_map(|&batch| drawing.bounds(&[[batch, 0]], shot))
    });
    let bounds = boxes.reduce(Bounds::union)?;
    let margin = SURROUNDINGS * bounds.size().max_element();
    let corners = Bounds::around([bounds.min - margin, bounds.max + margin])?.corners();
    let camera = |view, aspect| Camera::framing(view, aspect, corners.into_iter());

    let samples = |view: &[f32; 2]| {
        let seen = sides.iter().map(|(shot, drawing, batches)| {
            let samples = viewpoint::coverage(drawing, shot, distance, camera(*view, 1.0));
            batches.iter().map(|&batch| samples[batch]).sum::<f32>()
        });
        seen.sum::<f32>() as u32
    };
    // Of equal views the last counts, and the usual one is the first.
    let view = viewpoint::VIEWS.into_iter().rev().max_by_key(samples)?;
    let camera = camera(view, SIZE[0] as f32 / SIZE[1] as f32);
    let style = RenderStyle {
        size: SIZE,
        shows_click_spots: false,
        background: job::DAY,
        is_night: false,
        lods: LodChoice::At(distance),
    };
    Some(sides.each_ref().map(|(shot, drawing, _)| {
        Renderer::new(drawing, style, camera, std::slice::from_ref(shot)).picture(shot)
    }))
}

/// For each draw, the line of the scene's own file that it comes from.
fn lines_of_draws(member: &Member) -> Vec<u32> {
    let attached_at = member.attachment().map(|attachment| attachment.position.0);
    member.object().draws().map(|draw| attached_at.unwrap_or(draw.statement().line())).collect()
}
