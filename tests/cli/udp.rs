//! X-Plane's UDP protocol, on loopback ports that the system picks. The packets are built here from
//! the documented layout.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use objanim::plugin::TextPlugin;
use objanim::scene::{Playback, Scene};

use crate::folder::{Folder, run};
use crate::run::pitch;

const SWITCH: &str = "sim/cockpit2/controls/gear_handle_down";

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    socket
}

fn padded(parts: &[&[u8]], length: usize) -> Vec<u8> {
    parts.concat().into_iter().chain([0]).chain(std::iter::repeat(b' ')).take(length).collect()
}

fn dref(name: &str, value: f32) -> Vec<u8> {
    padded(&[b"DREF\0", &value.to_le_bytes(), name.as_bytes()], 509)
}

fn rref(rate: i32, id: i32, name: &str) -> Vec<u8> {
    padded(&[b"RREF\0", &rate.to_le_bytes(), &id.to_le_bytes(), name.as_bytes()], 413)
}

fn open(path: impl AsRef<std::path::Path>) -> Playback {
    let mut playback = Playback::new(Scene::open(path, &Default::default()).unwrap());
    playback.load(TextPlugin::open("objs/acme.toml").unwrap()).unwrap();
    playback
}

fn value(playback: &Playback, name: &str) -> f64 {
    let registry = playback.scene().registry();
    registry.find(name).map_or(f64::NAN, |slot| registry.get(slot))
}

#[track_caller]
fn step_until(playback: &mut Playback, mut is_done: impl FnMut(&mut Playback) -> bool) {
    let start = Instant::now();
    while !is_done(playback) {
        assert!(start.elapsed().as_secs() < 60, "it never happened");
        playback.wait_until(Instant::now() + Duration::from_millis(1));
        playback.step(start.elapsed().as_secs_f64()).unwrap();
    }
}

fn listening() -> (Playback, UdpSocket) {
    let (mut playback, client) = (open("objs/windmill.obj"), socket());
    client.connect(playback.listen(([127, 0, 0, 1], 0).into()).unwrap()).unwrap();
    (playback, client)
}

#[test]
fn a_value_sent_over_udp_moves_a_part_and_its_recording_replays_alike() {
    let folder = Folder::new();
    let record = folder.path().join("r.csv");
    let mut child = Command::new(env!("CARGO_BIN_EXE_objanim"))
        .args("run objs/gear_handle.obj --plugin objs/acme.toml --listen 0 --seconds 60 --format json".split(' '))
        .args(["--record".as_ref(), record.as_os_str()])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stderr, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut line).unwrap();
    let address: SocketAddr = line.trim().rsplit(' ').next().unwrap().parse().unwrap();
    assert!(address.ip().is_loopback());

    let mut frames: Vec<serde_json::Value> = Vec::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        frames.push(serde_json::from_str(&line.unwrap()).unwrap());
        if frames.len() == 3 {
            socket().send_to(b"DREF\0 cut", address).unwrap();
            socket().send_to(&dref(SWITCH, 1.0), address).unwrap();
        }
        if pitch(frames.last().unwrap(), 2) > 29.99 {
            break;
        }
    }
    // Closing its output ends the run.
    stderr.read_to_string(&mut line).unwrap();
    assert!(
        child.wait().unwrap().success() && line.contains("dropped 1 malformed packet"),
        "{line}"
    );
    assert!(pitch(&frames[0], 1) < -29.99 && pitch(frames.last().unwrap(), 1) > 29.99);
    let replay =
        run(&format!("run objs/gear_handle.obj --format json --timeline {}", record.display()));
    assert_eq!(replay.frames()[..frames.len()], frames);
}

#[test]
fn each_command_packet_is_one_press() {
    let (mut playback, client) = listening();
    for packet in [&b"CMND\0acme/windmill/reverse"[..], b"CMND0acme/windmill/reverse\0"] {
        client.send(packet).unwrap();
    }
    step_until(&mut playback, |playback| value(playback, "acme/windmill/reversed") == 1.0);
    step_until(&mut playback, |playback| value(playback, "acme/windmill/reversed") == 0.0);
}

#[test]
fn subscriptions_are_answered_at_their_rate_until_cancelled() {
    let (mut playback, client) = listening();
    client.send(&rref(2, 7, "sim/time/total_running_time_sec")).unwrap();
    client.send(&dref("a/first", 1.0)).unwrap();
    // Packets are taken while waiting, and answered only in a frame.
    let settle = |playback: &mut Playback, name| {
        while value(playback, name) != 1.0 {
            playback.wait_until(Instant::now() + Duration::from_millis(1));
        }
    };
    settle(&mut playback, "a/first");
    (0..=4).for_each(|frame| playback.step(f64::from(frame) / 4.0).unwrap());
    for packet in [rref(0, 7, ""), rref(1, 8, "a/last"), dref("a/last", 1.0)] {
        client.send(&packet).unwrap();
    }
    settle(&mut playback, "a/last");
    playback.step(9.0).unwrap();
    for (id, value) in [(7i32, 0f32), (7, 0.5), (7, 1.0), (8, 1.0)] {
        let mut reply = [0; 64];
        let length = client.recv(&mut reply).unwrap();
        assert_eq!(
            reply[..length],
            [&b"RREF,"[..], &id.to_le_bytes(), &value.to_le_bytes()].concat()
        );
    }
}

#[test]
fn names_and_subscriptions_are_capped() {
    let (mut playback, client) = listening();
    for index in 0..4100 {
        client.send(&dref(&format!("new/{index}"), 1.0)).unwrap();
        client.send(&rref(1, index, SWITCH)).unwrap();
        if index % 20 == 19 {
            client.send(&dref(SWITCH, index as f32)).unwrap();
            step_until(&mut playback, |playback| value(playback, SWITCH) == f64::from(index));
        }
    }
    assert!(value(&playback, "new/4095") == 1.0 && value(&playback, "new/4096").is_nan());
    playback.finish().unwrap();
    assert!(playback.news().any(|line| line.starts_with("dropped 8 packets over the limits")));
}

/// The subscriptions that a stand-in simulator holds, by name.
#[derive(Default)]
struct Simulator(BTreeMap<String, (i32, SocketAddr)>);

impl Simulator {
    /// Takes the requests that are waiting, and says how many there were.
    fn take(&mut self, socket: &UdpSocket) -> usize {
        let mut packet = [0; 600];
        let requests = std::iter::from_fn(|| {
            let (length, from) = socket.recv_from(&mut packet).ok()?;
            assert_eq!((length, &packet[..5]), (413, &b"RREF\0"[..]));
            let [rate, id] =
                [5, 9].map(|at| i32::from_le_bytes(packet[at..at + 4].try_into().unwrap()));
            let name = String::from_utf8_lossy(&packet[13..413]).trim_end_matches('\0').to_owned();
            Some(if rate == 0 { self.0.remove(&name) } else { self.0.insert(name, (id, from)) })
        });
        requests.count()
    }

    fn send(&self, socket: &UdpSocket, name: &str, value: f32) {
        let (id, to) = self.0[name];
        socket
            .send_to(&[&b"RREF\0"[..], &id.to_le_bytes(), &value.to_le_bytes()].concat(), to)
            .unwrap();
    }
}

#[test]
fn connect_subscribes_to_what_is_in_use_survives_a_restart_and_unsubscribes() {
    let mut names: Vec<_> = (0..120).map(|index| format!("sim/array[{index}]")).collect();
    let unwanted = ["acme/gear/handle", "CMND=sim/go", "sim/given", "none"].map(String::from);
    let lines = names.iter().chain(&unwanted).map(|name| format!("ANIM_hide 1 2 {name}; "));
    let folder = Folder::new();
    folder.object("a.obj", &format!("ANIM_begin; {}TRIS 0 3; ANIM_end", lines.collect::<String>()));
    let mut playback = open(folder.path().join("a.obj"));
    let given = playback.scene_mut().registry_mut().slot("sim/given");
    playback.scene_mut().registry_mut().set(given, 1.0);
    names.extend([SWITCH, "sim/weather/view/wind_speed_msc"].map(String::from));
    names.sort();

    let socket = socket();
    socket.set_nonblocking(true).unwrap();
    playback.connect(socket.local_addr().unwrap(), 30).unwrap();
    let mut simulator = Simulator::default();
    playback.step(0.0).unwrap();
    assert!(simulator.take(&socket) <= 100);
    for round in [1.0, 2.0] {
        step_until(&mut playback, |_| {
            simulator.take(&socket) > 0 && simulator.0.len() >= names.len()
        });
        assert_eq!(simulator.0.keys().cloned().collect::<Vec<_>>(), names);
        simulator.send(&socket, "sim/array[7]", round);
        step_until(&mut playback, |playback| value(playback, "sim/array[7]") == f64::from(round));
        if round == 1.0 {
            simulator = Simulator::default();
            step_until(&mut playback, |playback| {
                playback.news().any(|news| news.starts_with("nothing arrives"))
            });
        }
    }
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(|| playback.finish().unwrap());
        while !simulator.0.is_empty() {
            simulator.take(&socket);
            assert!(start.elapsed().as_secs() < 60, "{:?} stayed", simulator.0.keys());
        }
    });
}

#[test]
fn a_client_may_restart_any_number_of_times_and_data_packets_are_no_fault() {
    let mut playback = open("objs/windmill.obj");
    let server = playback.listen(([127, 0, 0, 1], 0).into()).unwrap();
    let mut steps = 0.0;
    let mut subscribe = |playback: &mut Playback, client: &UdpSocket, ids: std::ops::Range<i32>| {
        for id in ids {
            client.send_to(&rref(1, id, SWITCH), server).unwrap();
            if id % 20 == 0 {
                playback.wait_until(Instant::now() + Duration::from_micros(100));
            }
        }
        playback.wait_until(Instant::now() + Duration::from_millis(5));
        steps += 1.0;
        playback.step(steps).unwrap();
    };
    let replies = |client: &UdpSocket| {
        client.set_nonblocking(true).unwrap();
        std::iter::from_fn(|| client.recv(&mut [0; 2048]).ok())
            .map(|length| length / 8)
            .sum::<usize>()
    };

    let steady = socket();
    subscribe(&mut playback, &steady, 0..1);
    for restart in 0..16 {
        let client = socket();
        subscribe(&mut playback, &client, 0..300);
        assert_eq!(replies(&client), 300, "restart {restart}");
        assert!(replies(&steady) > 0, "the oldest client is still there");
    }
    steady.send_to(&padded(&[b"DATA*"], 41), server).unwrap();
    subscribe(&mut playback, &steady, 0..0);
    playback.finish().unwrap();
    assert_eq!(
        playback.news().collect::<Vec<_>>(),
        ["ignored 1 packet such as DATA; only DREF, CMND and RREF are answered"]
    );
}
