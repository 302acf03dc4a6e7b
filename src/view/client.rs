//! One page's end of the WebSocket.
//!
//! The page sends a JSON list of orders. The answer is a JSON [`Answer`], and then a binary message
//! of 32-bit words: new geometry if there is a `catalog`, the batches that `moved`, and the corners
//! of the sheets that were `deformed`.

use std::net::TcpStream;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tungstenite::{Message, WebSocket};

use super::Shared;
use super::catalog::{self, Catalog};
use super::inspect::{self, Selection};
use super::session::{Request, Session, Status};
use crate::check::Finding;
use crate::dataref::Source;
use crate::drawing::Shot;
use crate::scene::{Corners, LayerState};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    Give(String, Option<f64>),
    Reset,
    Play(bool),
    Sweep(Option<String>),
    Rewind,
    Accept,
    Select(Option<usize>),
    /// Asks what a dataref drives.
    Trace(String),
    /// Asks for the bounds of some batches, or of all that is seen at a distance.
    Measure(Vec<usize>, f64),
}

#[derive(Default, Serialize)]
struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    catalog: Option<Catalog<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'a [Finding]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    /// A control, its value, and whether the user gave that.
    values: Vec<(usize, f64, bool)>,
    /// For each, 19 numbers: the batch, its visibility, its light level or -1, and its matrix.
    moved: usize,
    deformed: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    traced: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Corners>,
}

/// What the page was last told.
#[derive(Default)]
struct Client {
    generation: Option<u64>,
    checks: Option<u64>,
    status: Option<Status>,
    shot: Option<Shot>,
    values: Vec<Option<(f64, bool)>>,
    selection: Option<Selection>,
    part: Option<Value>,
    layers: Option<Value>,
}

/// Keeps `now`, and returns it if it is news.
fn news<T: PartialEq + Clone>(last: &mut Option<T>, now: T) -> Option<T> {
    (last.as_ref() != Some(&now)).then(|| last.insert(now).clone())
}

pub(super) fn converse(
    mut socket: WebSocket<TcpStream>,
    session: &Shared,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut client = Client::default();
    loop {
        let Message::Text(text) = socket.read()? else { continue };
        let (orders, mut words) = (serde_json::from_str(&text)?, Vec::new());
        let answer =
            serde_json::to_string(&client.answer(orders, &mut session.lock(), &mut words))?;
        socket.write(Message::text(answer))?;
        socket.send(Message::binary(
            words.iter().flat_map(|it: &u32| it.to_le_bytes()).collect::<Vec<_>>(),
        ))?;
    }
}

impl Client {
    fn answer<'a>(
        &mut self,
        orders: Vec<Order>,
        session: &'a mut Session,
        words: &mut Vec<u32>,
    ) -> Answer<'a> {
        let is_new = news(&mut self.generation, session.generation).is_some();
        if is_new {
            self.selection =
                self.selection.take().and_then(|it| Selection::new(it.batch, &session.loaded));
            (self.shot, self.values) = (None, vec![None; session.loaded.controls.len()]);
        }
        let mut answer = Answer::default();
        orders.into_iter().for_each(|order| self.handle(order, session, &mut answer));

        let (session, loaded) = (&*session, &session.loaded);
        let (scene, registry) = (loaded.scene(), loaded.scene().registry());
        answer.catalog = is_new.then(|| Catalog::new(session, words));
        answer.findings = news(&mut self.checks, session.checks).map(|_| &session.findings[..]);
        answer.status = news(&mut self.status, session.status.clone());
        for (index, (&slot, last)) in loaded.controls.keys().zip(&mut self.values).enumerate() {
            let now = (registry.get(slot), registry.source(slot) == Some(Source::Host));
            answer.values.extend(news(last, now).map(|(value, is_given)| (index, value, is_given)));
        }
        answer.part = news(
            &mut self.part,
            serde_json::json!(self.selection.as_mut().and_then(|it| it.describe(loaded))),
        );
        answer.layers = news(&mut self.layers, serde_json::json!(scene.rig().map(LayerState::all)));

        let (shot, last) = (loaded.drawing.shot(scene), self.shot.take());
        for (index, now) in shot
            .batches
            .iter()
            .enumerate()
            .filter(|(index, now)| last.as_ref().is_none_or(|it| it.batches[*index] != **now))
        {
            words.extend([
                index as u32,
                now.visible.into(),
                now.light_level.unwrap_or(-1.0).to_bits(),
            ]);
            words.extend(now.matrix.to_cols_array().map(f32::to_bits));
            answer.moved += 1;
        }
        if last.is_none_or(|it| !it.deforms_as(&shot)) {
            answer.deformed = (0..loaded.drawing.buffers.len())
                .filter(|&it| loaded.drawing.buffers[it].deformer.is_some())
                .collect();
            answer
                .deformed
                .iter()
                .for_each(|&it| catalog::push_vertices(&loaded.drawing.vertices(it, &shot), words));
        }
        self.shot = Some(shot);
        answer
    }

    fn handle(&mut self, order: Order, session: &mut Session, answer: &mut Answer<'_>) {
        let loaded = &session.loaded;
        match order {
            Order::Give(name, value) => {
                session.status.sweep.take_if(|it| *it == name);
                session.give(&name, value);
                // A frame for each, so that a press and its release are both seen.
                session.step();
            }
            Order::Reset => {
                session.reset();
                session.step();
            }
            Order::Play(is_playing) => session.status.is_playing = is_playing,
            Order::Sweep(name) => session.sweep(name),
            Order::Rewind => session.request = Some(Request::Rewind),
            Order::Accept => session.request = Some(Request::Accept),
            Order::Select(batch) => {
                self.selection = batch.and_then(|it| Selection::new(it, loaded))
            }
            Order::Trace(name) => {
                let slot = loaded.scene().registry().find(&name);
                answer.traced =
                    Some(slot.map(|it| inspect::driven_by(it, loaded)).unwrap_or_default());
            }
            Order::Measure(mut batches, distance) => {
                let (drawing, shot) = (&loaded.drawing, loaded.drawing.shot(loaded.scene()));
                batches.retain(|&it| it < drawing.batches.len());
                let batches =
                    if batches.is_empty() { drawing.subject(&shot, distance) } else { batches };
                answer.bounds = drawing.bounds(&batches, &shot).map(Corners::from);
            }
        }
    }
}
