//! What the kernel is given. `EXEC_NPU_CMD` takes only named values, and passes each with the type
//! that it has, so anything else gets a local of the type that aclnn declares.

use opgen_model::shape::{Expression, Ty};
use opgen_model::{Launch, Operand};
use opgen_syntax::expr::ExprKind;
use opgen_syntax::schema::{Argument, BaseType, Schema, Type};
use serde::Serialize;

use crate::cpp::{self, Names};
use crate::printing::joined;

#[derive(Serialize)]
pub(super) struct Operands<'a> {
    /// Statements before the launch.
    preparations: Vec<String>,
    scalar_launches: Vec<ScalarLaunch<'a>>,
    /// The kernel and its arguments.
    launch: String,
    /// Statements after it.
    copies_back: Vec<String>,
}

#[derive(Serialize)]
struct ScalarLaunch<'a> {
    tensor: &'a str,
    scalar: String,
    launch: String,
}

impl<'a> Operands<'a> {
    pub fn new(schema: &'a Schema, launch: &Launch, copies: &[(&str, String)], names: &Names<'_>) -> Self {
        let mut preparer = Preparer { names, preparations: Vec::new(), copies_back: Vec::new() };
        let mut stand_ins: Vec<Option<String>> = vec![None; schema.arguments.len()];
        let mut passed = Vec::new();
        for (position, operand) in launch.operands.iter().enumerate() {
            passed.push(match operand {
                Operand::Argument(at) => {
                    let argument = &schema.arguments[*at];
                    let source = copies
                        .iter()
                        .find(|(name, _)| *name == argument.name)
                        .map_or(&argument.name, |(_, copy)| copy);
                    stand_ins[*at]
                        .get_or_insert_with(|| {
                            preparer.argument(argument, source, launch.contiguous.contains(at))
                        })
                        .clone()
                }
                Operand::Local(name) => name.clone(),
                Operand::Value(value) => preparer.value(&format!("operand_{position}"), value),
            });
        }
        let call = |kernel: &String, passed: &[String]| {
            joined([kernel].into_iter().chain(passed), |part| part.clone())
        };
        let scalar_launch = |(at, kernel): &(usize, String)| {
            let tensor = schema.arguments[*at].name.as_str();
            let scalar = names.fresh(format!("{tensor}_scalar"));
            let passed: Vec<_> = passed
                .iter()
                .map(|name| if Some(name) == stand_ins[*at].as_ref() { &scalar } else { name }.clone())
                .collect();
            ScalarLaunch { tensor, launch: call(kernel, &passed), scalar }
        };
        let scalar_launches = launch.scalar_kernels.iter().map(scalar_launch).collect();
        Self {
            preparations: preparer.preparations,
            scalar_launches,
            launch: call(&launch.kernel, &passed),
            copies_back: preparer.copies_back,
        }
    }
}

/// Whether making this argument contiguous takes the helpers of `shapes.h`.
pub(crate) fn needs_helpers(argument: &Argument) -> bool {
    argument.ty != Type::TENSOR || argument.is_written()
}

struct Preparer<'a> {
    names: &'a Names<'a>,
    preparations: Vec<String>,
    copies_back: Vec<String>,
}

impl Preparer<'_> {
    /// The name under which an argument is passed.
    fn argument(&mut self, argument: &Argument, source: &str, contiguous: bool) -> String {
        let name = &argument.name;
        if *argument.ty.required() == Type::Base(BaseType::Str) {
            return match argument.ty.is_optional() {
                true => self.characters(
                    name,
                    &format!("{name}.value_or(\"\")"),
                    Some(format!("{name}.has_value()")),
                ),
                false => self.characters(name, name, None),
            };
        }
        if !contiguous {
            return source.to_owned();
        }
        let copy = self.names.fresh(format!("{name}_contiguous"));
        self.preparations.push(match needs_helpers(argument) {
            true => format!("auto {copy} = opgen::contiguous({source});"),
            false => format!("at::Tensor {copy} = {source}.contiguous();"),
        });
        self.copies_back.extend(argument.is_written().then(|| format!("opgen::copy_back({name}, {copy});")));
        if argument.ty.required().element().is_none() {
            return copy;
        }
        let list = self.names.fresh(format!("{name}_list"));
        self.preparations.push(format!("at::TensorList {list} = {copy};"));
        list
    }

    fn value(&mut self, stem: &str, value: &Expression) -> String {
        let text = cpp::concrete(value, &[]);
        let is_cast = matches!(value, Expression::Understood(cpp, _) if matches!(cpp.syntax.kind, ExprKind::Cast(..) | ExprKind::Braces(Some(_), _))
            || matches!(&cpp.syntax.kind, ExprKind::Call(callee, _) if matches!(callee.as_name(), Some("int" | "int32_t"))));
        let name = self.names.fresh(stem);
        match value.meaning().map(|term| &term.ty) {
            Ok(Ty::Str) => return self.characters(stem, &text, None),
            Ok(Ty::Int) if !is_cast => self.preparations.push(format!("int64_t {name} = {text};")),
            Ok(ty) if ty.is_shape() => {
                let sizes = self.names.fresh(format!("{stem}_sizes"));
                self.preparations.extend([
                    format!("auto {sizes} = {text};"),
                    format!("at::IntArrayRef {name} = {sizes};"),
                ]);
            }
            _ => self.preparations.push(format!("auto {name} = {text};")),
        }
        name
    }

    /// A `c10::string_view` need not end in a zero, so the kernel gets a copy that does.
    fn characters(&mut self, stem: &str, text: &str, present: Option<String>) -> String {
        let [owner, pointer] = ["text", "chars"].map(|suffix| self.names.fresh(format!("{stem}_{suffix}")));
        let data = present.map_or_else(
            || format!("{owner}.data()"),
            |present| format!("{present} ? {owner}.data() : nullptr"),
        );
        self.preparations
            .extend([format!("std::string {owner}({text});"), format!("char* {pointer} = {data};")]);
        pointer
    }
}
