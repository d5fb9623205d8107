//! What the calls in an `OpDef`'s constructor mean.

use opgen_scan::kernel::{Argument, Call, OpDef};
use opgen_syntax::schema::BaseType;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every};

use super::prototype::{Attribute, Choices, Operand, Prototype, combine};
use super::{AttributeKind, Count, Language};
use crate::{SampleValue, Soc};

/// An input or an output, before the combinations are spelt out.
struct Declared<'a> {
    name: Text,
    chain: &'a [Call],
}

pub(crate) fn read(definition: &OpDef, report: &mut Diagnostics) -> Option<Prototype> {
    let mut declared = |method: &str| {
        let chains = definition.chains.iter().filter(|chain| *chain[0].method == *method);
        every(chains.map(|chain| match &chain[0].arguments[..] {
            [Argument::Quoted(name)] => Some(Declared { name: name.clone(), chain }),
            _ => report.fail(unreadable(&chain[0], "a name in quotes")),
        }))
    };
    let (inputs, outputs, attributes) = (declared("Input")?, declared("Output")?, declared("Attr")?);
    let all = || inputs.iter().chain(&outputs);
    let choices = every(all().map(|operand| Some((operand.name.clone(), report.take(operand.choices())?))))?;
    let mut operands: Vec<Operand> =
        all().zip(combine(&choices, report)?).map(|(operand, support)| operand.operand(support)).collect();
    let outputs = operands.split_off(inputs.len());
    Some(Prototype {
        op_type: definition.op_type.clone(),
        language: Language::AscendC,
        inputs: operands,
        outputs,
        attributes: every(attributes.iter().map(|attribute| report.take(attribute.attribute())))?,
        socs: socs(definition).unwrap_or_default(),
    })
}

/// `None` if one of them is not named outright.
fn socs(definition: &OpDef) -> Option<Vec<Soc>> {
    let configs = definition.chains.iter().flatten().filter(|call| *call.method == *"AddConfig");
    let name = |call: &'_ Call| match call.arguments.first() {
        Some(Argument::Quoted(name)) => Some(name.to_string()),
        _ => None,
    };
    let names: Vec<String> = configs.map(name).collect::<Option<_>>()?;
    Some(
        Soc::NAMED
            .iter()
            .filter(|(name, _)| names.iter().any(|named| named == name))
            .map(|(_, soc)| *soc)
            .collect(),
    )
}

fn unreadable(call: &Call, wanted: &str) -> Diagnostic {
    let message = format!("opgen cannot tell what this `{}` is given", call.method);
    Diagnostic::new(Code::InvalidOperator, call.method.span(), message).help(format!("it reads {wanted}"))
}

impl Declared<'_> {
    fn call(&self, method: &str) -> Option<&Call> {
        self.chain.iter().rfind(|call| *call.method == *method)
    }

    /// A call's last argument, if that is a name or a number.
    fn word(&self, method: &str) -> Option<&str> {
        match self.call(method)?.arguments.last()? {
            Argument::Other(word) => Some(word),
            _ => None,
        }
    }

    /// The input that it follows in this respect.
    fn leader(&self, respect: &str) -> Option<&Text> {
        let mut calls = self.chain.iter().filter(|call| *call.method == *"Follow");
        calls.find_map(|call| match &call.arguments[..] {
            [Argument::Quoted(leader)] => Some(leader),
            [Argument::Quoted(leader), Argument::Other(what)]
                if [respect, "ALL"].contains(&what.as_str()) =>
            {
                Some(leader)
            }
            _ => None,
        })
    }

    fn choices(&self) -> Result<[Choices; 2], Diagnostic> {
        if let Some(call) =
            ["ValueDepend", "Scalar", "ScalarList"].into_iter().find_map(|method| self.call(method))
        {
            let message = format!("with `{}`, aclnn does not take `{}` as a tensor", call.method, self.name);
            return Err(Diagnostic::new(Code::InvalidOperator, call.method.span(), message)
                .help("build this operator in its own project, and call it with `gen_opapi`"));
        }
        let side = |method: &str, respect: &str| {
            let items = |call: &Call| match &call.arguments[..] {
                [Argument::List(items)] => Ok(items
                    .iter()
                    .map(|item| Text::standing_for(item.trim_start_matches("FORMAT_"), item.span()))
                    .collect()),
                _ => Err(unreadable(call, "a list in braces, or a variable that starts as one")),
            };
            match (self.leader(respect), self.call(&format!("{method}List")), self.call(method)) {
                (Some(leader), ..) => Ok(Choices::Follows(leader.clone())),
                (None, Some(call), _) => items(call).map(Choices::Any),
                (None, None, call) => call.map_or(Ok(Vec::new()), items).map(Choices::Column),
            }
        };
        Ok([side("DataType", "DTYPE")?, side("Format", "FORMAT")?])
    }

    fn operand(&self, support: super::Support) -> Operand {
        let is_count = |(name, _): &&(&str, Count)| {
            self.word("ParamType").is_some_and(|word| word.eq_ignore_ascii_case(name))
        };
        Operand {
            name: self.name.clone(),
            count: Count::NAMED.iter().find(is_count).map_or(Count::Required, |(_, count)| *count),
            support,
            shape_of: self.leader("SHAPE").map(|leader| leader.to_string()),
            fill: self.word("InitValue").filter(|word| word.parse::<i64>().is_ok()).map(str::to_owned),
        }
    }

    fn attribute(&self) -> Result<Attribute, Diagnostic> {
        let typed = |call: &'_ Call| {
            AttributeKind::ALL
                .iter()
                .find(|kind| kind.name.replace('_', "").eq_ignore_ascii_case(&call.method))
                .copied()
        };
        let Some((call, kind)) = self.chain.iter().find_map(|call| Some((call, typed(call)?))) else {
            return Err(unreadable(
                &self.chain[0],
                "a type that follows in the same statement, as in `.Int()`",
            ));
        };
        let default = match (call.arguments.first(), kind.depth) {
            (Some(Argument::Quoted(text)), 0) => Some(SampleValue::Str(text.to_string())),
            (Some(Argument::Other(word)), 0) => literal(word, kind.base),
            (Some(Argument::List(items)), 1) => items
                .iter()
                .map(|word| literal(word, kind.base))
                .collect::<Option<_>>()
                .map(SampleValue::List),
            _ => None,
        };
        Ok(Attribute {
            name: self.name.clone(),
            kind,
            is_required: self.word("AttrType") != Some("OPTIONAL"),
            default,
        })
    }
}

/// `None` for a value that only a compiler can work out.
fn literal(word: &str, base: BaseType) -> Option<SampleValue> {
    let digits = word.trim_end_matches(['f', 'F', 'l', 'L', 'u', 'U']);
    match base {
        BaseType::Bool => word.parse().ok().map(SampleValue::Bool),
        BaseType::Int => digits.parse().ok().map(SampleValue::Int),
        BaseType::Float => {
            digits.parse().ok().filter(|number: &f64| number.is_finite()).map(SampleValue::Float)
        }
        _ => None,
    }
}
