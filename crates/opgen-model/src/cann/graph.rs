//! What keeps an op out of the graphs that torchair builds for GE. `check` warns of it, and the converter refuses it.

use opgen_syntax::schema::{BaseType, Schema};
use opgen_syntax::{Span, keywords};

use super::{Count, Operator};
use crate::Recipe;

pub struct Obstacle {
    pub span: Span,
    pub reason: String,
    pub cure: &'static str,
    /// Otherwise it stops only some calls.
    pub stops_every_call: bool,
}

impl Operator {
    pub fn obstacles(&self, schema: &Schema, recipe: &Recipe) -> Vec<Obstacle> {
        let mut found = Vec::new();
        let mut add = |span, reason, cure, stops_every_call| {
            found.push(Obstacle { span, reason, cure, stops_every_call });
        };
        for output in &self.outputs {
            let name = &output.variable;
            let is_set_by_cann =
                self.has_own_definition() && self.sources.iter().all(|it| it.filled.contains(&output.name));
            if let Some(filled) = recipe.output(name).filter(|it| it.fill.is_some() && !is_set_by_cann) {
                let cure = "let the kernel write all of it, or give it `InitValue` in an `OpDef` of your own";
                add(filled.name.span(), format!("only the adapter fills `{name}`"), cure, true);
            }
            let Some(argument) = schema.argument(name) else { continue };
            let span = argument.name_at.0;
            if output.count == Count::Dynamic {
                let reason = format!("torchair cannot write a list, such as `{name}`");
                add(span, reason, "pass its tensors one by one", true);
            } else if !self.is_in_place(output) {
                let reason =
                    format!("torchair writes only an operator's inputs, and `{name}` is an out argument");
                add(span, reason, "make it a result, or move it before `*`", true);
            } else if recipe.returns.contains(name) {
                let reason = format!("torch cannot functionalize an op that returns its argument `{name}`");
                add(span, reason, "return `()`, or only new tensors", true);
            } else if argument.ty.is_optional() {
                add(span, format!("torchair cannot write `{name}` when it is None"), "drop the `?`", false);
            }
        }
        for argument in self.attributes.iter().filter_map(|attribute| schema.argument(&attribute.variable)) {
            let (name, span) = (&argument.name, argument.name_at.0);
            if argument.ty.holds_tensors() {
                let reason = format!("torchair cannot make an attribute of the tensor `{name}`");
                add(span, reason, "make it an input", true);
            } else if argument.ty.base() == BaseType::SymInt {
                let reason = format!("the attribute `{name}` has to be a constant, and a `SymInt` may vary");
                add(span, reason, "write `int`, so that torch compiles a graph for each value", false);
            }
        }
        for argument in schema.arguments.iter().filter(|it| it.keyword_only && keywords::is_python(&it.name))
        {
            let reason = format!("torch cannot compile a keyword argument named `{}`", argument.name);
            add(argument.name_at.0, reason, "rename it, or move it before `*`", false);
        }
        found
    }
}
