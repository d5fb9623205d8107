//! What an aclnn kernel is given. `EXEC_NPU_CMD` takes only named values, and passes each with the type
//! that it has, so anything else gets a local of the type that aclnn declares.

use std::collections::HashSet;

use opgen_model::shape::Ty;
use opgen_model::{AclnnCall, Conversion, Launch, Operand, Recipe, Wrapped};
use opgen_syntax::schema::{BaseType, Schema};
use serde::Serialize;

use super::{Passed, Reads};
use crate::cpp::{self, Names, Spelling};
use crate::printing::joined;

#[derive(Clone, Default, Serialize)]
pub(super) struct Operands<'a> {
    /// Statements before the launch.
    pub preparations: Vec<String>,
    pub scalar_launches: Vec<ScalarLaunch<'a>>,
    /// The kernel and its arguments.
    pub launch: String,
    /// Statements after it.
    pub copies_back: Vec<String>,
    /// The `new_params` that are among the preparations, and nowhere else.
    #[serde(skip)]
    pub deferred: HashSet<&'a str>,
}

#[derive(Clone, Serialize)]
pub(super) struct ScalarLaunch<'a> {
    pub tensor: &'a str,
    pub scalar: String,
    pub launch: String,
}

impl<'a> Operands<'a> {
    /// `on_device` has the stand-ins of tensors that may be CPU scalars.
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
        let spelling = Spelling {
            renamed: launch.contiguous.iter().map(copy_name).collect(),
            is_guarded: !launch.has_parity,
        };
        let passed = Passed::new(recipe, &reads(launch, call), spelling, names);
        let source = |name: &'a String| on_device.renamed.get(name).unwrap_or(name);

        let copies = names.fresh("copies");
        let is_named = |index: usize| {
            call.operands.iter().any(|operand| matches!(operand, Operand::Argument(named) if *named == index))
        };
        let copied: Vec<_> = (launch.contiguous.iter().map(|&index| (index, &schema.arguments[index])))
            .filter(|(index, argument)| is_named(*index) || passed.copies_read.contains(&argument.name))
            .map(|(_, argument)| argument)
            .collect();
        let mut preparer = Preparer { names, preparations: Vec::new() };
        preparer.preparations.extend((!copied.is_empty()).then(|| format!("opgen::Copies {copies};")));
        preparer.preparations.extend(copied.iter().map(|argument| {
            let written = if argument.is_written() { ", /*is_written=*/true" } else { "" };
            format!(
                "auto {} = {copies}.of({}{written});",
                passed.name(&argument.name),
                source(&argument.name)
            )
        }));
        preparer.preparations.extend(passed.statements.iter().cloned());

        let operand = |(position, (operand, conversion)): (usize, (&'a Operand, &Option<Conversion>))| {
            let (stem, name) = match operand {
                Operand::Argument(index) if !launch.contiguous.contains(index) => {
                    (&schema.arguments[*index].name, source(&schema.arguments[*index].name).as_str())
                }
                Operand::Argument(index) => {
                    (&schema.arguments[*index].name, passed.name(&schema.arguments[*index].name))
                }
                Operand::Local(name) => (name, passed.name(name)),
                Operand::Wrapped(wrapped) => return preparer.wrapped(position, wrapped, &passed),
                Operand::Value(value) => {
                    return preparer.value(
                        &names.fresh(format!("operand_{position}")),
                        &passed.value(value),
                        *conversion,
                    );
                }
            };
            conversion.map_or_else(|| name.to_owned(), |conversion| preparer.named(stem, name, conversion))
        };
        let operands: Vec<String> =
            call.operands.iter().zip(&call.conversions).enumerate().map(operand).collect();
        let with = |kernel: &str, operands: Vec<&String>| {
            joined([&kernel.to_owned()].into_iter().chain(operands), |part| part.clone())
        };
        let scalar_launch = |(index, kernel): &(usize, opgen_syntax::Text)| {
            let tensor = schema.arguments[*index].name.as_str();
            let scalar = names.fresh(format!("{tensor}_scalar"));
            let operands = call.operands.iter().zip(&operands).map(|(operand, name)| match operand {
                Operand::Argument(named) if named == index => &scalar,
                _ => name,
            });
            ScalarLaunch { tensor, launch: with(kernel, operands.collect()), scalar }
        };
        let writes_a_copy = copied.iter().any(|argument| argument.is_written());
        Self {
            preparations: preparer.preparations,
            scalar_launches: launch.scalar_kernels.iter().map(scalar_launch).collect(),
            launch: with(&call.kernel, operands.iter().collect()),
            copies_back: writes_a_copy.then(|| format!("{copies}.write_back();")).into_iter().collect(),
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

struct Preparer<'a> {
    names: &'a Names<'a>,
    preparations: Vec<String>,
}

impl Preparer<'_> {
    /// The local that passes the argument or the parameter `stem`, which the variable `name` holds.
    fn named(&mut self, stem: &str, name: &str, conversion: Conversion) -> String {
        let suffix = match conversion {
            Conversion::Text { .. } => "chars",
            Conversion::List(_) => "list",
            _ => "operand",
        };
        self.convert(stem, self.names.fresh(format!("{stem}_{suffix}")), name, conversion)
    }

    fn value(&mut self, stem: &str, text: &str, conversion: Option<Conversion>) -> String {
        let local = stem.to_owned();
        match conversion {
            Some(conversion @ (Conversion::Text { is_optional: true } | Conversion::List(_))) => {
                self.declare(format!("auto {local} = {text};"));
                self.named(stem, &local, conversion)
            }
            Some(conversion) => self.convert(stem, local, text, conversion),
            None => {
                self.declare(format!("auto {local} = {text};"));
                local
            }
        }
    }

    /// A wrapper only refers to its tensors, so they are held in a local unless they have a name and its type.
    fn wrapped(&mut self, position: usize, wrapped: &Wrapped, passed: &Passed<'_>) -> String {
        let Wrapped { tensors, is_list, dtype, is_code } = wrapped;
        let (mut held, dtype) = (passed.value(tensors), passed.value(dtype));
        let is_free = |name: &&str| {
            let local = format!("Wrapper {} =", self.names.fresh(format!("{name}_wrapper")));
            !self.preparations.iter().any(|statement| statement.contains(&local))
        };
        let stem =
            tensors.as_name().filter(is_free).map_or_else(|| format!("operand_{position}"), str::to_owned);
        let is_tensor = tensors.meaning().is_ok_and(|term| term.ty == Ty::Tensor);
        if *is_list {
            held = self.named(&stem, &held, Conversion::List(BaseType::Tensor));
        } else if !is_tensor || tensors.as_name().is_none() {
            let (local, value) =
                (self.names.fresh(format!("{stem}_tensor")), format!("opgen::or_undefined({held})"));
            self.declare(format!("at::Tensor {local} = {};", if is_tensor { &held } else { &value }));
            held = local;
        }
        let (ty, local) = (
            if *is_list { "TensorListWrapper" } else { "TensorWrapper" },
            self.names.fresh(format!("{stem}_wrapper")),
        );
        self.declare(match is_code {
            true => format!("{ty} {local} = make_wrapper({held}, {dtype});"),
            false => format!("{ty} {local} = {{{held}, {dtype}}};"),
        });
        local
    }

    fn convert(&mut self, stem: &str, local: String, text: &str, conversion: Conversion) -> String {
        let declaration = match conversion {
            Conversion::Integer => format!("int64_t {local} = {text};"),
            Conversion::Code => format!("auto {local} = static_cast<int64_t>({text});"),
            Conversion::Widened => format!("auto {local} = opgen::widened({text});"),
            Conversion::Concrete => format!("auto {local} = opgen::concrete({text});"),
            Conversion::Dtype => format!("auto {local} = opgen::plain({text});"),
            // A `c10::string_view` need not end in a zero, so the kernel gets a copy that does.
            Conversion::Text { is_optional } => {
                let owner = self.names.fresh(format!("{stem}_text"));
                let (characters, pointer) = match is_optional {
                    true => (
                        format!("{text}.value_or(\"\")"),
                        format!("{text}.has_value() ? {owner}.data() : nullptr"),
                    ),
                    false => (text.to_owned(), format!("{owner}.data()")),
                };
                self.declare(format!("std::string {owner}({characters});"));
                format!("char* {local} = {pointer};")
            }
            Conversion::Impossible => {
                let message = cpp::string(&format!("op-plugin cannot pass {stem} to an aclnn kernel"));
                self.declare(format!("TORCH_CHECK_NOT_IMPLEMENTED(false, {message});"));
                format!("auto {local} = nullptr;")
            }
            Conversion::List(BaseType::Int) => format!("at::IntArrayRef {local} = {text};"),
            Conversion::List(item) => {
                let item = match item {
                    BaseType::Tensor => "at::Tensor",
                    BaseType::Scalar => "at::Scalar",
                    BaseType::Bool => "bool",
                    _ => "double",
                };
                let owner = self.names.fresh(format!("{stem}_items"));
                self.declare(format!("auto {owner} = opgen::items<{item}>({text});"));
                format!("at::ArrayRef<{item}> {local} = {owner};")
            }
        };
        self.declare(declaration);
        local
    }

    /// What `exec` names twice is prepared once.
    fn declare(&mut self, statement: String) {
        if !self.preparations.contains(&statement) {
            self.preparations.push(statement);
        }
    }
}
