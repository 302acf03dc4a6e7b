//! Sends a datagram over loopback to a playback that listens, and to one that follows a simulator.

#![no_main]

use std::net::UdpSocket;

use objanim::scene::{Playback, Scene};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/objects/door.obj");
    let mut playback = Playback::new(Scene::open(path, &Default::default()).unwrap());
    let peer = UdpSocket::bind("127.0.0.1:0").unwrap();
    let server = playback.listen(([127, 0, 0, 1], 0).into()).unwrap();
    playback.connect(peer.local_addr().unwrap(), 30).unwrap();
    playback.step(0.0).unwrap();
    let (_, client) = peer.recv_from(&mut [0; 512]).unwrap();
    for address in [server, client] {
        peer.send_to(bytes, address).unwrap();
    }
    for time in [0.1, 0.2] {
        playback.step(time).unwrap();
    }
});
