//! One page's end of the WebSocket.
//!
//! The page sends a JSON list of orders. The answer is a JSON [`Answer`], and then a binary message
//! of 32-bit words: new geometry if there is a `manifest`, the batches that `moved`, the vertices of
//! the buffers that were `deformed`, and the pictures of the displays' `patches`.

use std::collections::HashSet;
use std::net::TcpStream;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::{Message, WebSocket};

use super::SharedSession;
use super::console::ConsoleLine;
use super::datarefs::DatarefRow;
use super::displays::{DisplayInfo, DisplayPainter, DisplayPatch};
use super::inspect::{self, Selection};
use super::loaded::LoadedScene;
use super::manifest::Manifest;
use super::session::{Choice, LoadRequest, PlayStatus, Session};
use super::systems::{FailureRow, SystemGauge};
use crate::drawing::{BatchOrigin, PanelPlane, Shot};
use crate::rig::Rig;
use crate::scene::panel::PANEL;
use crate::scene::{Control, Corners, LayerState};
use crate::sim::{Drag, Half, PanelSpot, Pointer, Value};
use crate::tools::check::Finding;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PageMessage {
    /// Holds a dataref at a value, or lets go of it.
    Give(String, Option<f64>),
    Write(String, f64),
    WriteText(String, String),
    /// Writes a failure, and lets time pass to show what comes of it.
    Fail(String, f64),
    /// Holds a command, or lets go of it.
    Command(String, bool),
    Reset,
    Play(bool),
    Sweep(Option<String>),
    Rewind,
    Accept,
    Choose(Choice),
    /// A batch, and one of its copies.
    Select(Option<[usize; 2]>),
    /// Asks which batches a dataref or a command has to do with.
    Highlight(String),
    /// Asks for the bounds of some such copies.
    Measure(Vec<[usize; 2]>),
    Press {
        batch: usize,
        point: [f32; 3],
        is_positive: bool,
    },
    Drag(Pointer),
    Release,
    Wheel {
        batch: usize,
        notches: i8,
    },
    /// Presses or turns the wheel at a point of a batch that wears the panel.
    UseSurface {
        batch: usize,
        point: [f32; 3],
        notches: Option<i8>,
    },
    /// The same on a display that is shown flat, at a pixel from its bottom left.
    UseDisplay {
        name: String,
        pixel: [f32; 2],
        notches: Option<i8>,
    },
    DragOnDisplay([f32; 2]),
    /// Opens or closes a window.
    Window(String, bool),
    /// Whether the page shows what glows on the panel.
    Glow(bool),
    /// Saves the steps so far as a test of this name.
    Save(String),
}

#[derive(Default, Serialize)]
struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<Manifest<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<&'a [DatarefRow]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<&'a Result<Vec<Finding>, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<PlayStatus>,
    /// A row, its value, and whether the user holds it there.
    values: Vec<(usize, Value, bool)>,
    /// For each copy, 23 numbers: its batch, its place there, its visibility, its light level or -1, its matrix and its anchor.
    moved: usize,
    deformed: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    displays: Option<Vec<DisplayInfo>>,
    patches: Vec<DisplayPatch>,
    /// Nothing on the panel has taken a press or the wheel, so it is the camera's.
    has_missed: bool,
    printed: Vec<ConsoleLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reports: Option<Vec<ConsoleLine>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rig_state: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gauges: Option<Vec<SystemGauge>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failures: Option<Vec<FailureRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    highlighted: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Corners>,
}

/// What the page was last told.
#[derive(Default)]
struct Told {
    generation: Option<u64>,
    listings: Option<u64>,
    checks: Option<u64>,
    buffers: HashSet<u64>,
    status: Option<PlayStatus>,
    shot: Option<Shot>,
    displays: Option<Vec<DisplayInfo>>,
    values: Vec<Option<(Value, bool)>>,
    printed: usize,
    reports: Option<Vec<ConsoleLine>>,
    explanation: Option<serde_json::Value>,
    steps: Option<Vec<String>>,
    part: Option<serde_json::Value>,
    layers: Option<serde_json::Value>,
    rig_state: Option<serde_json::Value>,
    gauges: Option<Vec<SystemGauge>>,
    failures: Option<Vec<FailureRow>>,
}

struct PageClient {
    shared: SharedSession,
    told: Told,
    selection: Option<Selection>,
    painter: DisplayPainter,
    wants_glow: bool,
    is_pressing: bool,
    held_commands: HashSet<String>,
}

/// Keeps `now`, and returns it if it is news.
fn news<T: PartialEq + Clone>(last: &mut Option<T>, now: T) -> Option<T> {
    (last.as_ref() != Some(&now)).then(|| last.insert(now).clone())
}

pub(super) fn converse(
    mut socket: WebSocket<TcpStream>,
    shared: &SharedSession,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut client = PageClient {
        shared: shared.clone(),
        told: Told::default(),
        selection: None,
        painter: DisplayPainter::default(),
        wants_glow: false,
        is_pressing: false,
        held_commands: HashSet::new(),
    };
    loop {
        let Message::Text(text) = socket.read()? else { continue };
        let orders = serde_json::from_str(&text)?;
        let mut words = Words::default();
        let answer = serde_json::to_string(&client.answer(orders, &mut shared.lock(), &mut words))?;
        for problem in client.painter.paint(&mut words.motion) {
            shared.lock().flight.warn(problem);
        }
        socket.write(Message::text(answer))?;
        words.send(&mut socket)?;
    }
}

/// The binary half of an answer.
#[derive(Default)]
struct Words {
    /// The numbers of the buffers that come first, which are sent from where they are.
    geometry: Option<(Arc<LoadedScene>, Vec<usize>)>,
    motion: Vec<u8>,
}

impl Words {
    /// Sends one message in fragments, since a copy of an aircraft's whole geometry takes long.
    fn send(&self, socket: &mut WebSocket<TcpStream>) -> Result<(), Box<dyn std::error::Error>> {
        const FRAGMENT: usize = 256 << 10;
        let mut kind = Data::Binary;
        if let Some((loaded, buffers)) = &self.geometry {
            for buffer in buffers.iter().map(|&number| &loaded.drawing.buffers[number]) {
                let tables: [&[u8]; 2] =
                    [bytemuck::cast_slice(&buffer.vertices), bytemuck::cast_slice(&buffer.indices)];
                for fragment in tables.into_iter().flat_map(|table| table.chunks(FRAGMENT)) {
                    let frame = Frame::message(fragment.to_vec(), OpCode::Data(kind), false);
                    socket.write(Message::Frame(frame))?;
                    kind = Data::Continue;
                }
            }
        }
        let last = Frame::message(self.motion.clone(), OpCode::Data(kind), true);
        Ok(socket.send(Message::Frame(last))?)
    }
}

/// A page that is closed or reloaded lets go of all that it held.
impl Drop for PageClient {
    fn drop(&mut self) {
        let flight = &mut self.shared.lock().flight;
        if self.is_pressing {
            flight.release();
        }
        for name in &self.held_commands {
            flight.end_command(name);
        }
    }
}

impl PageClient {
    fn answer<'a>(
        &mut self,
        orders: Vec<PageMessage>,
        session: &'a mut Session,
        words: &mut Words,
    ) -> Answer<'a> {
        let is_new = news(&mut self.told.generation, session.generation).is_some();
        if is_new {
            let batch =
                self.selection.take().and_then(|selection| selection.find_in(&session.loaded));
            self.selection = batch.and_then(|batch| Selection::new(batch, session));
            (self.told.shot, self.told.displays, self.painter) = Default::default();
        } else if !session.has_ended() {
            session.waits_for_page = false;
        }
        let mut answer = Answer::default();
        for order in orders {
            use PageMessage::{Press, Select, UseSurface, Wheel};
            let names_a_batch =
                matches!(order, Press { .. } | Wheel { .. } | UseSurface { .. } | Select(Some(_)));
            // The page still counts the batches of the last manifest.
            if !(is_new && names_a_batch) {
                self.handle(order, session, &mut answer);
            }
        }
        let told = &mut self.told;
        let displays = session.flight.displays();
        answer.displays = news(&mut told.displays, self.painter.infos(&displays));
        answer.patches = self.painter.plan(displays, self.wants_glow);
        answer.explanation = news(&mut told.explanation, json!(session.flight.explain()));

        let (session, flight) = (&*session, &session.flight);
        if is_new {
            let (manifest, unsent) = Manifest::new(session, &mut told.buffers);
            answer.manifest = Some(manifest);
            words.geometry = Some((Arc::clone(&session.loaded), unsent));
        }
        if news(&mut told.listings, session.listings).is_some() {
            (answer.rows, told.values) = (Some(&session.rows[..]), vec![None; session.rows.len()]);
        }
        for (index, (row, last)) in session.rows.iter().zip(&mut told.values).enumerate() {
            answer.values.extend(
                news(last, row.read(flight)).map(|(value, is_held)| (index, value, is_held)),
            );
        }
        answer.findings = news(&mut told.checks, session.checks).and(session.findings.as_ref());
        answer.status = news(&mut told.status, session.status.clone());
        answer.printed = session
            .console
            .lines_after(std::mem::replace(&mut told.printed, session.console.count));
        answer.reports = news(&mut told.reports, session.console.reports.clone());
        answer.steps = news(&mut told.steps, flight.recording.describe());
        let part = self.selection.as_mut().and_then(|selection| selection.describe(session));
        answer.part = news(&mut told.part, json!(part));
        answer.layers = news(&mut told.layers, json!(flight.scene().rig().map(LayerState::all)));
        answer.rig_state =
            news(&mut told.rig_state, json!(flight.scene().rig().and_then(Rig::state)));
        answer.gauges = news(&mut told.gauges, flight.gauges());
        answer.failures = news(&mut told.failures, flight.failures());
        self.add_motion(session, &mut answer, &mut words.motion);
        answer
    }

    fn add_motion(&mut self, session: &Session, answer: &mut Answer<'_>, bytes: &mut Vec<u8>) {
        let drawing = &session.loaded.drawing;
        let shot = drawing.shot(session.flight.scene());
        let last = self.told.shot.take();
        for (index, copies) in shot.batches.iter().enumerate() {
            let before = last.as_ref().map(|last| &last.batches[index]);
            if before.is_some_and(|before| Arc::ptr_eq(before, copies)) {
                continue;
            }
            for (copy, now) in copies
                .iter()
                .enumerate()
                .filter(|&(copy, now)| before.is_none_or(|before| before[copy] != *now))
            {
                let light_level = now.light_level.unwrap_or(-1.0).to_bits();
                let head = [index as u32, copy as u32, now.visible.into(), light_level];
                bytes.extend_from_slice(bytemuck::bytes_of(&head));
                bytes.extend_from_slice(bytemuck::bytes_of(&now.matrix.to_cols_array()));
                bytes.extend_from_slice(bytemuck::bytes_of(&now.anchor));
                answer.moved += 1;
            }
        }
        if last.is_none_or(|last| !last.deforms_as(&shot)) {
            for (index, buffer) in drawing.buffers.iter().enumerate() {
                if buffer.deformer.is_some() {
                    answer.deformed.push(index);
                    bytes.extend_from_slice(bytemuck::cast_slice(&drawing.vertices(index, &shot)));
                }
            }
        }
        self.told.shot = Some(shot);
    }

    fn use_display(
        &mut self,
        session: &mut Session,
        spot: PanelSpot,
        plane: Option<PanelPlane>,
        notches: Option<i8>,
    ) -> bool {
        if let Some((instrument, _)) = session.flight.playback.instrument_at(&spot) {
            free_for(session, instrument.names());
        }
        let is_taken = session.flight.use_display(spot, plane, notches.map(i16::from));
        if is_taken {
            free_for(session, &[]);
            self.is_pressing = notches.is_none();
        }
        is_taken
    }

    fn handle(&mut self, order: PageMessage, session: &mut Session, answer: &mut Answer<'_>) {
        match order {
            PageMessage::Give(name, value) => {
                session.status.sweep.take_if(|swept| *swept == name);
                session.give(&name, value);
                session.flight.step();
            }
            PageMessage::Write(name, number) => write(session, &name, number.into()),
            PageMessage::Fail(name, number) => {
                write(session, &name, number.into());
                session.status.is_playing |= session.flight.length.is_none() || session.has_ended();
            }
            PageMessage::WriteText(name, text) => write(session, &name, Value::Text(text)),
            PageMessage::Command(name, true) => {
                session.flight.begin_command(&name);
                self.held_commands.insert(name);
            }
            PageMessage::Command(name, false) => {
                if self.held_commands.remove(&name) {
                    session.flight.end_command(&name);
                }
            }
            PageMessage::Reset => {
                session.reset();
                session.flight.step();
            }
            PageMessage::Play(is_playing) => session.play(is_playing),
            PageMessage::Sweep(name) => session.sweep(name),
            PageMessage::Rewind => session.request = Some(LoadRequest::Restart),
            PageMessage::Accept => session.request = Some(LoadRequest::Accept),
            PageMessage::Choose(choice) => session.choose(choice),
            PageMessage::Select(batch) => {
                self.selection = batch.and_then(|batch| Selection::new(batch, session))
            }
            PageMessage::Highlight(name) => {
                answer.highlighted = Some(inspect::batches_of(&name, session))
            }
            PageMessage::Measure(mut copies) => {
                let drawing = &session.loaded.drawing;
                let shot = drawing.shot(session.flight.scene());
                copies.retain(|&[batch, copy]| {
                    shot.batches.get(batch).is_some_and(|all| copy < all.len())
                });
                answer.bounds = drawing.bounds(&copies, &shot).map(Corners::from);
            }
            PageMessage::Press { batch, point, is_positive } => {
                let Some((control, draw)) = take_hold(session, batch) else { return };
                let drag = Drag::new(session.flight.scene(), &control, draw, point.into());
                let half = if is_positive { Half::Positive } else { Half::Negative };
                session.flight.press(&control, half, drag);
                self.is_pressing = true;
            }
            PageMessage::Drag(pointer) if self.is_pressing => session.flight.drag(&pointer),
            PageMessage::Release if std::mem::take(&mut self.is_pressing) => {
                session.flight.release()
            }
            PageMessage::DragOnDisplay(pixel) if self.is_pressing => {
                session.flight.drag_on_display(pixel)
            }
            PageMessage::Drag(_) | PageMessage::DragOnDisplay(_) | PageMessage::Release => {}
            PageMessage::UseSurface { batch, point, notches } => {
                let drawing = &session.loaded.drawing;
                let scene = session.flight.scene();
                let size = scene.display_list().size.as_vec2();
                let Some(plane) =
                    drawing.panel_plane(batch, &drawing.shot(scene), point.into(), size)
                else {
                    return;
                };
                let spot = PanelSpot { pixel: plane.pixel(point.into()).into(), window: None };
                answer.has_missed = !self.use_display(session, spot, Some(plane), notches);
            }
            PageMessage::UseDisplay { name, pixel, notches } => {
                let spot = PanelSpot { pixel, window: (name != PANEL).then_some(name) };
                self.use_display(session, spot, None, notches);
            }
            PageMessage::Window(name, is_open) => {
                session.flight.playback.show_window(&name, is_open);
                session.flight.step();
            }
            PageMessage::Glow(is_wanted) => self.wants_glow = is_wanted,
            PageMessage::Wheel { batch, notches } => {
                if let Some((control, _)) = take_hold(session, batch) {
                    session.flight.wheel(&control, notches.into());
                }
            }
            PageMessage::Save(name) => session.save_test(name, self.shared.clone()),
        }
        // A clock that stands would not show what a control has done.
        if !session.status.is_playing && session.flight.trace.is_watching(&session.flight.playback)
        {
            session.flight.step();
        }
    }
}

fn write(session: &mut Session, name: &str, value: Value) {
    session.status.sweep.take_if(|swept| swept == name);
    session.give(name, None);
    session.status.notice =
        session.flight.write(name, value).err().map(|error| format!("Not written: {error}."));
    session.flight.step();
}

/// The control of a click spot, with its member and its draw.
fn take_hold(session: &mut Session, batch: usize) -> Option<(Control, [usize; 2])> {
    let spot = session.loaded.drawing.batches.get(batch).filter(|batch| batch.is_click_spot)?;
    let BatchOrigin::Draw { member, draw } = spot.origin else { return None };
    let control = session.loaded.controls[session.loaded.batch_controls[batch]?].clone();
    free_for(session, control.names());
    Some((control, [member, draw]))
}

/// A control can act only if time passes, and if nothing holds its datarefs, so this sees to both.
fn free_for(session: &mut Session, names: &[String]) {
    for name in names {
        session.status.sweep.take_if(|swept| swept == name);
        session.give(name, None);
    }
    session.status.is_playing |= session.flight.length.is_none() || session.has_ended();
    session.status.notice = None;
}
