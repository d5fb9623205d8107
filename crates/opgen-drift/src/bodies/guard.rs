//! Reads the `#if` conditions that op-plugin writes with the macros of its `Version.h`.

use opgen_model::{Timeline, Version};
use opgen_scan::cpp::Condition;
use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::{Span, Text};

use crate::condition::{Active, and, compare, not, or};

pub(super) fn active(conditions: &[Condition<'_>], timeline: &Timeline) -> Active {
    let parse = |text: &str| {
        let text = text.split("/*").next()?.replace(['\\', '\r', '\n'], " ");
        expr::parse(&Text::standing_for(text.trim(), Span::default())).ok()
    };
    let tests: Vec<_> = conditions.iter().map(|condition| (parse(condition.text), condition.holds)).collect();
    Active::when(timeline, |version| {
        tests
            .iter()
            .map(|(test, wanted)| Some(holds(test.as_ref()?, version)? == *wanted))
            .fold(Some(true), and)
    })
}

fn holds(test: &Expr, current: Version) -> Option<bool> {
    let version = |name: &Expr| match name.as_name()? {
        "CURRENT_VERSION" => Some(current),
        "VERSION_NEWEST" => Some(Version { major: u16::MAX, minor: 0 }),
        name => Version::parse(&name.strip_prefix('V')?.replace('R', ".")),
    };
    match &test.kind {
        ExprKind::Number(number) => Some(number != "0"),
        ExprKind::Unary("!", operand) => not(holds(operand, current)),
        ExprKind::Binary("&&", left, right) => and(holds(left, current), holds(right, current)),
        ExprKind::Binary("||", left, right) => or(holds(left, current), holds(right, current)),
        ExprKind::Binary(operator, left, right) => compare(version(left)?, operator, version(right)?),
        ExprKind::Call(callee, bounds) if callee.as_name() == Some("VERSION_BETWEEN") => {
            let [first, last] = &bounds[..] else { return None };
            Some((version(first)?..=version(last)?).contains(&current))
        }
        _ => None,
    }
}
