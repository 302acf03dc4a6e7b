//! Publishing from another thread.

use std::sync::{Arc, Mutex};

use crate::Registry;
use crate::base::lock;
use crate::dataref::Dataref;

/// Lets any thread store a plugin's datarefs, from [`Setup::sender`](super::Setup::sender).
#[derive(Debug, Clone, Default)]
pub struct Sender {
    /// The values that no frame has taken yet. Taking them keeps the buffers, so it frees nothing.
    unread: Arc<Mutex<Vec<PendingUpdate>>>,
}

type PendingUpdate = (Dataref, Vec<f64>);

impl Sender {
    /// Sends values for scalars or the start of arrays. A frame sees all of them or none, and of
    /// several sends between two frames, the latest value of each.
    pub fn send(&self, values: &[(Dataref, &[f64])]) {
        let mut unread = lock(&self.unread);
        for &(dataref, values) in values {
            match unread.iter_mut().find(|sent| sent.0 == dataref) {
                Some((_, kept)) => {
                    drop(kept.splice(..values.len().min(kept.len()), values.iter().copied()))
                }
                None => unread.push((dataref, values.into())),
            }
        }
    }

    /// A frame never waits: while a send is under way, the values are left for the next one.
    pub(super) fn deliver(&self, registry: &mut Registry) {
        let Ok(mut unread) = self.unread.try_lock() else { return };
        for (dataref, values) in &mut *unread {
            registry.store_array(*dataref, 0, values);
            values.clear();
        }
    }
}
