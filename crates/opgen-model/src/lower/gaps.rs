//! The `TODO`s that `opgen import` leaves where its source does not say something.

use opgen_syntax::decode::Entries;
use opgen_syntax::{Code, Diagnostic, Diagnostics, expr};

use crate::cann::GAP;
use crate::spec::body::{Exec, GenOpapi, OutputKeys};

const UNTIL_THEN: &str = "until then the op has no adapter, Meta or inference";

/// Reports the gaps, and says whether there are any.
pub(super) fn in_outputs(outputs: &Entries<OutputKeys>, report: &mut Diagnostics) -> bool {
    let mut found = false;
    for (name, output) in outputs.iter() {
        let keys = [
            ("for", output.each.as_ref()),
            ("size", output.size.as_deref()),
            ("dtype", output.dtype.as_deref()),
            ("when", output.when.as_deref()),
        ];
        let gaps: Vec<_> = keys
            .into_iter()
            .filter_map(|(key, text)| Some((key, text.filter(|text| ***text == *GAP)?)))
            .collect();
        if let Some((_, first)) = gaps.first() {
            let what = gaps.iter().map(|(key, _)| format!("`{key}`")).collect::<Vec<_>>().join(" and ");
            let gap = Diagnostic::new(
                Code::Unfinished,
                first.span(),
                format!("the output `{name}` still needs its {what}"),
            );
            report.push(gap.help(format!("{UNTIL_THEN}; `size: x` is the shape of `x`")));
            found = true;
        }
    }
    found
}

/// Reports the gaps in a whole `gen_opapi`, and says whether there are any.
pub(super) fn in_adapter(keys: &GenOpapi, report: &mut Diagnostics) -> bool {
    let operands = match &keys.exec {
        Some(Exec::Call(call)) if call.contains(GAP) => expr::parse_list(call).unwrap_or_default(),
        _ => Vec::new(),
    };
    let mut found = in_outputs(&keys.outputs, report);
    for gap in operands.iter().filter(|operand| operand.as_str() == GAP) {
        let unsaid = Diagnostic::new(Code::Unfinished, gap.span(), "`exec` still needs this argument");
        report.push(unsaid.help(UNTIL_THEN));
        found = true;
    }
    found
}
