//! What an aclnn kernel is given. `EXEC_NPU_CMD` takes only named values, and passes each with the type
//! that it has, so anything else gets a local of the type that aclnn declares.

use std::collections::HashSet;

use opgen_model::shape::Ty;
use opgen_model::{AclnnCall, Conversion, Launch, Operand, Recipe, Wrapped};
use opgen_syntax::Text;
use opgen_syntax::schema::{Argument, BaseType, Schema};

use super::passed::{Passed, Reads};
use crate::cpp::{Init, Names, Spelling, Statement, Value};

pub(super) struct Operands<'a> {
    /// These come before the launch.
    pub preparations: Vec<Statement<'a>>,
    /// The variable that is passed for each of the call's operands.
    pub variables: Vec<String>,
    /// This comes after the launch, if that writes a contiguous copy of an argument.
    pub copy_back: Option<Statement<'a>>,
    /// The `new_params` that are among the preparations, and nowhere else.
    pub deferred: HashSet<&'a str>,
}

impl<'a> Operands<'a> {
    /// `on_device` names the device copies of the tensors that may be CPU scalars.
    pub fn new(
        schema: &'a Schema,
        recipe: &'a Recipe,
        (launch, call): (&'a Launch, &'a AclnnCall),
        on_device: &Spelling,
        names: &Names<'_>,
    ) -> Self {
        let copy_name = |index: &usize| {
            let name = &schema.arguments[*index].name;
            (name.clone(), names.fresh(format!("{name}_contiguous")))
        };
        let spelling = on_device.renaming(launch.contiguous.iter().map(copy_name).collect());
        let mut passed = Passed::new(recipe, &reads(launch, call), spelling, names);
        let source = |name: &'a String| on_device.renamed.get(name).unwrap_or(name);

        let copies = names.fresh("copies");
        let is_named = |index: usize| {
            call.operands.iter().any(|operand| matches!(operand, Operand::Argument(named) if *named == index))
        };
        let copied: Vec<_> = (launch.contiguous.iter().map(|&index| (index, &schema.arguments[index])))
            .filter(|(index, argument)| is_named(*index) || passed.copies_read.contains(&argument.name))
            .map(|(_, argument)| argument)
            .collect();
        let copy = |argument: &&'a Argument| {
            let is_written = argument.is_written().then(|| Value::constant(true).labelled("is_written"));
            let arguments = [Value::variable(source(&argument.name))].into_iter().chain(is_written);
            Statement::declare(
                "auto",
                passed.name(&argument.name),
                Value::variable(&copies).method("of", arguments),
            )
        };
        let owner =
            (!copied.is_empty()).then(|| Statement::construct("opgen::Copies", &copies, Init::Default));
        let mut statements: Vec<_> = owner.into_iter().chain(copied.iter().map(copy)).collect();
        statements.append(&mut passed.statements);
        let mut preparer = Preparer { names, statements, declared: HashSet::new(), values: Vec::new() };

        let variable = |((operand, text), conversion): ((&'a Operand, &'a Text), &Option<Conversion>)| {
            let (stem, name) = match operand {
                Operand::Argument(index) => {
                    let name = &schema.arguments[*index].name;
                    (name, if launch.contiguous.contains(index) { passed.name(name) } else { source(name) })
                }
                Operand::Local(name) if recipe.output(name).is_some_and(|output| output.each.is_some()) => {
                    let list = names.fresh(format!("{name}_list"));
                    return preparer.declare("at::TensorList", &list, Init::From(Value::variable(name)));
                }
                Operand::Local(name) => (name, passed.name(name)),
                Operand::Wrapped(wrapped) => return preparer.wrapped(text, wrapped, &passed),
                Operand::Value(value) => {
                    // Text that opgen does not understand may give another value each time.
                    let local = preparer.local(text, value.meaning().is_ok() || value.as_name().is_some());
                    return preparer.value(&local, passed.value(value), *conversion);
                }
            };
            conversion.map_or_else(
                || name.to_owned(),
                |conversion| preparer.named(stem, Value::variable(name), conversion),
            )
        };
        let variables =
            call.operands.iter().zip(&call.written).zip(&call.conversions).map(variable).collect();
        let writes_a_copy = copied.iter().any(|argument| argument.is_written());
        Self {
            preparations: preparer.statements,
            variables,
            copy_back: writes_a_copy
                .then(|| Statement::Run(Value::variable(&copies).method("write_back", []))),
            deferred: passed.deferred,
        }
    }
}

fn reads<'a>(launch: &'a Launch, call: &'a AclnnCall) -> Reads<'a> {
    let local =
        |operand: &'a Operand| if let Operand::Local(name) = operand { Some(name.as_str()) } else { None };
    Reads {
        values: call.values().collect(),
        locals: call.operands.iter().filter_map(local).collect(),
        originals: launch
            .alternatives
            .iter()
            .flat_map(|alternative| alternative.other_expressions())
            .collect(),
    }
}

/// Names an operand: `minus_one` for `-1`, `x_size_value` for `x.size(-1)`, and `k_value` for `k.value_or(0)`.
fn subject(text: &str, names: &Names<'_>) -> String {
    let paths = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c));
    let paths =
        paths.filter_map(|path| path.rsplit("::").next()).map(|path| path.split('.').collect::<Vec<_>>());
    let is_name = |word: &str| word.starts_with(char::is_alphabetic) && !word.ends_with("_cast");
    let paths: Vec<_> = paths.filter(|path| is_name(path[0])).collect();
    match (paths.iter().find(|path| names.declares(path[0])).or(paths.first()).map(Vec::as_slice), text) {
        (_, "0") => "zero".to_owned(),
        (_, "1") => "one".to_owned(),
        (_, "-1") => "minus_one".to_owned(),
        (_, "true") => "yes".to_owned(),
        (_, "false") => "no".to_owned(),
        (_, "at::Tensor()" | "nullptr") => "absent".to_owned(),
        (Some([object, method, ..]), _) if !method.starts_with("value") => format!("{object}_{method}_value"),
        (Some([word, ..]), _) => word.to_lowercase() + "_value",
        _ => "constant".to_owned(),
    }
}

/// Declares the locals of one call. Each method gives the name of the one to pass.
struct Preparer<'a, 'n> {
    names: &'n Names<'n>,
    statements: Vec<Statement<'a>>,
    declared: HashSet<String>,
    /// The text of each operand that has no name of its own, and the words that its local is named after.
    values: Vec<(&'a str, String)>,
}

impl<'a> Preparer<'a, '_> {
    /// The name for what `text` gives. An operand that `is_repeatable` shares it with an earlier one of that text.
    fn local(&mut self, text: &'a str, is_repeatable: bool) -> String {
        let stem = subject(text, self.names);
        let alike: Vec<_> =
            self.values.iter().filter(|(_, own)| *own == stem).map(|(text, _)| *text).collect();
        let place = alike.iter().position(|earlier| is_repeatable && *earlier == text).unwrap_or(alike.len());
        self.values.extend((place == alike.len()).then(|| (text, stem.clone())));
        self.names.fresh(if place == 0 { stem } else { format!("{stem}_{}", place + 1) })
    }

    /// Converts the argument or parameter named `stem`, whose value is `held`.
    fn named(&mut self, stem: &str, held: Value<'a>, conversion: Conversion) -> String {
        let suffix = match conversion {
            Conversion::Text { .. } => "chars",
            Conversion::List(_) => "list",
            _ => "operand",
        };
        self.convert(stem, &self.names.fresh(format!("{stem}_{suffix}")), held, conversion)
    }

    fn value(&mut self, local: &str, value: Value<'a>, conversion: Option<Conversion>) -> String {
        match conversion {
            Some(conversion @ (Conversion::Text { is_optional: true } | Conversion::List(_))) => {
                let held = self.declare("auto", local, Init::From(value));
                self.named(local, Value::Variable(held), conversion)
            }
            Some(conversion) => self.convert(local, local, value, conversion),
            None => self.declare("auto", local, Init::From(value)),
        }
    }

    /// Builds a wrapper. It only refers to its tensors, so they are kept in a local unless they are already a variable
    /// of the right type.
    fn wrapped(&mut self, text: &'a str, wrapped: &'a Wrapped, passed: &Passed<'a>) -> String {
        let Wrapped { tensors, is_list, dtype, is_code } = wrapped;
        let (mut held, dtype) = (passed.value(tensors), passed.value(dtype));
        let is_free = |name: &&str| !self.declared.contains(&self.names.fresh(format!("{name}_wrapper")));
        let stem = tensors.as_name().filter(is_free).map_or_else(|| self.local(text, false), str::to_owned);
        let is_tensor = tensors.meaning().is_ok_and(|term| term.ty == Ty::Tensor);
        if *is_list {
            held = Value::Variable(self.named(&stem, held, Conversion::List(BaseType::Tensor)));
        } else if !is_tensor || tensors.as_name().is_none() {
            let value = if is_tensor { held } else { Value::call("opgen::or_undefined", [held]) };
            held = Value::Variable(self.declare(
                "at::Tensor",
                &self.names.fresh(format!("{stem}_tensor")),
                Init::From(value),
            ));
        }
        let ty = if *is_list { "TensorListWrapper" } else { "TensorWrapper" };
        let wrapper =
            if *is_code { Value::call("make_wrapper", [held, dtype]) } else { Value::braces([held, dtype]) };
        self.declare(ty, &self.names.fresh(format!("{stem}_wrapper")), Init::From(wrapper))
    }

    fn convert(&mut self, stem: &str, local: &str, value: Value<'a>, conversion: Conversion) -> String {
        let (ty, converted) = match conversion {
            Conversion::Integer => ("int64_t".to_owned(), value),
            Conversion::Code => ("auto".to_owned(), Value::call("static_cast<int64_t>", [value])),
            Conversion::Widened => ("auto".to_owned(), Value::call("opgen::widened", [value])),
            Conversion::Concrete => ("auto".to_owned(), Value::call("opgen::concrete", [value])),
            Conversion::Dtype => ("auto".to_owned(), Value::call("opgen::plain", [value])),
            Conversion::Text { is_optional } => {
                ("char*".to_owned(), self.characters(stem, value, is_optional))
            }
            Conversion::Impossible => {
                self.statements
                    .push(Statement::refusal(&format!("op-plugin cannot pass {stem} to an aclnn kernel")));
                ("auto".to_owned(), Value::constant("nullptr"))
            }
            Conversion::List(BaseType::Int) => ("at::IntArrayRef".to_owned(), value),
            Conversion::List(item) => {
                let item = match item {
                    BaseType::Tensor => "at::Tensor",
                    BaseType::Scalar => "at::Scalar",
                    BaseType::Bool => "bool",
                    _ => "double",
                };
                let items = Init::From(Value::call(format!("opgen::items<{item}>"), [value]));
                let owner = self.declare("auto", &self.names.fresh(format!("{stem}_items")), items);
                (format!("at::ArrayRef<{item}>"), Value::Variable(owner))
            }
        };
        self.declare(&ty, local, Init::From(converted))
    }

    /// A `c10::string_view` need not end in a zero, so the kernel gets a copy that does.
    fn characters(&mut self, stem: &str, text: Value<'a>, is_optional: bool) -> Value<'a> {
        let present =
            if is_optional { text.clone().method("value_or", [Value::text("")]) } else { text.clone() };
        let owner = self.declare(
            "std::string",
            &self.names.fresh(format!("{stem}_text")),
            Init::Arguments(vec![present]),
        );
        let pointer = Value::Variable(owner).method("data", []);
        match is_optional {
            true => {
                Value::Select(Box::new([text.method("has_value", []), pointer, Value::constant("nullptr")]))
            }
            false => pointer,
        }
    }

    /// Declares a local only once, even if `exec` names it twice.
    fn declare(&mut self, ty: &str, name: &str, init: Init<'a>) -> String {
        if self.declared.insert(name.to_owned()) {
            self.statements.push(Statement::construct(ty, name, init));
        }
        name.to_owned()
    }
}
