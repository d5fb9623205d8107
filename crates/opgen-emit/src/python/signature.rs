//! The Python function that a schema stands for.

use opgen_model::shape::Dtype;
use opgen_syntax::keywords;
use opgen_syntax::schema::{Argument, BaseType, Literal, Schema, Type};

use super::{string, variable};
use crate::printing::joined;

/// The name under which a package's `__init__.py` imports torch, since an op may be called `torch`.
const TORCH_IN_PACKAGE: &str = "_opgen_torch";

/// Parameters that accept every call that the schema does. torch leaves out arguments that have
/// their defaults, so those have to be the schema's.
pub(crate) struct Parameters {
    pub list: String,
    /// Statements that fetch the keyword arguments whose names Python cannot spell.
    pub fetches: Vec<String>,
}

impl Parameters {
    pub fn new(schema: &Schema) -> Self {
        Self::spelt(schema, variable, quoted_annotation)
    }

    /// A stub is never run, so it needs no quotes, and its names hide nothing.
    pub fn for_stub(schema: &Schema) -> String {
        Self::spelt(schema, |name| super::parameter(name, schema), |annotation| annotation).list
    }

    fn spelt(
        schema: &Schema,
        variable: impl Fn(&str) -> String,
        quoted_annotation: fn(String) -> String,
    ) -> Self {
        let (mut parameters, mut fetches) = (Vec::new(), Vec::new());
        let (mut after_default, mut after_star) = (false, false);
        for argument in &schema.arguments {
            let (name, default) = (variable(&argument.name), default_of(argument, "torch"));
            if argument.keyword_only && name != argument.name {
                let key = string(&argument.name);
                fetches.push(default.map_or_else(
                    || format!("{name} = kwargs[{key}]"),
                    |default| format!("{name} = kwargs.get({key}, {default})"),
                ));
                continue;
            }
            if argument.keyword_only && !std::mem::replace(&mut after_star, true) {
                parameters.push("*".to_owned());
            }
            // torch allows a positional list with no default after a default; Python does not.
            let default =
                default.or_else(|| (after_default && !argument.keyword_only).then(|| "()".to_owned()));
            after_default |= default.is_some();
            let default = default.map(|default| format!(" = {default}")).unwrap_or_default();
            parameters.push(format!("{name}: {}{default}", quoted_annotation(annotation(&argument.ty))));
        }
        let rest =
            if schema.declared().any(|(name, _)| variable(name) == "kwargs") { "others" } else { "kwargs" };
        parameters.extend((!fetches.is_empty()).then(|| format!("**{rest}: \"torch.types.Any\"")));
        Self { list: parameters.join(", "), fetches }
    }
}

/// The parameters of a function that calls an op, and the arguments of that call. torch chooses among
/// overloads, and takes calls that no Python signature describes; those are passed on as they come.
pub(crate) fn forwarding<'a>(mut overloads: impl Iterator<Item = &'a Schema>) -> (String, String) {
    let is_spellable = |schema: &&Schema| {
        let positional = schema.arguments.iter().filter(|argument| !argument.keyword_only);
        let is_free =
            |name: &str| !keywords::is_python(name) && !name.starts_with("_opgen") && name != "getattr";
        schema.declared().all(|(name, _)| is_free(name))
            && positional.is_sorted_by_key(|argument| argument.default.is_some())
    };
    let Some(schema) = overloads.next().filter(is_spellable).filter(|_| overloads.next().is_none()) else {
        return ("*args, **kwargs".to_owned(), "*args, **kwargs".to_owned());
    };
    let passed = |Argument { name, keyword_only, .. }: &Argument| {
        if *keyword_only { format!("{name}={name}") } else { name.clone() }
    };
    (plain_parameters(schema, TORCH_IN_PACKAGE, |it| &it.name), joined(&schema.arguments, passed))
}

fn plain_parameters(schema: &Schema, torch: &str, name: impl Fn(&Argument) -> &str) -> String {
    let first_keyword = schema.arguments.iter().position(|argument| argument.keyword_only);
    joined(schema.arguments.iter().enumerate(), |(index, argument)| {
        let default = default_of(argument, torch).map(|default| format!("={default}")).unwrap_or_default();
        format!("{}{}{default}", if Some(index) == first_keyword { "*, " } else { "" }, name(argument))
    })
}

/// The first line of a docstring, such as `npu_add(x, y, *, alpha=1) -> Tensor`.
pub(crate) fn plain_signature(schema: &Schema, module: &str) -> String {
    let parameters = plain_parameters(schema, "torch", |argument| keyword(argument, module));
    format!("{}({parameters}) -> {}", schema.base_name(), plain_results(schema))
}

/// The name by which a function of `module` takes an argument. torch_npu's build renames `self`.
pub fn keyword<'a>(argument: &'a Argument, module: &str) -> &'a str {
    if (module, &*argument.name) == ("torch_npu", "self") { "input" } else { &argument.name }
}

/// What a signature for people shows after `->`.
pub fn plain_results(schema: &Schema) -> String {
    match &schema.returns[..] {
        [] => "None".to_owned(),
        [only] => only.ty.to_string(),
        several => format!("({})", joined(several, |result| result.ty.to_string())),
    }
}

/// An argument's default, as a caller would write it.
pub fn plain_default(argument: &Argument) -> Option<String> {
    default_of(argument, "torch")
}

/// The annotation of what an op returns.
pub(crate) fn results(schema: &Schema) -> String {
    match &schema.returns[..] {
        [] => "None".to_owned(),
        [only] => annotation(&only.ty),
        several => format!("tuple[{}]", joined(several, |result| annotation(&result.ty))),
    }
}

/// The alias for a list of integers.
pub(super) const SHAPE: &str = "_Shape";

pub(super) fn names_shape(ty: &Type) -> bool {
    ty.required().element().is_some_and(|item| is_integer(item) || names_shape(item))
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Base(BaseType::Int | BaseType::SymInt))
}

pub(crate) fn annotation(ty: &Type) -> String {
    match ty {
        Type::Optional(inner) => format!("{} | None", annotation(inner)),
        Type::List(item, _) if is_integer(item) => SHAPE.to_owned(),
        Type::List(item, _) => format!("list[{}]", annotation(item)),
        Type::Base(base) => match base {
            BaseType::Tensor => "torch.Tensor",
            BaseType::Int | BaseType::SymInt | BaseType::DeviceIndex => "int",
            BaseType::Float | BaseType::Scalar => "float",
            BaseType::Complex => "complex",
            BaseType::Bool | BaseType::SymBool => "bool",
            BaseType::Str | BaseType::Dimname => "str",
            BaseType::ScalarType => "torch.dtype",
            BaseType::Layout => "torch.layout",
            BaseType::Device => "torch.device | str",
            BaseType::MemoryFormat => "torch.memory_format",
            BaseType::Generator => "torch.Generator",
            _ => "object",
        }
        .to_owned(),
    }
}

/// Python 3.8, which torch 2.1 supports, cannot evaluate `list[int]` or `int | None`.
pub(crate) fn quoted_annotation(annotation: String) -> String {
    if annotation.contains(['[', '|']) || annotation.contains(SHAPE) {
        string(&annotation)
    } else {
        annotation
    }
}

/// Prints an argument's default. `torch` is the name that the torch module has where the default is evaluated.
fn default_of(argument: &Argument, torch: &str) -> Option<String> {
    argument.default.as_ref().map(|(literal, _)| default(literal, argument.ty.required(), torch))
}

fn default(literal: &Literal, ty: &Type, torch: &str) -> String {
    let tuple =
        |items: Vec<String>| format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" });
    match (literal, ty) {
        (Literal::None | Literal::Bool(_), _) => literal.to_string(),
        (Literal::Str { value, .. }, _) => string(value),
        (Literal::List(items), _) => {
            tuple(items.iter().map(|item| default(item, ty.element().unwrap_or(ty), torch)).collect())
        }
        (_, Type::List(item, Some(size @ ..=8))) => {
            tuple(vec![default(literal, item, torch); *size as usize])
        }
        (_, Type::List(item, Some(size))) => format!("({},) * {size}", default(literal, item, torch)),
        (Literal::Number(written) | Literal::Constant(written), _) => {
            match (ty.base(), written.as_str(), Dtype::of_default(written)) {
                (BaseType::ScalarType, _, Some(dtype)) => format!("{torch}.{}", dtype.torch),
                (_, "Mean", _) => "1".to_owned(),
                (_, "contiguous_format" | "strided", _) => format!("{torch}.{written}"),
                (base, ..) => number(written, base),
            }
        }
    }
}

/// Prints a number in its argument's type, so a `float` argument gets a float however its default is spelt.
fn number(written: &str, base: BaseType) -> String {
    match (written.parse::<i64>(), written.parse::<f64>()) {
        (Ok(int), _) if base != BaseType::Float => int.to_string(),
        (_, Ok(float)) if matches!(base, BaseType::Int | BaseType::SymInt) => (float as i64).to_string(),
        (_, Ok(float)) if float.is_finite() => format!("{float:?}"),
        _ => written.to_owned(),
    }
}
