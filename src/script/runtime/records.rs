//! What the modules of one plugin share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use mlua::{Function, IntoLua, IntoLuaMulti, Lua, Table};

use crate::dataref::{Dataref, Publisher, Slot};
use crate::script::host::{Callback, Host, lock};

/// One plugin that runs scripts.
pub(in crate::script) struct Runtime {
    pub(super) kind: Kind,
    pub(super) host: Arc<Host>,
    /// Of its folder.
    pub(super) name: String,
    pub(super) modules: Vec<Module>,
    pub(super) records: Mutex<Records>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    XLua,
    Sasl,
}

/// One interpreter. A whole SASL project is one module.
pub(super) struct Module {
    pub(super) name: String,
    /// From the aircraft's folder.
    pub(super) folder: String,
    /// The script in that folder that is run first.
    pub(super) script: String,
    /// XTLua's second stage cannot create datarefs, and ignores writes to names without an owner.
    pub(super) is_second_stage: bool,
}

/// Scripts hold a dataref, a command or a timer as its position here.
#[derive(Default)]
pub(super) struct Records {
    /// For each module, the function of its interface through which it is called.
    pub(super) entries: BTreeMap<usize, Callback>,
    pub(super) datarefs: IndexMap<String, DatarefRecord>,
    pub(super) commands: IndexMap<Slot, CommandRecord>,
    pub(super) timers: Vec<Timer>,
}

#[derive(Default)]
pub(super) struct DatarefRecord {
    /// `None` while the name has no owner.
    pub(super) shape: Option<Shape>,
    /// Set if this plugin created it.
    pub(super) own: Option<Dataref>,
}

pub(super) enum Shape {
    Number(Slot),
    Array(Vec<Slot>),
    Text,
}

/// The first handler of each kind wins.
#[derive(Clone, Default)]
pub(super) struct CommandRecord {
    pub(super) is_in_chain: bool,
    pub(super) main: Option<Callback>,
    /// Before the rest of the chain, and after it.
    pub(super) wrap: Option<[Callback; 2]>,
    pub(super) filter: Option<Callback>,
    /// The wrap was added after the filter, and so runs ahead of it.
    pub(super) wraps_filter: bool,
    /// The filter's latest answer during this press.
    pub(super) is_let_through: bool,
    pub(super) began_at: f64,
}

pub(super) struct Timer {
    pub(super) callback: Callback,
    /// The time at which it fires next.
    pub(super) due: Option<f64>,
    pub(super) interval: Option<f64>,
}

/// What a low-level call knows of the module that makes it.
pub(super) struct Context {
    pub(super) plugin: Arc<Runtime>,
    pub(super) module: usize,
    pub(super) publisher: Publisher,
    pub(super) is_second_stage: bool,
}

/// Where the low-level calls are defined.
pub(super) type Natives<'a> = (&'a Lua, &'a Table, &'a Arc<Context>);

impl Context {
    pub(super) fn callback(&self, function: Function) -> Callback {
        Callback { module: self.module, function }
    }
}

pub(super) fn bad_handle(kind: &str) -> mlua::Error {
    mlua::Error::runtime(format!("this is not the handle of a {kind}"))
}

impl Runtime {
    /// Calls a function, or the callback of an XLua name, and tells the module the frame's length.
    pub(super) fn enter(
        &self,
        entry: &Callback,
        target: impl IntoLua,
        arguments: impl IntoLuaMulti,
    ) {
        let world = self.host.world();
        let (period, in_replay) = (world.elapsed as f32, u8::from(world.is_in_replay()));
        drop(world);
        self.host.call::<()>(entry, (period, in_replay, target, arguments));
    }

    pub(super) fn call(&self, callback: &Callback, arguments: impl IntoLuaMulti) {
        let entry = lock(&self.records).entries[&callback.module].clone();
        self.enter(&entry, &callback.function, arguments);
    }
}
