//! What each op has, and where it comes from: the matter of `opgen show`.

use opgen_model::{Backend, Body, Op};
use opgen_syntax::Span;
use serde::Serialize;

use super::meta::NoMeta;
use super::{Generator, Selected, adapters, config, docs, interface, meta, public_api, shards, wrappers};
use crate::Result;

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
}

impl Generator<'_> {
    /// The ops that are `wanted`, each with all that is generated for it if `with_excerpts`.
    pub fn overview(
        &self,
        wanted: impl Fn(&Op) -> bool,
        with_excerpts: bool,
    ) -> Result<Vec<(Overview, Vec<Excerpt>)>> {
        let describe = |each: &Selected<'_>| {
            Ok((self.describe(each), if with_excerpts { self.excerpts(each)? } else { Vec::new() }))
        };
        self.select().iter().filter(|each| wanted(each.op)).map(describe).collect()
    }

    fn describe(&self, each: &Selected<'_>) -> Overview {
        let (op, version) = (each.op, self.version());
        let obstacle = meta::obstacle(self, each);
        let origin = |generated: bool, hand_written: bool| {
            generated.then_some(Origin::Generated).or(hand_written.then_some(Origin::HandWritten))
        };
        let (no_meta_reason, no_meta_span) = match obstacle {
            Some(NoMeta::Undescribed) => {
                (Some("its body is hand-written, and it has no `meta`".to_owned()), None)
            }
            Some(NoMeta::Outside(outside)) => (Some(outside.reason.clone()), Some(outside.span)),
            _ => (None, None),
        };
        Overview {
            name: op.schema.name.clone(),
            section: op.section.name(),
            schema: op.schema.to_string(),
            adapter: origin(
                matches!(each.variant.body, Body::Launch(_) | Body::Redirect(_)),
                self.has_interface(op),
            ),
            meta: origin(obstacle.is_none(), matches!(obstacle, Some(NoMeta::HandWritten))),
            backward: origin(op.derivative.meets(version), op.own_autograd.meets(version)),
            doc: origin(docs::is_wanted(self, each), self.fork.docstrings.contains(op.schema.base_name())),
            exposed: op.exposed.meets(version),
            deprecated: op.deprecation.is_some(),
            no_meta_reason,
            no_meta_span,
        }
    }

    fn excerpts(&self, each: &Selected<'_>) -> Result<Vec<Excerpt>> {
        let (op, shards) = (each.op, self.features.shards);
        let mut excerpts = Vec::new();
        let mut add = |path: &str, text: String| excerpts.push(Excerpt { path: path.to_owned(), text });
        if self.has_interface(op) {
            let suffix = if self.runs_on(op, Backend::OpApi) || self.runs_on(op, Backend::AclOp) {
                ""
            } else {
                "_sparse"
            };
            add(interface::HEADERS[0].path, interface::declaration(each, suffix));
            add(&shards::path_of(wrappers::STEM, shards, each), wrappers::render(self, each)?);
        }
        if let Some(text) = adapters::render(self, each)? {
            add(&shards::path_of(adapters::STEM, shards, each), text);
        }
        add(&config::path(self, config::FUNCTIONS), config::function(self, op));
        let derivatives =
            self.spec.derivatives.iter().filter(|derivative| derivative.versions.meets(self.version()));
        for derivative in derivatives.filter(|derivative| derivative.schema.name == op.schema.name) {
            add(&config::path(self, config::DERIVATIVES), config::derivative(derivative));
        }
        if meta::obstacle(self, each).is_none() {
            add(meta::PATH, meta::render(self, each)?);
        }
        if docs::is_wanted(self, each) {
            add(docs::PATH, docs::render(self, each)?);
        }
        if op.exposed.meets(self.version()) {
            add(public_api::ALLOWLIST, format!("\"{}\"\n", op.schema.base_name()));
        }
        add(
            public_api::SCHEMAS,
            public_api::entry(&public_api::function_key(op), op.versions, &self.spec.timeline) + "\n",
        );
        Ok(excerpts)
    }
}
