//! Keys that cannot stand beside one that generates the adapter.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::{Lowered, Written};

/// The keys that each generate an adapter.
const ADAPTER_KEYS: [&str; 3] = ["gen_opapi", "gen_kernel", "gen_operator"];

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    lowered.written.iter().for_each(|written| check_entry(written, report));
}

fn check_entry(written: &Written<'_>, report: &mut Diagnostics) {
    let keys = written.node.as_map().unwrap_or_default();
    let place = |name: &str| keys.iter().find(|(key, _)| key.as_str() == name).map(|(key, _)| key.span());
    if let Some((body, checks)) = place("from_binding").zip(place("checks")) {
        let message = "an op cannot have both `checks` and `from_binding`";
        let conflict = Diagnostic::new(Code::ConflictingKeys, checks, message);
        report
            .push(conflict.label(body, "torch calls this body directly").help("put the checks in the body"));
    }
    let Some((adapter, generated)) = ADAPTER_KEYS.into_iter().find_map(|key| Some((key, place(key)?))) else {
        return;
    };
    let others = ADAPTER_KEYS
        .into_iter()
        .filter(|key| *key != adapter)
        .map(|key| (key, "each of them generates the adapter".to_owned()));
    let conflicts = [
        ("meta", format!("the Meta function already comes from `{adapter}`")),
        ("from_binding", "remove it, and the adapter takes the place of the binding's body".to_owned()),
        ("structured_delegate", "the op that it delegates to has the adapter".to_owned()),
    ];
    let conflicts = conflicts.into_iter().filter(|(key, _)| (*key, adapter) != ("meta", "gen_opapi"));
    for (other, why) in conflicts.chain(others) {
        if let Some(span) =
            place(other).filter(|_| !written.sets.op_api.is_empty() || adapter == "gen_operator")
        {
            let message = format!("an op cannot have both `{other}` and `{adapter}`");
            let conflict = Diagnostic::new(Code::ConflictingKeys, span, message);
            report.push(conflict.label(generated, "the adapter is generated").help(why));
        }
    }
}
