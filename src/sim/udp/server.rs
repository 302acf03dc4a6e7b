//! Plays the simulator's end for other programs.

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};

use indexmap::IndexSet;

use super::packet::{self, UdpRequest};
use crate::Registry;
use crate::dataref::{Slot, Source};

/// Names that nothing here knew before a packet brought them.
const MOST_NEW_NAMES: usize = 4096;
const MOST_SUBSCRIPTIONS: usize = 4096;
/// Of one command, waiting for their frames.
const MOST_PRESSES: u32 = 64;

pub(crate) struct Server {
    socket: UdpSocket,
    state: Subscribers,
}

#[derive(Default)]
struct Subscribers {
    /// By subscriber, and its own id.
    subscriptions: BTreeMap<(SocketAddr, i32), Subscription>,
    /// Frames left for each command. A press is one frame held and one let go.
    presses: BTreeMap<Slot, u32>,
    writes: Vec<(Slot, f64)>,
    new_names: usize,
    /// The subscribers, in the order of their latest requests.
    subscribers: IndexSet<SocketAddr>,
    dropped: Dropped,
}

/// How many packets were not acted on, by cause.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Dropped {
    pub(crate) malformed: usize,
    pub(crate) over_limit: usize,
    pub(crate) unsupported: usize,
}

struct Subscription {
    slot: Slot,
    /// Seconds between replies, and the time of the next.
    interval: f64,
    due: f64,
}

impl Server {
    pub(crate) fn new(address: SocketAddr) -> io::Result<Self> {
        Ok(Self { socket: super::bind(address)?, state: Subscribers::default() })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) fn dropped(&self) -> Dropped {
        self.state.dropped
    }

    /// Answers from `new` in place of `old`, with a clock that starts again.
    pub(crate) fn rebind(&mut self, old: &Registry, new: &mut Registry) {
        for subscription in self.state.subscriptions.values_mut() {
            (subscription.slot, subscription.due) =
                (new.slot(&old.name(subscription.slot)), f64::MIN);
        }
        let presses = std::mem::take(&mut self.state.presses).into_iter();
        self.state.presses =
            presses.map(|(slot, frames)| (new.supplied_slot(&old.name(slot)), frames)).collect();
    }

    pub(crate) fn describe(&self) -> String {
        let port = self.address().map_or(0, |address| address.port());
        let subscriptions =
            crate::base::text::plural(self.state.subscriptions.len(), "subscription");
        format!("listening on port {port}, with {subscriptions}")
    }

    /// Takes what has arrived, and returns the values that were sent, in their order.
    pub(crate) fn poll(&mut self, registry: &mut Registry) -> Vec<(Slot, f64)> {
        let state = &mut self.state;
        super::drain(&self.socket, |packet, sender| match UdpRequest::parse(packet) {
            Some(request) => {
                state.dropped.over_limit +=
                    usize::from(state.take(request, sender, registry).is_none())
            }
            None if packet::is_unsupported(packet) => state.dropped.unsupported += 1,
            None => state.dropped.malformed += 1,
        });
        std::mem::take(&mut state.writes)
    }

    /// Holds or lets go of the commands that were sent, for the frame that comes.
    pub(crate) fn press(&mut self, registry: &mut Registry) {
        self.state.presses.retain(|&slot, frames| {
            *frames -= 1;
            match *frames % 2 {
                1 => registry.supply(Source::Link, slot, 1.0),
                _ => registry.release(Source::Link, slot),
            }
            *frames > 0
        });
    }

    /// Sends the values that are due after the frame at `time`.
    pub(crate) fn reply(&mut self, registry: &Registry, time: f64) {
        let mut replies = BTreeMap::<_, Vec<_>>::new();
        for (&(subscriber, id), it) in &mut self.state.subscriptions {
            if time + 1e-9 >= it.due {
                it.due = if time - it.due < it.interval { it.due } else { time } + it.interval;
                replies.entry(subscriber).or_default().push((id, registry.get(it.slot) as f32));
            }
        }
        for (subscriber, values) in replies {
            for values in values.chunks(packet::MOST_VALUES) {
                // As with the simulator, a subscriber that has gone is no error.
                let _ = self.socket.send_to(&packet::reply(values), subscriber);
            }
        }
    }
}

impl Subscribers {
    /// `None` if that would go over a limit.
    fn take(
        &mut self,
        request: UdpRequest<'_>,
        sender: SocketAddr,
        registry: &mut Registry,
    ) -> Option<()> {
        match request {
            UdpRequest::Subscribe { rate: 0, id, .. } => {
                self.subscriptions.remove(&(sender, id));
                if self
                    .subscriptions
                    .range((sender, i32::MIN)..=(sender, i32::MAX))
                    .next()
                    .is_none()
                {
                    self.subscribers.shift_remove(&sender);
                }
            }
            UdpRequest::Subscribe { rate, id, name } => {
                let is_full = self.subscriptions.len() >= MOST_SUBSCRIPTIONS;
                if is_full && !self.subscriptions.contains_key(&(sender, id)) {
                    self.make_room(sender)?;
                }
                self.admit(name, registry)?;
                self.subscribers.shift_remove(&sender);
                self.subscribers.insert(sender);
                let slot = registry.slot(name);
                let interval = 1.0 / f64::from(rate);
                self.subscriptions
                    .insert((sender, id), Subscription { slot, interval, due: f64::MIN });
            }
            UdpRequest::Write { value, name } => {
                let slot = self.admit(name, registry)?;
                self.writes.push((slot, value.into()));
            }
            UdpRequest::Command(name) => {
                let slot = self.admit(&format!("CMND={name}"), registry)?;
                let frames = self.presses.entry(slot).or_default();
                *frames = Some(*frames + 2).filter(|&frames| frames <= 2 * MOST_PRESSES)?;
            }
        }
        Some(())
    }

    /// Drops the subscriptions of a client that has gone, and fails if there is none.
    ///
    /// A client subscribes once and then stays silent, so silence does not tell. On this computer, a
    /// client has gone if its port is free. A client elsewhere cannot be asked, so there the
    /// newcomer takes the place of the one that subscribed longest ago from the same host.
    fn make_room(&mut self, newcomer: SocketAddr) -> Option<()> {
        let has_gone = |client: SocketAddr| match UdpSocket::bind(client) {
            Ok(_) => true,
            Err(error) => {
                error.kind() == io::ErrorKind::AddrNotAvailable && client.ip() == newcomer.ip()
            }
        };
        let gone = self
            .subscribers
            .iter()
            .copied()
            .find(|&client| client != newcomer && has_gone(client))?;
        self.subscribers.shift_remove(&gone);
        self.subscriptions.retain(|&(subscriber, _), _| subscriber != gone);
        Some(())
    }

    fn admit(&mut self, name: &str, registry: &mut Registry) -> Option<Slot> {
        registry.find(name).or_else(|| {
            (self.new_names < MOST_NEW_NAMES).then(|| {
                self.new_names += 1;
                registry.supplied_slot(name)
            })
        })
    }
}
