//! One op's share of each file, for `opgen show`.

use opgen_model::Backend;

use super::{adapters, config, docs, interface, meta, public_api, shards, wrappers};
use crate::{Excerpt, Generator, Part, Result, Selected, docstring, kernel};

pub(crate) fn excerpts(generator: &Generator<'_>, each: &Selected<'_>) -> Result<Vec<Excerpt>> {
    let (op, shards) = (each.op, generator.features.shards);
    let mut excerpts = Vec::new();
    let mut add =
        |part, path: &str, text: String| excerpts.push(Excerpt { path: path.to_owned(), text, part });
    if generator.has_interface(op) {
        let suffix = if generator.runs_on(op, Backend::OpApi) || generator.runs_on(op, Backend::AclOp) {
            ""
        } else {
            "_sparse"
        };
        add(Some(Part::Declaration), interface::HEADERS[0].path, interface::declaration(each, suffix));
        add(
            Some(Part::Wrapper),
            &shards::path_of(wrappers::STEM, shards, each),
            wrappers::render(generator, each)?,
        );
    }
    if let Some(text) = adapters::render(generator, each)? {
        add(Some(Part::Adapter), &shards::path_of(adapters::STEM, shards, each), text);
    }
    if let Some(launch) = each.kernel() {
        add(
            Some(Part::KernelLauncher),
            &kernel::launcher_path(super::ROOT, launch),
            kernel::launchers(generator, each, launch)?,
        );
    }
    add(None, &config::path(generator, config::FUNCTIONS), config::function(generator, op));
    if let Some(derivative) = generator.derivative(op) {
        add(
            Some(Part::Backward),
            &config::path(generator, config::DERIVATIVES),
            config::derivative(derivative),
        );
    }
    if generator.no_meta(each).is_none() {
        add(Some(Part::Meta), meta::PATH, meta::render(generator, each)?);
    }
    if docs::is_wanted(generator, each) {
        add(Some(Part::Docstring), docs::PATH, docstring::render(generator, "torch_npu", each)?);
    }
    if op.exposed.meets(generator.version()) {
        add(None, public_api::ALLOWLIST, format!("\"{}\"\n", op.schema.base_name()));
    }
    add(
        None,
        public_api::SCHEMAS,
        public_api::entry(&public_api::function_key(op), op.versions, &generator.spec.timeline) + "\n",
    );
    Ok(excerpts)
}
