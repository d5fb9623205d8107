//! The templates: those built in, and a fork's replacements for some of them.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use opgen_syntax::{Code, Diagnostic, FileId, Sources, Span};
use serde::Serialize;

use crate::Result;
use crate::file::embed;

const BUILT_IN: &[(&str, &str)] = embed![".":
    "cann/CMakeLists.txt.j2",
    "cann/expect.py.j2",
    "cann/host/CMakeLists.txt.j2",
    "cann/host/entry.cpp.j2",
    "cann/op_def.cpp.j2",
    "cann/op_info.ini.j2",
    "cann/op_proto.cc.j2",
    "cann/op_proto.h.j2",
    "cann/packages.txt.j2",
    "cann/plugin.cc.j2",
    "cann/rule.cpp.j2",
    "cann/start/aicpu.cc.j2",
    "cann/start/aicpu.h.j2",
    "cann/start/kernel.cpp.j2",
    "cann/start/tbe.py.j2",
    "cann/start/tiling.cpp.j2",
    "cann/start/tiling.h.j2",
    "common/adapter.cpp.j2",
    "common/docstring.txt.j2",
    "common/redirect.cpp.j2",
    "common/shapes.h.j2",
    "extension/CMakeLists.txt.j2",
    "extension/__init__.py.j2",
    "extension/__init__.pyi.j2",
    "extension/adapters.cpp.j2",
    "extension/autograd.cpp.j2",
    "extension/autograd_kernel.cpp.j2",
    "extension/kernels.cpp.j2",
    "extension/library.cpp.j2",
    "extension/ops.h.j2",
    "extension/pyproject.toml.j2",
    "kernel/CMakeLists.txt.j2",
    "kernel/launch.cpp.j2",
    "kernel/launcher.asc.j2",
    "kernel/launchers.asc.j2",
    "op-plugin/adapters.cpp.j2",
    "op-plugin/atb.cpp.j2",
    "op-plugin/atb.h.j2",
    "op-plugin/docs.py.j2",
    "op-plugin/interface.h.j2",
    "op-plugin/meta.py.j2",
    "op-plugin/meta_function.py.j2",
    "op-plugin/wrapper.cpp.j2",
    "op-plugin/wrappers.cpp.j2",
    "testing/references.py.j2",
    "testing/test_ops.py.j2",
];

pub struct Templates {
    environment: Environment<'static>,
    replaced: Vec<(String, FileId)>,
}

impl Templates {
    /// Each replacement is a template's name, and the file that takes its place.
    pub fn new(replaced: Vec<(String, FileId)>, sources: &Sources) -> Result<Self> {
        let mut templates = Self { environment: Environment::new(), replaced };
        templates.fill(sources).map_err(|error| templates.explain(&error))?;
        let names = || BUILT_IN.iter().map(|(name, _)| *name);
        match templates.replaced.iter().find(|(name, _)| !names().any(|known| known == name)) {
            None => Ok(templates),
            Some((name, file)) => {
                let unknown = Diagnostic::new(
                    Code::InvalidTemplate,
                    Span::new(*file, 0..0),
                    format!("opgen has no template called `{name}`"),
                );
                Err(Box::new(
                    unknown
                        .help(format!("the templates are {}", opgen_syntax::listed(names())))
                        .suggest(name, names()),
                ))
            }
        }
    }

    fn fill(&mut self, sources: &Sources) -> std::result::Result<(), minijinja::Error> {
        let environment = &mut self.environment;
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .keep_trailing_newline(true)
                .build()?,
        );
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        // Nearly every value is a string, which needs none of the default formatter's work.
        environment.set_formatter(|out, state, value| match value.as_str() {
            Some(text) => Ok(out.write_str(text)?),
            None => minijinja::escape_formatter(out, state, value),
        });
        environment.set_recursion_limit(100);
        for (name, text) in BUILT_IN {
            environment.add_template(name, text)?;
        }
        for (name, file) in &self.replaced {
            environment.add_template_owned(name.clone(), sources.text(*file).to_owned())?;
        }
        Ok(())
    }

    pub(crate) fn render(&self, name: &str, view: &impl Serialize) -> Result<String> {
        self.environment
            .get_template(name)
            .and_then(|template| template.render(Serde(view)))
            .map_err(|error| self.explain(&error))
    }

    fn explain(&self, error: &minijinja::Error) -> Box<Diagnostic> {
        let message = error
            .detail()
            .map_or_else(|| error.kind().to_string(), |detail| format!("{}: {detail}", error.kind()));
        let span = match self.replaced.iter().find(|(name, _)| Some(name.as_str()) == error.name()) {
            Some((_, file)) => Span::new(*file, error.range().unwrap_or_default()),
            // A built-in template can only fail when a replacement includes it with the wrong variables.
            None => self.replaced.first().map(|(_, file)| Span::new(*file, 0..0)).unwrap_or_default(),
        };
        Box::new(Diagnostic::new(
            Code::InvalidTemplate,
            span,
            format!("this template cannot be rendered: {message}"),
        ))
    }
}
