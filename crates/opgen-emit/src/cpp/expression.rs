//! An expression in code that runs on real tensors: its author's text where that is C++, and
//! otherwise the printed tree.

use std::collections::HashMap;

use opgen_model::shape::{Cpp, Expression, Reading, Term, TermKind, Ty};
use opgen_model::{ErrorCode, Output};
use opgen_scan::cpp::tokens;
use opgen_syntax::expr::{Expr, ExprKind};

use super::guards::{self, Edit, Origin};
use super::{string, symbolic};
use crate::printing::joined;

/// How an author's text is changed on its way into an adapter.
#[derive(Clone, Default)]
pub(crate) struct Spelling {
    /// The locals that stand in for names, or for other parts with exactly this text.
    pub renamed: HashMap<String, String>,
    /// Whether the code has the locals and the stand-ins that op-plugin's generator gives it.
    pub has_parity: bool,
    /// Whether the code raises an error where it would crash.
    pub is_guarded: bool,
}

impl Spelling {
    pub fn guarded() -> Self {
        Self { is_guarded: true, ..Self::default() }
    }

    /// The same spelling, with other stand-ins.
    pub fn renaming(&self, renamed: HashMap<String, String>) -> Self {
        Self { renamed, ..*self }
    }

    /// The keys of `renamed` that an expression has in it.
    pub fn renamed_in(&self, expression: &Expression) -> Vec<String> {
        let mut parts = expression.names();
        if let Some(cpp) = expression.cpp() {
            cpp.syntax.walk(&mut |part| parts.push(&cpp.text[part.range.clone()]));
        }
        parts.into_iter().filter(|part| self.renamed.contains_key(*part)).map(str::to_owned).collect()
    }
}

/// Prints an expression, and tells whether the text calls a guard. `aliases` has the variables that are renamed
/// everywhere.
pub(super) fn concrete(
    expression: &Expression,
    spelling: &Spelling,
    aliases: &HashMap<String, String>,
) -> (String, bool) {
    match expression {
        Expression::Understood(cpp, _) => as_written(cpp, spelling, aliases, Origin::Understood),
        Expression::Foreign(cpp, _) => as_written(cpp, spelling, aliases, Origin::Foreign),
        Expression::Own(term) => {
            (settled(term, &|name| spelling.renamed.get(name).or(aliases.get(name))), false)
        }
    }
}

/// Whether two expressions are spelt alike, so that one local can hold both.
pub(crate) fn is_same(one: &Expression, other: &Expression) -> bool {
    let spelt = |expression| concrete(expression, &Spelling::default(), &HashMap::new()).0;
    spelt(one) == spelt(other)
}

/// Whether one `if` can make both outputs.
pub(crate) fn share_condition(one: &Output, other: &Output) -> bool {
    one.role.when().zip(other.role.when()).is_some_and(|(one, other)| is_same(one, other))
}

/// Prints a value so that it holds no symbolic size.
pub(super) fn settled<'n>(term: &Term, renamed: &impl Fn(&str) -> Option<&'n String>) -> String {
    let mut term = term.clone();
    term.rename(renamed);
    let may_hold_symbols = match &term.ty {
        Ty::List(item) => **item == Ty::Int || item.is_shape(),
        _ => term.symbolic,
    };
    match symbolic(&term) {
        text if may_hold_symbols && !matches!(term.kind, TermKind::Variable(_)) => {
            format!("opgen::concrete({text})")
        }
        text => text,
    }
}

pub(crate) fn check(
    condition: String,
    op: &str,
    message: &str,
    ErrorCode(code): ErrorCode,
    readings: &[Reading],
) -> String {
    // The preprocessor splits a macro's arguments at commas in braces and angle brackets.
    let is_fragile = condition.contains(',') && condition.contains(['{', '<']);
    let condition = if is_fragile { format!("({condition})") } else { condition };
    let shown = joined(readings, |Reading { text, term }| format!("{}, {}", string(text), symbolic(term)));
    let shown = if shown.is_empty() { shown } else { format!("opgen::shown({shown}), ") };
    format!(
        "TORCH_CHECK({condition}, {}, {shown}OPS_ERROR(ErrCode::{code}));",
        string(&format!("{op}: {message}"))
    )
}

fn as_written(
    cpp: &Cpp,
    spelling: &Spelling,
    aliases: &HashMap<String, String>,
    origin: Origin,
) -> (String, bool) {
    let (mut edits, mut left_alone, mut renamed_until, mut has_guards) = (Vec::new(), Vec::new(), 0, false);
    cpp.syntax.walk(&mut |part: &Expr| {
        if part.range.start < renamed_until {
            return;
        }
        let text = &cpp.text[part.range.clone()];
        let stand_in = spelling.renamed.get(text).filter(|_| !left_alone.contains(&part.range));
        if let Some(local) = stand_in.or_else(|| aliases.get(text)) {
            edits.push((part.range.clone(), local.as_str().into()));
            renamed_until = part.range.end;
            return;
        }
        if matches!(part.kind, ExprKind::Opaque) {
            edits.extend(aliases_in(&cpp.text, text, aliases));
        }
        if spelling.is_guarded {
            let guards = guards::edits(&cpp.text, part, origin, guards::from_header);
            has_guards |= !guards.is_empty();
            edits.extend(guards);
        }
        if spelling.has_parity
            && let ExprKind::Member { object, name, .. } = &part.kind
            && object.as_name().is_some()
            // op-plugin's generator calls only these methods on a tensor's stand-in.
            && !matches!(name.as_str(), "sizes" | "scalar_type" | "device" | "options")
        {
            left_alone.push(object.range.clone());
        }
    });
    let text = super::on_one_line(&guards::apply(&cpp.text, edits));
    let text = match (cpp.implied_method, &cpp.syntax.kind) {
        (None, _) => text,
        (Some(method), ExprKind::Ternary(..) | ExprKind::Unary(..)) => format!("({text}).{method}()"),
        (Some(method), _) => format!("{text}.{method}()"),
    };
    (text, has_guards)
}

/// Renames the variables in a `part` of an author's `text` that has no tree, such as a lambda.
pub(super) fn aliases_in<'a>(text: &str, part: &str, aliases: &'a HashMap<String, String>) -> Vec<Edit<'a>> {
    let words = tokens(part);
    let is_member =
        |index: usize| words[..index].last().is_some_and(|before| matches!(*before, "." | "->" | "::"));
    let free = words.iter().enumerate().filter(|(index, _)| !is_member(*index));
    free.filter_map(|(_, word)| Some((opgen_scan::range_in(text, word), aliases.get(*word)?.as_str().into())))
        .collect()
}
