//! Interprets the calls in an `OpDef`'s constructor. Each is either read, known not to matter, or reported.

mod calls;
mod literal;

use opgen_scan::kernel::{Argument, Call, OpDef};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every};

use super::prototype::{Attribute, Choices, Operand, Prototype, combine};
use super::{AttributeKind, Count, Language, Support};
use crate::Soc;
use calls::{Calls, Declared};
pub(crate) use literal::{integer, real};

/// Reads the operator as it is on `soc`, whose `OpAICoreConfig` may change the operands.
pub(crate) fn read(definition: &OpDef, soc: Soc, report: &mut Diagnostics) -> Option<Prototype> {
    let calls = report.unless_errors(|report| Some(Calls::sort(definition, soc, report)))?;
    let all = || calls.inputs.iter().chain(&calls.outputs);
    let choices = every(all().map(|operand| Some((operand.name.clone(), report.take(operand.choices())?))))?;
    let supports = combine(&choices, report)?;
    let mut inputs = every(all().zip(supports).map(|(operand, support)| operand.operand(support, report)))?;
    let outputs = inputs.split_off(calls.inputs.len());
    let versions = every(calls.inputs.iter().chain(&calls.attributes).map(|it| report.take(it.version())))?;
    Some(Prototype {
        op_type: definition.op_type.clone(),
        language: Language::AscendC,
        inputs,
        outputs,
        attributes: every(calls.attributes.iter().map(|attribute| attribute.attribute(report)))?,
        socs: calls.socs,
        kernel_file: calls.kernel_file,
        version: versions.into_iter().max().unwrap_or(0),
    })
}

fn unreadable(call: &Call, wanted: &str) -> Diagnostic {
    let message = format!("opgen cannot tell what this `{}` is given", call.method);
    Diagnostic::new(Code::InvalidOperator, call.method.span(), message).help(format!("it reads {wanted}"))
}

fn attribute_kind(method: &str) -> Option<AttributeKind> {
    AttributeKind::ALL.iter().find(|kind| kind.name.replace('_', "").eq_ignore_ascii_case(method)).copied()
}

impl Declared<'_> {
    /// A later call undoes an earlier one.
    fn last(&self, methods: &[&str]) -> Option<&Call> {
        self.calls.iter().copied().rfind(|call| methods.contains(&call.method.as_str()))
    }

    /// What `ParamType` or `AttrType` says.
    fn count(&self, method: &str) -> Result<Count, Diagnostic> {
        let Some(call) = self.last(&[method]) else { return Ok(Count::Required) };
        let is_given = |name: &str| matches!(&call.arguments[..], [Argument::Word(word)] if **word == name.to_uppercase());
        let count = Count::NAMED.iter().find(|(name, _)| is_given(name));
        count.map(|(_, count)| *count).ok_or_else(|| unreadable(call, "`REQUIRED`, `OPTIONAL` or `DYNAMIC`"))
    }

    fn version(&self) -> Result<u32, Diagnostic> {
        let Some(call) = self.last(&["Version"]) else { return Ok(0) };
        let number = match &call.arguments[..] {
            [Argument::Word(word)] => integer(word).and_then(|number| number.try_into().ok()),
            _ => None,
        };
        number.ok_or_else(|| unreadable(call, "a number, or a constant that is one"))
    }

    /// Returns the input whose dtype, format or shape it follows. `respect` says which of the three.
    fn leader(&self, respect: &str) -> Result<Option<&Text>, Diagnostic> {
        let Some(call) = self.last(&["Follow"]) else { return Ok(None) };
        match &call.arguments[..] {
            [Argument::Quoted(leader)] => Ok(Some(leader)),
            [Argument::Quoted(leader), Argument::Word(what)]
                if ["ALL", "DTYPE", "FORMAT", "SHAPE"].contains(&what.as_str()) =>
            {
                Ok([respect, "ALL"].contains(&what.as_str()).then_some(leader))
            }
            _ => Err(unreadable(call, "a name in quotes, and then a `FollowType`")),
        }
    }

    fn choices(&self) -> Result<[Choices; 2], Diagnostic> {
        let side = |method: &str, respect: &str| {
            if let Some(leader) = self.leader(respect)? {
                return Ok(Choices::Follows(leader.clone()));
            }
            let Some(call) = self.last(&[method, &format!("{method}List")]) else {
                return Ok(Choices::Column(Vec::new()));
            };
            let word = |item: &Argument| match item {
                Argument::Word(word) => {
                    Some(Text::standing_for(word.trim_start_matches("FORMAT_"), word.span()))
                }
                _ => None,
            };
            let items = match &call.arguments[..] {
                // A second pair of braces changes nothing.
                [Argument::List(outer)] if matches!(outer[..], [Argument::List(_)]) => &outer[..],
                arguments => arguments,
            };
            let items = match items {
                [Argument::List(items)] => items.iter().map(word).collect(),
                // One item stands for a whole column.
                [Argument::Repeated(item)] => word(item).map(|item| vec![item]),
                _ => None,
            };
            let items = items.ok_or_else(|| {
                unreadable(call, "a list in braces, or a variable that only `push_back` changes")
            })?;
            Ok(if *call.method == *method { Choices::Column(items) } else { Choices::Any(items) })
        };
        Ok([side("DataType", "DTYPE")?, side("Format", "FORMAT")?])
    }

    fn operand(&self, support: Support, report: &mut Diagnostics) -> Option<Operand> {
        let init_value = self.last(&["InitValue"]);
        let fill = init_value.and_then(|call| {
            literal::fill(&call.arguments, &support).or_else(|| {
                let message =
                    format!("opgen finds no one number that `{}` starts as in every dtype", self.name);
                let help = "only a device then sets it; for the host, give the output a `fill`";
                report.fail(Diagnostic::new(Code::LeftOut, call.method.span(), message).help(help))
            })
        });
        let count = report.take(self.count("ParamType"))?;
        let list = match self.last(&["ValueDepend"]) {
            Some(call) if count == Count::Dynamic => {
                let message =
                    format!("aclnn has no list for `{}`, a dynamic input with `ValueDepend`", self.name);
                return report.fail(Diagnostic::new(Code::InvalidOperator, call.method.span(), message));
            }
            Some(call) => {
                if !matches!(call.arguments.first(), Some(Argument::Word(word)) if matches!(word.as_str(), "REQUIRED" | "OPTIONAL"))
                {
                    return report.fail(unreadable(call, "`REQUIRED` or `OPTIONAL`"));
                }
                Some(report.take(AttributeKind::list_for(&support, &self.name))?)
            }
            None => None,
        };
        Some(Operand {
            name: self.name.clone(),
            count,
            support,
            list,
            size: None,
            dtype: None,
            shape_of: report.take(self.leader("SHAPE"))?.map(|leader| leader.to_string()),
            fill,
            has_init_value: init_value.is_some(),
            is_strided: list.is_none() && self.last(&["IgnoreContiguous"]).is_some(),
        })
    }

    fn attribute(&self, report: &mut Diagnostics) -> Option<Attribute> {
        let Some((call, kind)) =
            self.calls.iter().rev().find_map(|call| Some((call, attribute_kind(&call.method)?)))
        else {
            let message = format!("the attribute `{}` has no type, such as `.Int()`", self.name);
            return report.fail(Diagnostic::new(Code::InvalidOperator, self.name.span(), message));
        };
        let default = call.arguments.first().and_then(|given| {
            literal::value(given, kind.base, kind.depth).or_else(|| {
                let message = format!("opgen cannot work out the default of `{}`", self.name);
                let help =
                    "it reads a literal, or a constant that is one; write the default in the schema yourself";
                report.fail(Diagnostic::new(Code::LeftOut, call.method.span(), message).help(help))
            })
        });
        let is_required = report.take(self.count("AttrType"))? != Count::Optional;
        Some(Attribute { name: self.name.clone(), kind, is_required, default })
    }
}
