use super::*;

rule! {
    /// Controls with unrelated tooltips fire the same command.
    ///
    /// Usually a control was copied, and only its tooltip was changed. The control whose tooltip fits
    /// the command best is taken to be the original.
    "shared-command", Warning,
    bad: "
        ATTR_manip_command hand acme/dome_light Dome light
        TRIS 0 3
        ATTR_manip_command hand acme/dome_light Fuel pump
        TRIS 0 3",
    good: "
        ATTR_manip_command hand acme/dome_light Dome light
        TRIS 0 3
        ATTR_manip_command hand acme/fuel_pump Fuel pump
        TRIS 0 3",
    Object(check),
}

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let mut by_commands = IndexMap::<_, Vec<_>>::new();
    for manipulator in cx.manipulators.without_panels() {
        if !manipulator.commands().is_empty() && !topics(manipulator.tooltip()).is_empty() {
            by_commands.entry(manipulator.commands()).or_default().push(manipulator);
        }
    }
    for (commands, manipulators) in by_commands {
        let path = commands[0].split_once('/').map_or(commands[0], |(_, rest)| rest);
        let named = topics(path);
        let number = numbers(path.rsplit('/').next().unwrap_or(path));
        let fit = |manipulator: &&&Manipulator<'_>| {
            (
                shared(&topics(manipulator.tooltip()), &named),
                numbers(manipulator.tooltip()) == number,
            )
        };
        let Some(original) = manipulators.iter().rev().max_by_key(fit) else { continue };
        let original_topics = topics(original.tooltip());
        for manipulator in &manipulators {
            let own = topics(manipulator.tooltip());
            let own_number = numbers(manipulator.tooltip());
            let is_unrelated = shared(&own, &original_topics) + shared(&own, &named) == 0;
            // As when `COM 2` fires the command of `COM 1`.
            let is_sibling = own == original_topics
                && !number.is_empty()
                && numbers(original.tooltip()) == number
                && own_number.len() == number.len()
                && own_number != number;
            if !is_unrelated && !is_sibling
                || manipulator.statement.line() == original.statement.line()
            {
                continue;
            }
            let [tooltip, other] =
                [manipulator, original].map(|manipulator| quote(manipulator.tooltip().trim()));
            findings
                .add(
                    manipulator.statement,
                    format!(
                        "{tooltip} fires {}, as does {other} on line {}",
                        quote(commands[0]),
                        original.statement.line()
                    ),
                )
                .help("give this control its own command");
        }
    }
}

fn numbers(text: &str) -> Vec<String> {
    words(text).into_iter().filter(|word| word.starts_with(char::is_numeric)).collect()
}

/// The words that say what a control is for.
fn topics(text: &str) -> Vec<String> {
    const GENERAL: [&str; 26] = [
        "and", "button", "click", "close", "cmd", "command", "control", "down", "for", "handle",
        "knob", "lever", "light", "lights", "master", "off", "on", "open", "power", "press",
        "push", "switch", "the", "to", "toggle", "up",
    ];
    let mut words = words(text);
    words.retain(|word| {
        word.chars().count() > 1
            && !word.starts_with(char::is_numeric)
            && !GENERAL.contains(&word.as_str())
    });
    words
}

/// How many of `words` are among `others`, if a word may be cut short or begin a compound.
fn shared(words: &[String], others: &[String]) -> usize {
    let are_alike = |a: &str, b: &str| {
        let has = |long: &str, short: &str| short.len() > 2 && long.contains(short);
        a == b
            || has(a, b)
            || has(b, a)
            || a.len() > 3 && a.get(..4) == b.get(..4) && a.is_char_boundary(4)
    };
    words.iter().filter(|word| others.iter().any(|other| are_alike(word, other))).count()
}
