//! What each op has, and where it comes from: the matter of `opgen show` and `opgen diff`.

use std::collections::BTreeMap;

use opgen_model::Op;
use opgen_model::cann::{GAP, Operator};
use opgen_syntax::Span;
use serde::Serialize;

use crate::generator::NoMeta;
use crate::{Generator, Result, Selected, cann, extension, op_plugin, python};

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
    /// The part of an expression that is that reason.
    #[serde(skip)]
    pub no_meta_span: Option<Span>,
}

/// One op's share of one generated file.
#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub path: String,
    pub text: String,
    /// `None` for a list that only repeats the op's entry.
    #[serde(skip)]
    pub part: Option<Part>,
}

/// What an excerpt is for. Its path cannot tell, since users name packages and kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Adapter,
    Backward,
    CannOperator,
    Declaration,
    Docstring,
    KernelLauncher,
    Meta,
    MetaOrDispatch,
    Wrapper,
}

impl Part {
    /// What a reviewer calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Adapter => "adapter",
            Self::Backward => "backward",
            Self::CannOperator => "CANN operator",
            Self::Declaration => "declaration",
            Self::Docstring => "docstring",
            Self::KernelLauncher => "kernel launcher",
            Self::Meta => "Meta",
            Self::MetaOrDispatch => "Meta or dispatch",
            Self::Wrapper => "wrapper",
        }
    }
}

impl Generator<'_> {
    /// The ops that are `wanted`, each with all that is generated for it if `with_excerpts`.
    pub fn overview(
        &self,
        wanted: impl Fn(&Op) -> bool,
        with_excerpts: bool,
    ) -> Result<Vec<(Overview, Vec<Excerpt>)>> {
        let ops = self.select();
        let project =
            self.spec.package.as_ref().map(|package| extension::Project::extension(self, package, &ops));
        let excerpts = |each| -> Result<Vec<Excerpt>> {
            let mut excerpts = match &project {
                _ if !with_excerpts => return Ok(Vec::new()),
                Some(project) => project.excerpts(each)?,
                None => op_plugin::excerpts(self, each)?,
            };
            excerpts.extend(cann::excerpts(self, each)?);
            Ok(excerpts)
        };
        ops.iter()
            .filter(|each| wanted(each.op))
            .map(|each| Ok((self.describe(each), excerpts(each)?)))
            .collect()
    }

    /// Each shape rule by name, printed from its tree. An op's excerpts only call these.
    pub fn printed_rules(&self) -> BTreeMap<String, String> {
        self.spec.rules.iter().map(|rule| (rule.name.clone(), python::rule(rule))).collect()
    }

    fn describe(&self, each: &Selected<'_>) -> Overview {
        let (op, version) = (each.op, self.version());
        let obstacle = self.no_meta(each);
        let origin = |generated: bool, hand_written: bool| {
            generated.then_some(Origin::Generated).or(hand_written.then_some(Origin::HandWritten))
        };
        let (no_meta_reason, no_meta_span) = match obstacle {
            Some(NoMeta::Undescribed) if each.operator().is_some() => {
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
            adapter: origin(each.has_adapter(), self.has_interface(op)),
            meta: origin(obstacle.is_none(), matches!(obstacle, Some(NoMeta::HandWritten))),
            backward: origin(op.derivative.meets(version), op.own_autograd.meets(version)),
            doc: origin(
                self.spec.package.is_some() || op_plugin::wants_docstring(self, each),
                self.hand_written.docstrings.contains(op.schema.base_name()),
            ),
            exposed: op.exposed.meets(version),
            deprecated: op.deprecation.is_some(),
            no_adapter_reason: each.operator().and_then(Operator::lacks_aclnn),
            no_meta_reason,
            no_meta_span,
        }
    }
}
