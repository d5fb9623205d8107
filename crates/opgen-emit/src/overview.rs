//! What each op has, and where it comes from. `opgen show` and `opgen diff` report this.

use std::collections::BTreeMap;

use opgen_model::cann::{GAP, Operator};
use opgen_model::{Body, NoMeta, Op};
use opgen_syntax::Span;
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::output::{Build, Excerpt};
use crate::{Result, python, targets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Generated,
    HandWritten,
}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub name: String,
    pub section: &'static str,
    pub schema: String,
    pub adapter: Option<Origin>,
    pub meta: Option<Origin>,
    pub backward: Option<Origin>,
    pub doc: Option<Origin>,
    pub exposed: bool,
    pub deprecated: bool,
    /// Why a CANN operator has no generated adapter.
    pub no_adapter_reason: Option<String>,
    /// Why a custom op has no Meta function.
    pub no_meta_reason: Option<String>,
    /// The part of an expression that prevents the Meta function.
    #[serde(skip)]
    pub no_meta_span: Option<Span>,
}

/// Describes the ops that are `wanted`. With `with_excerpts`, each comes with all the code that is generated for it.
pub fn overview(
    context: &Context<'_>,
    wanted: impl Fn(&Op) -> bool,
    with_excerpts: bool,
) -> Result<Vec<(Overview, Vec<Excerpt>)>> {
    let ops = context.select();
    let build = Build::new(context, &ops);
    let excerpts =
        |selected| if with_excerpts { targets::excerpts(&build, selected) } else { Ok(Vec::new()) };
    let wanted = ops.iter().filter(|selected| wanted(selected.op));
    wanted.map(|selected| Ok((describe(context, selected), excerpts(selected)?))).collect()
}

/// Prints each shape rule from its tree, by name. An op's excerpts only show the calls of the rules.
pub fn printed_rules(context: &Context<'_>) -> BTreeMap<String, String> {
    context.spec.rules.iter().map(|rule| (rule.name.clone(), python::Printer::default().rule(rule))).collect()
}

fn describe(context: &Context<'_>, selected: &Selected<'_>) -> Overview {
    let (op, version) = (selected.op, context.version());
    let obstacle = context.no_meta(selected);
    let origin = |generated: bool, hand_written: bool| {
        generated.then_some(Origin::Generated).or(hand_written.then_some(Origin::HandWritten))
    };
    let (no_meta_reason, no_meta_span) = match &obstacle {
        Some(NoMeta::Undescribed)
            if selected.operator().is_some() || matches!(selected.variant.body, Body::Unfinished) =>
        {
            (Some(format!("its entry still has a `{GAP}`")), None)
        }
        Some(NoMeta::Undescribed) => {
            (Some("its body is hand-written, and it has no `meta`".to_owned()), None)
        }
        Some(NoMeta::Outside(outside)) => (Some(outside.reason.clone()), Some(outside.span)),
        _ => (None, None),
    };
    Overview {
        name: op.schema.name.clone(),
        section: op.section.name(),
        schema: op.func.clone(),
        adapter: origin(selected.has_adapter(), context.authorship().has_interface(op)),
        meta: origin(obstacle.is_none(), matches!(obstacle, Some(NoMeta::HandWritten))),
        backward: origin(op.derivative_versions.meets(version), op.own_autograd.meets(version)),
        doc: origin(
            context.authorship().has_docstring(op, version),
            context.hand_written.docstrings.contains(op.schema.base_name()),
        ),
        exposed: op.exposed.meets(version),
        deprecated: op.deprecation.is_some(),
        no_adapter_reason: selected.operator().and_then(Operator::lacks_aclnn),
        no_meta_reason,
        no_meta_span,
    }
}
