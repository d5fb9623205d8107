//! The templates: those built in, and a project's replacements for some of them.

use std::collections::BTreeSet;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use opgen_syntax::schema::Schema;
use opgen_syntax::{Code, Diagnostic, FileId, Sources, Span};
use serde::Serialize;

use crate::cpp::{self, Needs};
use crate::replaceable::REPLACEABLE;
use crate::{Result, embedded};

pub struct Templates {
    environment: Environment<'static>,
    replaced: Vec<(String, FileId)>,
}

impl Templates {
    /// Each replacement is a template's name, and the file that takes its place.
    pub fn new(replaced: Vec<(String, FileId)>, sources: &Sources) -> Result<Self> {
        let names = || REPLACEABLE.iter().map(|template| template.name);
        if let Some((name, file)) = replaced.iter().find(|(name, _)| !names().any(|known| known == name)) {
            let message = format!("`{name}` is not a template that can be replaced");
            let refusal = Diagnostic::new(Code::InvalidTemplate, Span::new(*file, 0..0), message)
                .help(format!("delete this file; only {} can be", opgen_syntax::listed(names())));
            let is_built_in = embedded::template(name).is_some();
            return Err(Box::new(if is_built_in { refusal } else { refusal.suggest(name, names()) }));
        }
        let mut templates = Self { environment: Environment::new(), replaced };
        templates.fill(sources).map_err(|error| templates.explain(&error))?;
        Ok(templates)
    }

    /// Whether a file is named like a template, even wrongly. A README is not, and nor is an editor's backup.
    pub fn is_meant_as_one(path: &str) -> bool {
        let stem = |path: &str| path.rsplit('/').next()?.split('.').next().map(str::to_owned);
        let has_known_stem = REPLACEABLE.iter().any(|template| stem(template.name) == stem(path));
        path.ends_with(".j2") || has_known_stem && !path.ends_with('~')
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
        environment.set_recursion_limit(100);
        environment.set_loader(|name| Ok(embedded::template(name).map(str::to_owned)));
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

    /// The template includes the support headers of `needs`, which it gets as `support`.
    pub(crate) fn code(&self, name: &str, view: &impl Serialize, needs: Needs) -> Result<cpp::Code> {
        #[derive(Serialize)]
        struct WithSupport<'a, View> {
            support: &'a BTreeSet<String>,
            #[serde(flatten)]
            view: View,
        }
        Ok(cpp::Code { text: self.render(name, &WithSupport { support: &needs.support, view })?, needs })
    }

    /// Fails if a replacement of the template `name` never reads `variable`. `what` describes the part of the op that
    /// would then be lost.
    pub(crate) fn require(&self, name: &str, variable: &str, op: &Schema, what: &str) -> Result<()> {
        let Some((_, file)) = self.replaced.iter().find(|(replaced, _)| replaced == name) else {
            return Ok(());
        };
        let template = self.environment.get_template(name).map_err(|error| self.explain(&error))?;
        if template.undeclared_variables(false).contains(variable) {
            return Ok(());
        }
        let message = format!("`{}` has {what}, which your `{name}` cannot express", op.name);
        let unread = Diagnostic::new(Code::InvalidTemplate, op.name_at.0, message)
            .label(Span::new(*file, 0..0), format!("this template never reads `{variable}`"));
        Err(Box::new(unread.help("make your changes again in the built-in template")))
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
