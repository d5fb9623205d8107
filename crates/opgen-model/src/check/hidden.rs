//! Finds a name of the spec that hides a helper which the entry's C++ calls.

use foldhash::HashMap;
use opgen_syntax::expr::ExprKind;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use crate::lower::Lowered;
use crate::shape::{Cpp, Expression, is_built_in};
use crate::{Body, Section, Step, Variant};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let adapters =
        lowered.ops.iter().flat_map(|op| op.variants.iter().map(move |variant| (op, in_order(variant))));
    for (op, expressions) in adapters.filter(|(_, expressions)| !expressions.is_empty()) {
        let mut variables: HashMap<&str, Option<Span>> =
            op.schema.declared().map(|(name, span)| (name, Some(span))).collect();
        for (expression, defined) in expressions {
            // A local is in scope in its own value. One that opgen cannot type may be a lambda.
            variables.extend(defined.filter(|_| expression.meaning().is_ok()).map(|name| (name, None)));
            let Some(cpp) = expression.cpp() else { continue };
            for (name, span) in helpers(cpp) {
                let custom = lowered.overloads(name).find(|op| op.section == Section::Custom);
                let as_op = custom.filter(|_| is_built_in(name) || matches!(name, "SIZE" | "N"));
                let Some(declared) =
                    variables.get(name).copied().or(as_op.map(|op| Some(op.schema.name_at.0)))
                else {
                    continue;
                };
                let message = format!(
                    "the specs give `{name}` a meaning of their own, which hides the one needed here"
                );
                let hidden = Diagnostic::new(Code::DuplicateName, span, message)
                    .help("rename the other, or write this one with its namespace");
                report.push(
                    declared.into_iter().fold(hidden, |hidden, span| hidden.label(span, "declared here")),
                );
            }
        }
    }
}

/// An adapter's expressions, each with the local that it defines.
fn in_order(variant: &Variant) -> Vec<(&Expression, Option<&str>)> {
    let Variant { recipe, body, .. } = variant;
    let launched: Vec<&Expression> = match body {
        Body::Launch(launch) => launch.expressions().collect(),
        Body::Kernel(launch) => launch.expressions().collect(),
        Body::Redirect(_) => Vec::new(),
        // Their checks are printed by opgen, and call no helper.
        Body::HandWritten | Body::Described | Body::Unfinished => return Vec::new(),
    };
    let steps = recipe.steps.iter().map(|step| match step {
        Step::Let { name, value } => (value, Some(name.as_str())),
        Step::Check { condition, .. } => (condition, None),
    });
    let later = recipe.expressions().skip(recipe.steps.len()).chain(launched);
    steps.chain(later.map(|expression| (expression, None))).collect()
}

/// The functions that it calls with no namespace, and the names among its template arguments.
fn helpers(cpp: &Cpp) -> Vec<(&str, Span)> {
    let mut found = Vec::new();
    cpp.syntax.walk(&mut |part| {
        let (name, range) = match &part.kind {
            ExprKind::Call(callee, _) => (callee.as_name(), &callee.range),
            ExprKind::Braces(ty, _) => (ty.as_deref(), &part.range),
            _ => return,
        };
        let words = name.into_iter().flat_map(|name| name.split(['<', '>', ',']));
        found.extend(words.map(|word| (word.trim(), cpp.text.span_of(range.clone()))));
    });
    found
}
