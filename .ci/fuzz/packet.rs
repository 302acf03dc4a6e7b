//! Sends a datagram over loopback to a playback that listens, and to one that follows a simulator.

#![no_main]

use std::cell::RefCell;
use std::net::{SocketAddr, UdpSocket};

use objanim::scene::{Playback, Scene};

/// It lasts for the whole run, since a client pauses as it unsubscribes.
struct Bench {
    playback: Playback,
    peer: UdpSocket,
    /// Of the server and the client.
    addresses: [SocketAddr; 2],
    time: f64,
}

impl Bench {
    fn new() -> Self {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/objects/door.obj");
        let mut playback = Playback::new(Scene::open(path, &Default::default()).unwrap());
        let peer = UdpSocket::bind("127.0.0.1:0").unwrap();
        let server = playback.listen(([127, 0, 0, 1], 0).into()).unwrap();
        playback.connect(peer.local_addr().unwrap(), 30).unwrap();
        playback.step(0.0).unwrap();
        let (_, client) = peer.recv_from(&mut [0; 512]).unwrap();
        Self { playback, peer, addresses: [server, client], time: 0.0 }
    }
}

thread_local!(static BENCH: RefCell<Bench> = RefCell::new(Bench::new()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    BENCH.with_borrow_mut(|bench| {
        for address in bench.addresses {
            bench.peer.send_to(bytes, address).unwrap();
        }
        bench.time += 0.1;
        bench.playback.step(bench.time).unwrap();
    });
});
