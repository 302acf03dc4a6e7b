//! A text plugin as an XLua module, which X-Plane can load.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::signal::{Signal, SignalLimits};
use super::{DatarefSource, Definition, TextPlugin};
use crate::anim::Track;
use crate::dataref::{NameParts, Type, is_under, split_index};
use crate::formats::trigger::Trigger;
use crate::sim::plugin::Plugins;
use crate::{Error, Registry};

/// One function for each kind of signal, with blank lines between them. Each uses only those above it.
const HELPERS: &str = include_str!("signals.lua");
const CLOCK: &str = "sim/time/total_running_time_sec";

/// The module, in the parts in which it grows.
#[derive(Default)]
struct XluaWriter<'a> {
    /// The global of each dataref.
    globals: IndexMap<&'a str, String>,
    taken: HashSet<String>,
    /// The length of each of its own datarefs that is an array.
    own: IndexMap<&'a str, Option<u32>>,
    commands: IndexMap<&'a str, bool>,
    datarefs: Vec<String>,
    signals: Vec<String>,
    updates: Vec<String>,
}

impl TextPlugin {
    /// The source of an XLua module that gives the same values, frame by frame. It fails if the
    /// datarefs read each other in a cycle.
    pub fn to_xlua(&self) -> Result<String, Error> {
        // As in SAM, the first declaration of a name wins.
        let mut definitions = IndexMap::new();
        for definition in &self.definitions {
            definitions.entry(&*definition.name).or_insert(definition);
        }
        let mut module = XluaWriter::default();
        module.create_datarefs(definitions.values().copied());

        let mut plugins = Plugins::new();
        plugins.load(self.clone(), &mut Registry::new())?;
        for name in plugins.job_names() {
            if let Some(definition) = definitions.get(name.trim_matches('`')) {
                module.add_signal(definition, &self.namespace);
            }
        }
        Ok(module.source(&self.path.file_name().unwrap_or_default().to_string_lossy()))
    }
}

/// As a Lua string, with nothing in it that could end it or its line.
fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => literal.extend(['\\', letter]),
            _ if letter.is_ascii_control() => literal += &format!("\\{:03}", u32::from(letter)),
            _ => literal.push(letter),
        }
    }
    literal + "\""
}

/// The fields that have a value. A bound at the end of the numbers is none.
fn fields<const N: usize>(fields: [(&str, Option<f64>); N]) -> Vec<String> {
    let field = |(name, value): (&str, Option<f64>)| {
        Some(format!("{name} = {}", value.filter(|value| value.abs() < f64::MAX)?))
    };
    fields.into_iter().filter_map(field).collect()
}

fn limit_fields(limits: SignalLimits) -> Vec<String> {
    match limits {
        SignalLimits::Clamp([min, max]) => fields([("min", Some(min)), ("max", Some(max))]),
        SignalLimits::Wrap(period) => fields([("wrap", Some(period))]),
    }
}

fn track_fields(track: &Track) -> Vec<String> {
    let keys: Vec<_> =
        track.keys().iter().map(|(input, output)| format!("{{{input}, {output}}}")).collect();
    [vec![format!("keys = {{{}}}", keys.join(", "))], fields([("wrap", track.period())])].concat()
}

/// The function of `signals.lua` that makes the signal, and its options.
fn constructor(signal: &Signal) -> (&'static str, Vec<String>) {
    let range = |[min, max]: [f64; 2]| fields([("min", Some(min)), ("max", Some(max))]);
    match signal {
        Signal::Follow { rate, lag, value } => {
            ("follow", fields([("rate", *rate), ("lag", *lag), ("start", *value)]))
        }
        Signal::Integrate { scale, limits, value, .. } => (
            "integrate",
            [fields([("scale", Some(*scale)), ("start", Some(*value))]), limit_fields(*limits)]
                .concat(),
        ),
        Signal::Lookup(track) | Signal::Cycle(track) => ("lookup", track_fields(track)),
        Signal::Wave { wave, period, phase, range: ends } => {
            let shape = format!("shape = \"{wave:?}\"").to_lowercase();
            (
                "wave",
                [
                    vec![shape],
                    fields([("period", Some(*period)), ("phase", Some(*phase))]),
                    range(*ends),
                ]
                .concat(),
            )
        }
        Signal::Timer { trigger: Trigger::Command(_), duration, .. } => {
            ("press_timer", fields([("duration", Some(*duration))]))
        }
        Signal::Timer { trigger: Trigger::Range(_, bounds), duration, .. } => {
            ("range_timer", [range(*bounds), fields([("duration", Some(*duration))])].concat())
        }
        Signal::Toggle { range: ends, is_on } => {
            ("toggle", [range(*ends), vec![format!("is_on = {is_on}")]].concat())
        }
        Signal::Step { step, limits, value } => (
            "stepper",
            [fields([("step", Some(*step)), ("start", Some(*value))]), limit_fields(*limits)]
                .concat(),
        ),
    }
}

impl<'a> XluaWriter<'a> {
    /// The name with underscores, so that it is no keyword and none of Lua's or XLua's globals.
    fn add_global(&mut self, dataref: &'a str) -> String {
        let plain = dataref.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let mut global = format!("dr_{}", plain.trim_end_matches('_'));
        while !self.taken.insert(global.clone()) {
            global.push('_');
        }
        self.globals.insert(dataref, global.clone());
        global
    }

    /// XLua creates no single element, so those of one array become that array.
    fn create_datarefs(&mut self, definitions: impl Iterator<Item = &'a Definition> + Clone) {
        // With each dataref that is writable, the elements that must stay whole numbers.
        let mut writable = IndexMap::<_, Vec<u32>>::new();
        for definition in definitions.clone() {
            let NameParts::Dataref { base, index } = NameParts::parse(&definition.name) else {
                continue;
            };
            let elements =
                index.unwrap_or(0)..index.unwrap_or(0).saturating_add(definition.ty.numbers());
            let length = self.own.entry(base).or_default();
            *length =
                (index.is_some() || definition.ty.is_array()).then_some(elements.end).max(*length);
            if matches!(definition.body, DatarefSource::Constant(_)) {
                let integers = writable.entry(base).or_default();
                if definition.ty.is_integer() {
                    integers.extend(elements);
                }
            }
        }
        for (name, length) in self.own.clone() {
            let global = self.add_global(name);
            let ty = length.map_or("number".into(), |length| format!("array[{length}]"));
            let mut line = format!("{global} = create_dataref({}, \"{ty}\"", string(name));
            if let Some(integers) = writable.get(name) {
                line += ", function()";
                for index in integers {
                    let element = self.own_element(&format!("{name}[{index}]")).unwrap_or_default();
                    line += &format!("\n    {element} = whole({element})");
                }
                line += if integers.is_empty() { " end" } else { "\nend" };
            }
            self.datarefs.push(line + ")");
        }
        for definition in definitions {
            let DatarefSource::Constant(values) = &definition.body else { continue };
            for (index, value) in values.iter().enumerate() {
                let element =
                    if definition.ty.is_array() { format!("[{index}]") } else { String::new() };
                let target =
                    self.own_element(&format!("{}{element}", definition.name)).unwrap_or_default();
                self.datarefs.push(format!("{target} = {}", definition.ty.round(*value)));
            }
        }
    }

    /// The Lua for one of its own numbers, if the name is one.
    fn own_element(&self, name: &str) -> Option<String> {
        let (base, index) = split_index(name);
        let global = &self.globals.get(base)?;
        Some(match self.own.get(base)? {
            Some(_) if index.is_empty() => format!("{global}[0]"),
            Some(_) => format!("{global}{index}"),
            None => global.to_string(),
        })
    }

    /// The Lua for an input. Of a command, that is the `field` of its state.
    fn input(&mut self, name: &'a str, field: &str, namespace: &str) -> String {
        match NameParts::parse(name) {
            NameParts::Absent => "0".into(),
            NameParts::Command(command) => {
                self.commands.insert(command, is_under(command, namespace));
                format!("commands[{}].{field}", string(command))
            }
            NameParts::Dataref { .. } => {
                self.own_element(name).unwrap_or_else(|| format!("number({})", self.found(name)))
            }
        }
    }

    fn found(&mut self, name: &'a str) -> String {
        if !self.globals.contains_key(name) {
            let line = format!("{} = find_dataref({})", self.add_global(name), string(name));
            self.datarefs.push(line);
        }
        self.globals[name].clone()
    }

    fn add_signal(&mut self, definition: &'a Definition, namespace: &str) {
        let DatarefSource::Signal(signal) = &definition.body else { return };
        let counts_presses = matches!(
            signal,
            Signal::Toggle { .. }
                | Signal::Step { .. }
                | Signal::Timer { trigger: Trigger::Command(_), .. }
        );
        let field = if counts_presses { "presses" } else { "held" };
        let mut inputs: Vec<_> =
            definition.inputs.iter().map(|name| self.input(name, field, namespace)).collect();
        if matches!(signal, Signal::Cycle(_)) {
            inputs.push("now".into());
        }
        let (signal, (function, options)) =
            (format!("signals[{}]", string(&definition.name)), constructor(signal));
        self.signals.push(format!("{signal} = {function}({{ {} }})", options.join(", ")));
        let value = format!("{signal}({})", inputs.join(", "));
        let value = if definition.ty == Type::Int { format!("whole({value})") } else { value };
        self.updates.push(format!(
            "    {} = {value}",
            self.own_element(&definition.name).unwrap_or_default()
        ));
    }

    fn source(mut self, file_name: &str) -> String {
        let clock = self.found(CLOCK);
        let commands = self.commands.iter().map(|(name, is_own)| {
            format!("    commands[{0}] = command({0}, {is_own})", string(name))
        });
        let commands = Vec::from_iter(commands.map(|line| line + "\n")).concat();
        let mut body = format!(
            "{datarefs}

local commands, signals = {{}}, {{}}
{signals}

---@param seconds number the length of the frame
local function update(seconds)
    now, elapsed = {clock}, seconds
{updates}
    for _, state in pairs(commands) do state.presses = 0 end
end

-- By now, the other modules have created their commands.
function aircraft_load()
{commands}end

function flight_start() update(0) end
function after_physics() update(SIM_PERIOD) end
function after_replay() update(SIM_PERIOD) end
",
            datarefs = self.datarefs.join("\n"),
            signals = self.signals.join("\n"),
            updates = self.updates.join("\n"),
        );
        for helper in HELPERS.replace('\r', "").trim_end().rsplit("\n\n") {
            let name =
                helper.split("local function ").nth(1).and_then(|rest| rest.split('(').next());
            if name.is_some_and(|name| {
                [" ", "("].iter().any(|before| body.contains(&format!("{before}{name}(")))
            }) {
                body = format!("{helper}\n\n{body}");
            }
        }
        format!(
            "-- An XLua module, written by `objanim export` from {}.
-- Save it as plugins/xlua/scripts/NAME/NAME.lua in the aircraft's folder.

-- The simulator's time and the length of the frame, in seconds.
local now, elapsed = 0, 0

{body}",
            string(file_name)
        )
    }
}
