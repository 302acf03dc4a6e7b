//! Rules about what can be clicked in a cockpit.

mod bad_detents;
mod incomplete_manipulator;
mod manipulator_outside_cockpit;
mod stray_modifier;
mod undeclared_region;
mod unused_manipulator;

use super::*;

pub(super) static RULES: &[&Rule] = &[
    &incomplete_manipulator::RULE,
    &unused_manipulator::RULE,
    &stray_modifier::RULE,
    &bad_detents::RULE,
    &manipulator_outside_cockpit::RULE,
    &undeclared_region::RULE,
];

fn is_manipulator(line: Statement<'_>) -> bool {
    line.directive().section() == Section::Sets(Group::Manipulator)
}

/// Each manipulator with the lines that modify it, and the lines that have none to modify.
fn modified<'a>(cx: &Context<'a>) -> Vec<(Option<Statement<'a>>, Vec<Statement<'a>>)> {
    let mut all = vec![(None, Vec::new())];
    for line in cx.object.statements() {
        let last = all.len() - 1;
        match line.directive() {
            _ if is_manipulator(line) => all.push((Some(line), Vec::new())),
            directive if directive.section() == Section::Modifier => all[last].1.push(line),
            directive if ends_manipulator(directive) && all[last].0.is_some() => {
                all.push((None, Vec::new()))
            }
            _ => {}
        }
    }
    all
}

fn ends_manipulator(directive: Directive) -> bool {
    use Directive::*;
    matches!(directive, ManipNone | Cockpit | UseCockpitRegion | NoCockpit | Lod)
}
