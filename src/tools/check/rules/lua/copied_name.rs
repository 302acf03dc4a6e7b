use super::*;
use std::hash::BuildHasher;

rule! {
    /// A block is a copy of another with one name changed, but one use of the old name is left.
    ///
    /// The copy for the second engine then reads or writes the first one's value. The names must differ only in
    /// their digits, or in left and right.
    "copied-name", Warning,
    bad: "
        TRIS 0 3
        --- plugins/xlua/scripts/m/m.lua
        function after_physics()
          if rpm1 > 10 then rpm1 = rpm1 - 1 else rpm1 = 0 end
          if rpm2 > 10 then rpm2 = rpm1 - 1 else rpm2 = 0 end
        end
        rpm1, rpm2 = 0, 0",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        function after_physics()
          if rpm1 > 10 then rpm1 = rpm1 - 1 else rpm1 = 0 end
          if rpm2 > 10 then rpm2 = rpm2 - 1 else rpm2 = 0 end
        end
        rpm1, rpm2 = 0, 0",
    Script(check),
}

/// A smaller statement is too often like another by chance.
const FEWEST_NODES: usize = 8;

fn check(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    // A sum over the nodes so far, from which the shape of any run of them follows.
    let mut sums = vec![0_u64];
    for node in cx.script.expressions() {
        sums.push(sums[node.id].wrapping_add(shape(node)));
    }
    let mut statements =
        Vec::from_iter(cx.script.statements().map(|statement| statement.nodes.clone()));
    statements.retain(|nodes| nodes.len() >= FEWEST_NODES);
    statements.sort_by_key(|nodes| nodes.start);
    let mut latest = FxHashMap::default();
    let mut told = FxHashSet::default();
    for copy in statements {
        let shape = sums[copy.end].wrapping_sub(sums[copy.start]);
        let Some(original) = latest.insert((shape, copy.len()), copy.clone()) else { continue };
        let pairs = Vec::from_iter(
            original.zip(copy).map(|pair| <[_; 2]>::from(pair).map(|id| cx.script.at(id))),
        );
        if let Some((left_over, meant, line)) = left_over(&pairs)
            && told.insert(left_over.id)
        {
            let old = quote(left_over.text());
            findings
                .add(
                    cx.place(left_over),
                    format!(
                        "this is a copy of line {line} in which each other {old} has become {}",
                        quote(meant)
                    ),
                )
                .guess(left_over.text(), Some(meant));
        }
    }
}

fn is_name(node: Expression<'_>) -> bool {
    matches!(node.kind, NodeKind::Global | NodeKind::Local(_) | NodeKind::Key)
}

/// A number for its kind and its operator. All names have the same one.
fn shape(node: Expression<'_>) -> u64 {
    let operator = match node.kind {
        _ if is_name(node) => return 1,
        NodeKind::Binary(operator, ..) | NodeKind::Unary(operator, _) => operator,
        _ => "",
    };
    // Squared, since sums of this hash alone would often be equal.
    FxBuildHasher.hash_one((std::mem::discriminant(node.kind()), operator)).wrapping_pow(2)
}

/// The one use of a name that the copy has kept, the name that the others became, and the original's line.
fn left_over<'a>(pairs: &[[Expression<'a>; 2]]) -> Option<(Expression<'a>, &'a str, u32)> {
    if pairs.iter().any(|&[old, new]| is_name(old) != is_name(new)) {
        return None;
    }
    // A name must have changed twice, and stayed once.
    if pairs.iter().filter(|[old, new]| is_name(*old) && old.text() != new.text()).count() < 2 {
        return None;
    }
    let mut uses = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for &[old, new] in pairs.iter().filter(|[old, _]| is_name(*old)) {
        uses.entry(old.text()).or_default().push([old, new]);
    }
    uses.iter().find_map(|(&name, pairs)| {
        let (kept, changed): (Vec<&[_; 2]>, Vec<_>) =
            pairs.iter().partition(|[_, new]| new.text() == name);
        let ([[old, kept]], [[_, first], _, ..]) = (&kept[..], &changed[..]) else { return None };
        let meant = first.text();
        let is_renamed =
            changed.iter().all(|[_, new]| new.text() == meant) && !uses.contains_key(meant);
        (is_renamed && twins_name(meant) == twins_name(name)).then_some((*kept, meant, old.line))
    })
}
