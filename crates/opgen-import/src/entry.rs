//! Writes the entry for a prototype.

use std::fmt::Write;

use opgen_model::cann::prototype::{Attribute, Inferred, Operand, Prototype};
use opgen_model::cann::{AttributeKind, Count, GAP, Language, snake_case};
use opgen_model::spec::operator::GenOperator;
use opgen_model::{SampleValue, Soc, within_kernels};
use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{closest, keywords, yaml};

use crate::{Destination, ImportedOp};

/// A prototype's parts, each with the name that it has in the entry.
struct Named<'a> {
    inputs: Vec<(&'a Operand, String)>,
    outputs: Vec<(&'a Operand, String)>,
    attributes: Vec<(&'a Attribute, String)>,
}

/// Gives the text, and what is known of the outputs. `folder` holds the operator's sources, if it has any yet.
pub(crate) fn of_prototype(prototype: &Prototype, folder: Option<&str>, to: &Destination<'_>) -> ImportedOp {
    let (named, language) =
        (Named::new(prototype), to.language.filter(|_| folder.is_none()).unwrap_or(prototype.language));
    let name = snake_case(&prototype.op_type);
    let name = if is_reserved(&name) || name.ends_with('_') { name + "_op" } else { name };
    let backend = if language != Language::AscendC && to.namespace.is_none() { "acl_op" } else { "op_api" };
    let schema = format!("{name}({}) -> {}", named.arguments().join(", "), named.results());
    let mut out = format!("- func: {}\n  {backend}: all_version\n", yaml::scalar(&schema));
    // With no `soc` setting, a list here would have the whole project built for each of them.
    let is_built_for_default = to.spec.settings.socs().is_empty() && prototype.socs.contains(&Soc::DEFAULT);
    if !prototype.socs.is_empty() && !is_built_for_default {
        _ = writeln!(
            out,
            "  soc: [{}]",
            prototype.socs.iter().map(|soc| soc.name).collect::<Vec<_>>().join(", ")
        );
    }
    out.push_str("  gen_operator:\n");
    _ = writeln!(out, "    type: {}", yaml::scalar(&prototype.op_type));
    if let Some(folder) =
        folder.filter(|folder| within_kernels(folder) != Some(&snake_case(&prototype.op_type)))
    {
        _ = writeln!(out, "    source: {}", yaml::scalar(folder));
    }
    if language != Language::AscendC {
        _ = writeln!(out, "    language: {}", language.name());
    }
    let strided = named.inputs.iter().filter(|(input, _)| input.is_strided);
    let strided: Vec<_> = strided.map(|(_, variable)| yaml::scalar(variable)).collect();
    if !strided.is_empty() {
        _ = writeln!(out, "    strided: [{}]", strided.join(", "));
    }
    let (mut origins, mut to_do) = (Vec::new(), Vec::new());
    for (output, variable) in &named.outputs {
        let keys = if named.is_new(output) {
            let leader = named
                .inputs
                .iter()
                .find(|(input, _)| Some(input.name.as_str()) == output.shape_of.as_deref());
            let leader = leader.filter(|(input, _)| input.is_one_tensor());
            // What is declared comes first, since aclnn holds a call to it, and never runs the inference.
            let mut settle = |key: &str, declared: Option<String>, inferred: &Option<Inferred>| {
                let (text, origin) = match (declared, inferred) {
                    (Some(text), _) => (text, "its definition".to_owned()),
                    (None, Some(inferred)) => {
                        let origin = format!("{} in {}", inferred.function, inferred.file.escape_debug());
                        _ = writeln!(out, "    # The {key} is from {origin}.");
                        (named.expression(inferred), origin)
                    }
                    (None, None) => {
                        to_do.push(format!("write the {key} of `{variable}`"));
                        return GAP.to_owned();
                    }
                };
                origins.extend((!origins.contains(&origin)).then_some(origin));
                text
            };
            let size =
                settle("size", leader.map(|(_, variable)| yaml::scalar(variable).into_owned()), &output.size);
            let dtype = settle("dtype", named.dtype(output), &output.dtype);
            let fill = output.fill.as_ref().map(|number| format!(", fill: {number}")).unwrap_or_default();
            format!("size: {size}, dtype: {dtype}{fill}")
        } else {
            String::new()
        };
        _ = writeln!(out, "    {variable}: {{{keys}}}");
    }
    out.push_str("    supports:\n");
    let separate = named.outputs.iter().filter(|(output, _)| named.input_of(output).is_none());
    for (operand, variable) in named.inputs.iter().chain(separate) {
        _ = writeln!(out, "      {variable}: {}", named.support(operand, variable));
    }
    let attributes: String = named
        .attributes
        .iter()
        .filter_map(|(attribute, variable)| attribute_keys(attribute, variable))
        .collect();
    let text = out + if attributes.is_empty() { "" } else { "    attributes:\n" } + &attributes;
    ImportedOp { text, outputs: origins.join(", "), to_do, ..ImportedOp::default() }
}

pub(crate) fn is_reserved(name: &str) -> bool {
    keywords::is_cpp(name) || keywords::is_schema(name) || name.eq_ignore_ascii_case(GAP)
}

impl<'a> Named<'a> {
    fn new(prototype: &'a Prototype) -> Self {
        let mut taken: Vec<String> = Vec::new();
        let is_written = |output: &Operand| {
            output.count == Count::Dynamic || prototype.inputs.iter().any(|input| input.name == output.name)
        };
        let is_functionalized = prototype.outputs.iter().any(is_written);
        let stops_compiling = |name: &str| is_functionalized && keywords::is_of_functionalization(name);
        let mut variable = |name: &str| {
            // An output stands among the keys of `gen_operator`, and must not be mistaken for one.
            let keys = || GenOperator::KEYS.keys.iter().map(|key| key.name);
            let is_output = prototype.outputs.iter().any(|output| *output.name == *name);
            let is_like_key = is_output && (keys().any(|key| key == name) || closest(name, keys()).is_some());
            let mut name = if is_like_key { format!("{name}_tensor") } else { name.to_owned() };
            while is_reserved(&name) || stops_compiling(&name) || taken.contains(&name) {
                name.push('_');
            }
            taken.push(name.clone());
            name
        };
        let inputs: Vec<_> = prototype.inputs.iter().map(|input| (input, variable(&input.name))).collect();
        let in_place =
            |output: &Operand| Some(inputs.iter().find(|(input, _)| input.name == output.name)?.1.clone());
        let outputs = prototype
            .outputs
            .iter()
            .map(|output| (output, in_place(output).unwrap_or_else(|| variable(&output.name))))
            .collect();
        let attributes =
            prototype.attributes.iter().map(|attribute| (attribute, variable(&attribute.name))).collect();
        Self { inputs, outputs, attributes }
    }

    fn input_of(&self, output: &Operand) -> Option<&'a Operand> {
        self.inputs.iter().map(|(input, _)| *input).find(|input| input.name == output.name)
    }

    /// A prototype cannot say how many tensors a dynamic output has, so its caller allocates them.
    fn is_new(&self, output: &Operand) -> bool {
        output.count != Count::Dynamic && self.input_of(output).is_none()
    }

    fn arguments(&self) -> Vec<String> {
        let tensor = |operand: &Operand, variable: &str| {
            let set = |index: usize| {
                if index < 26 { char::from(b'a' + index as u8).to_string() } else { format!("a{index}") }
            };
            let mut written = self.outputs.iter().filter(|(output, _)| !self.is_new(output));
            let alias = written
                .position(|(output, _)| output.name == operand.name)
                .map(|index| format!("({}!)", set(index)));
            format!(
                "{}{}{} {variable}",
                operand.list.map_or(Type::TENSOR, AttributeKind::schema_type),
                alias.unwrap_or_default(),
                ["", "?", "[]"][operand.count as usize]
            )
        };
        let inputs = self.inputs.iter().map(|(input, variable)| {
            (tensor(input, variable), (input.count == Count::Optional).then(|| "None".to_owned()))
        });
        let attributes = self.attributes.iter().map(|(attribute, variable)| {
            (format!("{} {variable}", attribute.kind.schema_type()), literal(attribute))
        });
        let mut arguments: Vec<(String, Option<String>)> = inputs.chain(attributes).collect();

        // Before `*`, nothing that lacks a default may follow something that has one.
        let last_required = arguments.iter().rposition(|(_, default)| default.is_none()).unwrap_or(0);
        arguments
            .iter_mut()
            .take(last_required.min(self.inputs.len()))
            .for_each(|(_, default)| *default = None);
        let star = arguments
            .iter()
            .position(|(_, default)| default.is_some())
            .filter(|&index| index < last_required);
        let mut spelt: Vec<String> = arguments
            .into_iter()
            .map(|(text, default)| default.map_or(text.clone(), |value| format!("{text}={value}")))
            .collect();
        let lists =
            self.outputs.iter().filter(|(output, _)| !self.is_new(output) && self.input_of(output).is_none());
        let lists: Vec<String> = lists.map(|(output, variable)| tensor(output, variable)).collect();
        if let Some(index) = star.or((!lists.is_empty()).then_some(spelt.len())) {
            spelt.insert(index, "*".to_owned());
        }
        [spelt, lists].concat()
    }

    fn results(&self) -> String {
        let new = self.outputs.iter().filter(|(output, _)| self.is_new(output));
        let named: Vec<String> = new.map(|(_, variable)| format!("Tensor {variable}")).collect();
        if named.len() == 1 { "Tensor".to_owned() } else { format!("({})", named.join(", ")) }
    }

    fn expression(&self, inferred: &Inferred) -> String {
        let attributes = self.attributes.iter().map(|(_, variable)| variable);
        let all = self.inputs.iter().map(|(_, variable)| variable).chain(attributes);
        let all = all.chain(self.outputs.iter().map(|(_, variable)| variable));
        let text = inferred.expression(&all.map(String::as_str).collect::<Vec<_>>());
        // It stands between braces, where YAML gives these a meaning.
        if text.contains([',', '?', '[', '{']) {
            format!("'{text}'")
        } else {
            yaml::scalar(&text).into_owned()
        }
    }

    /// A prototype lists every combination of dtypes. So if an output has one dtype in all of them, or always that of
    /// one input, that is its rule.
    fn dtype(&self, output: &Operand) -> Option<String> {
        let types = |operand: &Operand| -> Vec<_> {
            operand.support.combinations.iter().map(|(ty, _)| *ty).collect()
        };
        if let [only] = output.support.distinct_types()[..]
            && let Some(dtype) = only.torch()
        {
            return Some(format!("at::k{}", dtype.scalar_type));
        }
        let twin =
            self.inputs.iter().find(|(input, _)| input.is_one_tensor() && types(input) == types(output));
        twin.map(|(_, variable)| yaml::scalar(variable).into_owned())
    }

    fn support(&self, operand: &Operand, variable: &str) -> String {
        let column = |words: Vec<&str>, may_be_one: bool| {
            if may_be_one && words.iter().all(|word| *word == words[0]) {
                return yaml::scalar(words[0]).into_owned();
            }
            format!("[{}]", words.into_iter().map(yaml::scalar).collect::<Vec<_>>().join(", "))
        };
        let (types, formats): (Vec<&str>, Vec<&str>) =
            operand.support.written.iter().map(|(ty, format)| (ty.as_str(), *format)).unzip();
        // A short column is written out, to show its length. A long one that never changes is written once.
        let may_be_one = !(2..=4).contains(&types.len());
        let dtype = column(types, may_be_one);
        let format = column(formats, true);
        let as_output = self
            .outputs
            .iter()
            .find(|(output, _)| output.name == operand.name)
            .map(|(output, _)| output.count);
        let implied = self.input_of(operand).map_or(Count::Required, |input| input.count);
        let more = [
            (format != "ND").then(|| format!(", format: {format}")),
            (*operand.name != *variable).then(|| format!(", name: {}", yaml::scalar(&operand.name))),
            as_output
                .filter(|count| ![implied, Count::Dynamic].contains(count))
                .map(|count| format!(", optional: {}", count == Count::Optional)),
        ];
        let more: String = more.into_iter().flatten().collect();
        if more.is_empty() { dtype } else { format!("{{dtype: {dtype}{more}}}") }
    }
}

/// The default, if a schema can hold it.
fn literal(attribute: &Attribute) -> Option<String> {
    fn spell(value: &SampleValue) -> Option<String> {
        Some(match value {
            SampleValue::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
            SampleValue::Str(text)
                if text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte)) =>
            {
                format!("\"{text}\"")
            }
            SampleValue::Str(_) => return None,
            SampleValue::List(items) => {
                format!("[{}]", items.iter().map(spell).collect::<Option<Vec<_>>>()?.join(","))
            }
            number => flow(number),
        })
    }
    spell(attribute.default.as_ref().filter(|_| attribute.kind.suits_aclnn())?)
}

fn flow(value: &SampleValue) -> String {
    match value {
        SampleValue::Str(text) => serde_json::json!(text).to_string(),
        SampleValue::List(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

/// Returns `None` if the schema already says all there is to say.
fn attribute_keys(attribute: &Attribute, variable: &str) -> Option<String> {
    let Attribute { name, kind, is_required, default } = attribute;
    let keys = [
        (**name != *variable).then(|| format!("name: {}", yaml::scalar(name))),
        (*is_required != default.is_none()).then(|| format!("required: {is_required}")),
        default
            .as_ref()
            .filter(|_| literal(attribute).is_none())
            .map(|value| format!("default: {}", flow(value))),
    ];
    let keys: Vec<String> = keys.into_iter().flatten().collect();
    (!keys.is_empty() || kind.base == BaseType::Tensor)
        .then(|| format!("      {variable}: {{{}}}\n", keys.join(", ")))
}
