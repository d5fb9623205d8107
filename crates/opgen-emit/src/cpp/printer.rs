//! Prints the statements of one op's function, and notes what they need declared.
//!
//! op-plugin's macros declare locals and call helpers by plain names, in the scope of the function that uses them. A
//! variable with one of those names would be captured: the kernel would get the macro's `workspace_size`, and not the
//! op's. So in a fork the printer gives such a variable another name.

use std::collections::{BTreeSet, HashMap};

use opgen_model::Recipe;
use opgen_model::reserved::is_used_by_fork_macros;
use opgen_model::shape::{Expression, Reading};
use opgen_syntax::schema::Schema;

use super::expression::{aliases_in, check, concrete, settled};
use super::tree::{Init, Statement, Value};
use super::{Names, Need, Needs, Signature, Spelling, guards, on_one_line};
use crate::fold::{Language, fold};
use crate::printing::joined;

const INDENT: &str = "    ";

/// C++, with what has to be declared before it.
pub(crate) struct Code {
    pub text: String,
    pub needs: Needs,
}

impl Code {
    pub fn folded(self) -> Self {
        Self { text: fold(&self.text, Language::Cpp), ..self }
    }

    /// Its text, as a part of code that has these needs.
    pub fn within(self, needs: &mut Needs) -> String {
        needs.merge(&self.needs);
        self.text
    }
}

pub(crate) struct Printer<'a> {
    op: &'a str,
    pub variables: Names<'a>,
    /// The variables that have another name here.
    aliases: HashMap<String, String>,
    /// The needs of all the code that has been printed.
    pub needs: Needs,
}

impl<'a> Printer<'a> {
    pub fn new(schema: &'a Schema, recipe: &'a Recipe, is_beside_macros: bool) -> Self {
        let variables = Names::in_adapter(schema, recipe);
        let captured = variables.declared().filter(|name| is_beside_macros && is_used_by_fork_macros(name));
        let aliases = BTreeSet::from_iter(captured)
            .into_iter()
            .map(|name| (name.to_owned(), variables.fresh(name)))
            .collect();
        Self { op: &schema.name, variables, aliases, needs: Needs::default() }
    }

    pub fn name<'n>(&'n self, variable: &'n str) -> &'n str {
        self.aliases.get(variable).map_or(variable, String::as_str)
    }

    pub fn parameters(&self, signature: &Signature) -> String {
        let parts = signature.list.iter().flat_map(|(ty, name)| [", ", ty, " ", self.name(name)]);
        parts.skip(1).collect::<Vec<_>>().concat()
    }

    pub fn function(mut self, signature: &Signature, body: &[Statement<'_>]) -> Code {
        let mut text =
            format!("{} {}({})\n{{\n", signature.returns, signature.name, self.parameters(signature));
        self.block(body, INDENT, &mut text);
        Code { text: text + "}\n", needs: self.needs }
    }

    /// Prints statements as lines, for a template to place.
    pub fn lines(&mut self, statements: &[Statement<'_>]) -> Vec<String> {
        let mut text = String::new();
        self.block(statements, "", &mut text);
        text.lines().map(str::to_owned).collect()
    }

    fn block(&mut self, statements: &[Statement<'_>], indent: &str, out: &mut String) {
        statements.iter().for_each(|statement| self.statement(statement, indent, out));
    }

    fn statement(&mut self, statement: &Statement<'_>, indent: &str, out: &mut String) {
        let mut open = |printer: &mut Self, head: String, body: &[Statement<'_>]| {
            out.extend([indent, &head, "{\n"]);
            printer.block(body, &[indent, INDENT].concat(), out);
        };
        let line = match statement {
            Statement::Declare { ty, name, init } => {
                self.needs.add_name(ty);
                let init = match init {
                    Init::Default => String::new(),
                    Init::From(value) => format!(" = {}", self.value(value)),
                    Init::Arguments(arguments) => format!("({})", self.list(arguments)),
                    Init::Items(items) => format!("{{{}}}", self.list(items)),
                };
                format!("{ty} {}{init};", self.name(name))
            }
            Statement::Assign(target, value) => format!("{} = {};", self.value(target), self.value(value)),
            Statement::Run(value) => self.value(value) + ";",
            Statement::Check { condition, message, code, readings } => {
                let readings: Vec<Reading> = readings.iter().map(|reading| self.reading(reading)).collect();
                check(self.value(condition), self.op, message, *code, &readings)
            }
            Statement::Choice(branches) => {
                for (position, (condition, body)) in branches.iter().enumerate() {
                    let condition =
                        condition.as_ref().map(|condition| format!("if ({}) ", self.value(condition)));
                    let otherwise = if position == 0 { "" } else { "} else " };
                    open(self, [otherwise, &condition.unwrap_or_default()].concat(), body);
                }
                "}".to_owned()
            }
            Statement::Loop { item, list, body } => {
                let list = self.value(list);
                open(self, format!("for ([[maybe_unused]] const auto& {} : {list}) ", self.name(item)), body);
                "}".to_owned()
            }
            Statement::Scope(body) => {
                open(self, String::new(), body);
                "}".to_owned()
            }
            Statement::Return(None) => "return;".to_owned(),
            Statement::Return(Some(value)) => format!("return {};", self.value(value)),
            Statement::Comment(text) => format!("// {text}"),
        };
        out.extend([indent, &line, "\n"]);
    }

    fn list(&mut self, values: &[Value<'_>]) -> String {
        joined(values, |value| self.value(value))
    }

    pub fn value(&mut self, value: &Value<'_>) -> String {
        match value {
            Value::Written(expression, spelling) => self.written(expression, spelling),
            Value::Meant(expression) => match expression.meaning() {
                Ok(term) => {
                    self.needs.add_term(term);
                    settled(term, &|name| self.aliases.get(name))
                }
                Err(_) => self.written(expression, &Spelling::guarded()),
            },
            Value::Excerpt(text) => on_one_line(&guards::apply(text, aliases_in(text, text, &self.aliases))),
            Value::Variable(name) => self.name(name).to_owned(),
            Value::Constant(text) => text.clone(),
            Value::Call(function, arguments) => {
                self.needs.add_name(function);
                format!("{function}({})", self.list(arguments))
            }
            Value::Method(object, name, arguments) => {
                format!("{}.{name}({})", self.value(object), self.list(arguments))
            }
            Value::Braces(items) => format!("{{{}}}", self.list(items)),
            Value::First(list) => self.value(list) + "[0]",
            Value::Labelled(label, value) => format!("/*{label}=*/{}", self.value(value)),
            Value::Infix(operator, parts) => {
                parts.iter().map(|part| self.value(part)).collect::<Vec<_>>().join(&format!(" {operator} "))
            }
            Value::Select(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.value(part));
                format!("{condition} ? {then} : {otherwise}")
            }
        }
    }

    fn written(&mut self, expression: &Expression, spelling: &Spelling) -> String {
        match expression {
            Expression::Own(term) => self.needs.add_term(term),
            Expression::Understood(cpp, _) | Expression::Foreign(cpp, _) => {
                self.needs.add_written(cpp, &|name| self.variables.declares(name));
            }
        }
        let (text, has_guards) = concrete(expression, spelling, &self.aliases);
        if has_guards {
            self.needs.add(Need::Shapes);
        }
        text
    }

    fn reading(&mut self, Reading { text, term }: &Reading) -> Reading {
        self.needs.add_term(term);
        let mut term = term.clone();
        term.rename(&|name| self.aliases.get(name));
        Reading { text: text.clone(), term }
    }
}
