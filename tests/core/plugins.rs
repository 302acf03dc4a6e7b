//! Rust plugins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use objanim::Registry;
use objanim::dataref::{Access, Dataref, Type};
use objanim::plugin::*;

/// Stores its input plus 1 as `<name>/out`.
#[derive(Default)]
struct Adder {
    name: &'static str,
    reads: &'static str,
    handles: (Input, Dataref),
}

fn adder(name: &'static str, reads: &'static str) -> Adder {
    Adder { name, reads, ..Adder::default() }
}

impl Plugin for Adder {
    fn namespace(&self) -> &str {
        self.name
    }

    fn name(&self) -> &str {
        self.name
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        let out = setup.publish(&format!("{}/out", self.name), Type::Double, Access::ReadOnly)?;
        self.handles = (setup.input(self.reads), out);
        Ok(())
    }

    fn update(&mut self, frame: &mut Frame<'_>) {
        frame.store(self.handles.1, frame.get(self.handles.0) + 1.0);
    }
}

/// Starts by a closure, and logs the phases of its commands.
struct Script<F>(F, std::sync::mpsc::Sender<Phase>);

fn script<F: FnMut(&mut Setup<'_>) -> Result<(), StartError>>(start: F) -> Script<F> {
    Script(start, std::sync::mpsc::channel().0)
}

impl<F: FnMut(&mut Setup<'_>) -> Result<(), StartError> + Send + 'static> Plugin for Script<F> {
    fn namespace(&self) -> &str {
        "s"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        self.0(setup)
    }

    fn command(&mut self, _: Command, phase: Phase, _: &mut Frame<'_>) {
        self.1.send(phase).unwrap();
    }
}

fn read(registry: &mut Registry, name: &str) -> f64 {
    let slot = registry.slot(name);
    registry.get(slot)
}

#[test]
fn a_chain_settles_in_one_frame_in_every_order_of_loading() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
        for (name, reads) in
            order.map(|place| [("a", "none"), ("b", "a/out"), ("c", "b/out")][place])
        {
            plugins.load(adder(name, reads), &mut registry).unwrap();
        }
        let allocations = allocation_counter::measure(|| plugins.update(&mut registry, 0.0));
        assert_eq!((read(&mut registry, "c/out"), allocations.count_total), (3.0, 0), "{order:?}");
    }
}

#[test]
fn a_cycle_is_refused_by_name_and_leaves_the_rest_running() {
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    plugins.load(adder("a", "c/out"), &mut registry).unwrap();
    plugins.load(adder("b", "a/out"), &mut registry).unwrap();
    let error = plugins.load(adder("c", "b/out"), &mut registry).unwrap_err().to_string();
    assert!(error.ends_with("a reads c, which reads b, which reads a"), "{error}");
    plugins.update(&mut registry, 0.0);
    assert_eq!((read(&mut registry, "b/out"), registry.published().count()), (2.0, 2));
}

#[test]
fn a_plugin_may_read_itself_and_reads_zero_once_unloaded() {
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    let id = plugins.load(adder("a", "a/out"), &mut registry).unwrap();
    (0..3).for_each(|time| plugins.update(&mut registry, time.into()));
    assert_eq!(read(&mut registry, "a/out"), 3.0);
    plugins.unload(id, &mut registry);
    plugins.update(&mut registry, 3.0);
    assert_eq!(read(&mut registry, "a/out"), 0.0);
}

#[test]
fn a_computed_value_costs_nothing_until_somebody_asks() {
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    let calls = Arc::new(AtomicU32::new(0));
    let counter = calls.clone();
    let plugin = script(move |setup| {
        let counter = counter.clone();
        Ok(setup.compute("s/tenfold", Type::Double, ["a/out"], move |[value]| {
            counter.fetch_add(1, Ordering::Relaxed);
            10.0 * value
        })?)
    });
    plugins.load(plugin, &mut registry).unwrap();
    plugins.load(adder("a", "none"), &mut registry).unwrap();
    plugins.update(&mut registry, 0.0);
    let slot = registry.slot("s/tenfold");
    plugins.update(&mut registry, 1.0);
    assert_eq!((registry.get(slot), calls.load(Ordering::Relaxed)), (10.0, 1));
}

#[test]
fn a_command_begins_continues_and_ends() {
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    let (sender, phases) = std::sync::mpsc::channel();
    let plugin = Script(script(|setup| Ok(setup.command("s/go").map(drop)?)).0, sender);
    plugins.load(plugin, &mut registry).unwrap();
    let slot = registry.command("s/go");
    for held in [0.0, 1.0, 1.0, 0.0, 0.0] {
        registry.set(slot, held);
        plugins.update(&mut registry, 0.0);
    }
    assert_eq!(phases.try_iter().collect::<Vec<_>>(), [Phase::Begin, Phase::Continue, Phase::End]);
}

#[test]
fn no_frame_sees_half_of_what_another_thread_sends() {
    const LAST: u32 = 50_000;
    let (mut registry, mut plugins) = (Registry::new(), Plugins::new());
    let plugin = script(|setup| {
        let one = setup.publish("s/one", Type::Double, Access::ReadOnly)?;
        let two = setup.publish("s/two", Type::DoubleArray(2), Access::ReadOnly)?;
        let sender = setup.sender();
        let send = move |value: f64| sender.send(&[(one, &[value]), (two, &[value, value])]);
        std::thread::spawn(move || (1..=LAST).map(f64::from).for_each(send));
        Ok(())
    });
    plugins.load(plugin, &mut registry).unwrap();
    while read(&mut registry, "s/one") < LAST.into() {
        plugins.update(&mut registry, 0.0);
        assert_eq!(read(&mut registry, "s/one"), read(&mut registry, "s/two[1]"));
    }
}
