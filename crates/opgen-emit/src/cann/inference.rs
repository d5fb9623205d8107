//! An entry's shape rule as one function, which serves an operator's inference and its verifier.

use std::collections::{BTreeMap, HashSet};

use opgen_model::cann::{GAP, Operator};
use opgen_model::shape::{Expression, Term, TermKind};
use opgen_model::{Output, Step};
use opgen_syntax::schema::BaseType;
use serde::Serialize;

use super::Declared;
use super::term::{self, Printer};
use crate::cpp::{self, Names};

#[derive(Serialize)]
struct View {
    rules: Vec<String>,
    node: String,
    statements: Vec<String>,
}

/// Renders the function. The inner error says why there can be none.
pub(super) fn render(declared: Declared<'_, '_>) -> crate::Result<Result<String, String>> {
    match view(declared) {
        Ok(view) => declared.context.templates.render("cann/rule.cpp.j2", &view).map(Ok),
        Err(reason) => Ok(Err(reason)),
    }
}

fn view(Declared { selected, operator, .. }: Declared<'_, '_>) -> Result<View, String> {
    if operator.has_gaps {
        return Err(format!("the entry still has a {GAP}"));
    }
    let recipe = &selected.variant.recipe;
    let steps = recipe.inference_steps();
    let lets = steps
        .iter()
        .filter_map(|step| if let Step::Let { name, .. } = step { Some(name.as_str()) } else { None });
    let printer = Printer { lazy: lets.collect() };
    let declared = selected.op.schema.declared().map(|(name, _)| name);
    let node = Names::new(declared.chain(printer.lazy.iter().copied())).fresh("node");
    let mut function = Function { printer, node, terms: Vec::new(), statements: Vec::new() };
    steps.iter().try_for_each(|step| function.step(step))?;
    let mut read = HashSet::new();
    for (index, operand) in operator.outputs.iter().enumerate() {
        let output = recipe.output(&operand.variable);
        let (shape, dtype) = match output.filter(|output| output.role.shape().is_some()) {
            Some(output) => function.output(output)?,
            None if operator.is_in_place(operand)
                && selected
                    .op
                    .schema
                    .argument(&operand.variable)
                    .is_some_and(|it| it.ty.element().is_none() && !it.ty.is_optional()) =>
            {
                read.insert(operand.variable.as_str());
                (format!("{}.sizes()", operand.variable), format!("{}.scalar_type()", operand.variable))
            }
            None => return Err(format!("the caller chooses the shape of {}", operand.name)),
        };
        let Function { node, statements, .. } = &mut function;
        statements.push(format!(
            "{node}.output({index}, \"{}\", [&] {{ return {shape}; }}, [&] {{ return {dtype}; }});",
            operand.name
        ));
    }

    let mut called = BTreeMap::new();
    for term in &function.terms {
        read.extend(term.variables());
        term::add_called_rules(term, &mut called);
    }
    read.retain(|name| !function.printer.lazy.contains(name));
    Ok(View {
        rules: called.into_values().map(term::rule).collect(),
        statements: [bindings(operator, read, &function.node)?, function.statements].concat(),
        node: function.node,
    })
}

/// Declares a local for each input and attribute that is in `read`.
fn bindings(operator: &Operator, mut read: HashSet<&str>, node: &str) -> Result<Vec<String>, String> {
    let inputs = operator
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| input.list.is_none())
        .map(|(index, input)| (index, &input.variable, &input.name, input.count.name().to_owned()));
    let is_readable = |kind: opgen_model::cann::AttributeKind| {
        kind.suits_aclnn() || (kind.base, kind.depth) == (BaseType::ScalarType, 0)
    };
    let attributes =
        operator.attributes.iter().enumerate().filter(|(_, attribute)| is_readable(attribute.kind));
    let attributes = attributes.map(|(index, attribute)| {
        (index, &attribute.variable, &attribute.name, format!("{}_attribute", attribute.kind.name))
    });
    let bindings = inputs
        .chain(attributes)
        .filter(|(_, variable, ..)| read.remove(variable.as_str()))
        .map(|(index, variable, name, method)| {
            format!("const auto {variable} = {node}.{method}({index}, \"{name}\");")
        })
        .collect();
    read.into_iter()
        .min()
        .map_or(Ok(bindings), |name| Err(format!("the rule reads {name}, which inference is not given")))
}

struct Function<'a> {
    printer: Printer<'a>,
    node: String,
    /// The terms that have been printed so far.
    terms: Vec<&'a Term>,
    statements: Vec<String>,
}

impl<'a> Function<'a> {
    fn print(&mut self, expression: &'a Expression) -> Result<String, String> {
        let term = expression.meaning().map_err(|outside| outside.reason.clone())?;
        self.terms.push(term);
        Ok(self.printer.typed(term))
    }

    /// Prints a step so that its value is worked out only where it is read, because dtype inference has no shapes.
    fn step(&mut self, step: &'a Step) -> Result<(), String> {
        let (text, node) = (self.print(step.expression())?, &self.node);
        match step {
            Step::Check { message, .. } => {
                self.statements
                    .push(format!("{node}.check({}, [&] {{ return {text}; }});", cpp::string(message)));
            }
            Step::Let { name, value } => {
                self.statements.push(format!("const auto {name} = [&] {{ return {text}; }};"));
                if matches!(value, Expression::Own(Term { kind: TermKind::Lookup { default: None, .. }, .. }))
                {
                    self.statements.push(format!("{name}();"));
                }
            }
        }
        Ok(())
    }

    fn output(&mut self, output: &'a Output) -> Result<(String, String), String> {
        let (size, dtype, when) = output.role.shape().ok_or_else(String::new)?;
        let (size, dtype) = (self.print(size)?, self.print(dtype)?);
        Ok(match when {
            Some((condition, _)) => {
                (format!("({}) ? {size} : opgen::Shape{{0}}", self.print(condition)?), dtype)
            }
            None => (size, dtype),
        })
    }
}
