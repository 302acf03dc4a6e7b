//! Follows a running simulator.

use std::collections::HashSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use super::packet;
use crate::Registry;
use crate::dataref::{Slot, Source};

/// X-Plane drops requests beyond about 148 a frame, and Laminar advises this pace.
const BATCH: usize = 100;
const PAUSE: Duration = Duration::from_millis(100);
/// A subscription that has been silent so long is made again, as the simulator may have restarted.
const PATIENCE: Duration = Duration::from_secs(2);

/// Subscribes to the datarefs in use, and unsubscribes when it is dropped.
pub(crate) struct UdpClient {
    socket: UdpSocket,
    simulator: SocketAddr,
    rate: u32,
    /// A subscription's id is its place here.
    subscriptions: Vec<SubscribedSlot>,
    next_batch: Instant,
    last_heard: Instant,
    has_heard: bool,
    is_silent: bool,
    pub(crate) malformed: usize,
}

struct SubscribedSlot {
    slot: Slot,
    name: String,
    /// When it was last asked for or answered.
    touched: Option<Instant>,
}

impl UdpClient {
    pub(crate) fn new(simulator: SocketAddr, rate: u32, registry: &Registry) -> io::Result<Self> {
        let own: IpAddr = match simulator.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = super::bind((own, 0).into())?;
        socket.connect(simulator)?;
        let next_batch = Instant::now();
        let last_heard = Instant::now();
        let mut client = Self {
            socket,
            simulator,
            rate,
            subscriptions: Vec::new(),
            next_batch,
            last_heard,
            has_heard: false,
            is_silent: false,
            malformed: 0,
        };
        client.add_subscriptions(registry);
        Ok(client)
    }

    /// Leaves out commands, which cannot be read, and what a plugin here or the host supplies.
    fn add_subscriptions(&mut self, registry: &Registry) {
        let known: HashSet<_> =
            self.subscriptions.iter().map(|subscription| subscription.slot).collect();
        for slot in registry.wanted().filter(|slot| !known.contains(slot)) {
            let name = registry.name(slot);
            let is_own = registry.is_plugins(slot) || registry.source(slot) == Some(Source::Host);
            if !is_own && !name.starts_with("CMND=") && name.len() < packet::NAME_FIELD {
                self.subscriptions.push(SubscribedSlot { slot, name, touched: None });
            }
        }
    }

    /// Feeds this registry from now on, and also asks for the names that are new in it.
    pub(crate) fn rebind(&mut self, registry: &mut Registry) {
        for subscription in &mut self.subscriptions {
            subscription.slot = registry.supplied_slot(&subscription.name);
        }
        self.add_subscriptions(registry);
    }

    pub(crate) fn describe(&self) -> String {
        let verb = if self.has_heard && !self.is_silent { "following" } else { "waiting for" };
        format!("{verb} X-Plane at {}", self.simulator)
    }

    /// Takes what has arrived and sends what is due. Returns news for the user, if there is any.
    pub(crate) fn poll(&mut self, registry: &mut Registry) -> Option<String> {
        let now = Instant::now();
        super::drain(&self.socket, |reply, _| {
            let Some(values) = packet::values(reply) else {
                self.malformed += usize::from(!packet::is_unsupported(reply));
                return;
            };
            for (id, value) in values {
                if let Some(subscription) = self.subscriptions.get_mut(id as usize) {
                    registry.supply(Source::Link, subscription.slot, value.into());
                    (subscription.touched, self.last_heard, self.has_heard) =
                        (Some(now), now, true);
                }
            }
        });
        if now >= self.next_batch {
            self.subscribe(now);
        }
        let is_silent = now - self.last_heard > PATIENCE && !self.subscriptions.is_empty();
        let simulator = self.simulator;
        (std::mem::replace(&mut self.is_silent, is_silent) != is_silent).then(|| match is_silent {
            true => format!(
                "nothing arrives from {simulator}; still trying. Is X-Plane running there, \
                 and does it accept incoming connections?"
            ),
            false => format!("values arrive from {simulator} now"),
        })
    }

    fn subscribe(&mut self, now: Instant) {
        let all = self.subscriptions.iter_mut().enumerate();
        let mut due: Vec<_> =
            all.filter(|(_, slot)| slot.touched.is_none_or(|at| now - at > PATIENCE)).collect();
        // Longest waiting first, so that names which are never answered cannot starve the rest.
        due.sort_by_key(|(_, slot)| slot.touched);
        for (id, subscription) in due.into_iter().take(BATCH) {
            send(&self.socket, &packet::subscription(self.rate, id, &subscription.name));
            subscription.touched = Some(now);
        }
        self.next_batch = Instant::now() + PAUSE;
    }
}

/// A send fails if an earlier one found nobody listening, and that says nothing about this one.
/// Other failures show as silence.
fn send(socket: &UdpSocket, packet: &[u8]) {
    let _ = socket.send(packet).or_else(|_| socket.send(packet));
}

impl Drop for UdpClient {
    fn drop(&mut self) {
        let all = self.subscriptions.iter().enumerate();
        let made: Vec<_> = all.filter(|(_, slot)| slot.touched.is_some()).collect();
        for batch in made.chunks(BATCH) {
            std::thread::sleep(self.next_batch.saturating_duration_since(Instant::now()));
            for (id, subscription) in batch {
                send(&self.socket, &packet::subscription(0, *id, &subscription.name));
            }
            self.next_batch = Instant::now() + PAUSE;
        }
    }
}
