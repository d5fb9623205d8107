//! Reads msopgen's prototype JSON. Where msopgen drops an operand with a warning, this is an error.

use opgen_model::SampleValue;
use opgen_model::cann::{AttributeKind, Count, Language, Support};
use opgen_syntax::decode::{Decode, OneOrMany, choice, mismatch};
use opgen_syntax::schema::BaseType;
use opgen_syntax::yaml::{self, Node};
use opgen_syntax::{
    Code, Diagnostic, Diagnostics, FileId, Sources, Span, Text, every, is_identifier, is_typo_of, listed,
};

pub(crate) struct Prototype {
    pub op_type: Text,
    pub language: Language,
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    pub attributes: Vec<Attribute>,
}

pub(crate) struct Operand {
    pub name: Text,
    pub count: Count,
    pub support: Support,
}

pub(crate) struct Attribute {
    pub name: Text,
    pub kind: AttributeKind,
    pub is_required: bool,
    pub default: Option<SampleValue>,
}

pub(crate) fn read(sources: &Sources, file: FileId, report: &mut Diagnostics) -> Option<Vec<Prototype>> {
    let text = sources.text(file);
    report.take(check_syntax(text, file))?;
    // JSON is YAML, whose reader keeps places, but for the tabs between its tokens.
    let root = yaml::read_text(&text.replace('\t', " "), file, report)?;
    let ops = root.as_list().unwrap_or(std::slice::from_ref(&root));
    if ops.is_empty() {
        return report.fail(Diagnostic::new(Code::InvalidPrototype, root.span, "this file has no operator"));
    }
    let prototypes = every(ops.iter().map(|op| prototype(op, report)))?;
    check_distinct(prototypes.iter().map(|prototype| &prototype.op_type), report);
    Some(prototypes)
}

fn check_syntax(text: &str, file: FileId) -> Result<(), Diagnostic> {
    serde_json::from_str::<serde_json::Value>(text).map(drop).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = (line + error.column().saturating_sub(1)).min(text.trim_end().len());
        let message = error.to_string();
        let message = format!("this is not JSON: {}", message.split(" at line ").next().unwrap_or_default());
        Diagnostic::new(Code::InvalidPrototype, Span::new(file, offset..offset + 1), message)
    })
}

/// An object. Prototypes carry keys of other tools, so only a slip for a known key is a fault.
struct Object<'a> {
    node: &'a Node,
    what: &'static str,
}

impl<'a> Object<'a> {
    fn new(node: &'a Node, what: &'static str, keys: &[&str], report: &mut Diagnostics) -> Option<Self> {
        let Some(entries) = node.as_map() else { return report.fail(mismatch(node, what)) };
        let slip = entries.iter().find_map(|(key, _)| {
            Some((key, keys.iter().find(|known| node.get(known).is_none() && is_typo_of(key, known))?))
        });
        match slip {
            None => Some(Self { node, what }),
            Some((key, meant)) => report.fail(
                Diagnostic::new(Code::UnknownKey, key.span(), format!("`{key}` is not a key of {what}"))
                    .did_you_mean(key, meant),
            ),
        }
    }

    fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key).filter(|value| !value.is_null())
    }

    fn required<T: Decode>(&self, key: &str, report: &mut Diagnostics) -> Option<T> {
        match self.get(key) {
            Some(value) => T::decode(value, report),
            None => report.fail(Diagnostic::new(
                Code::MissingKey,
                self.node.span,
                format!("{} needs `{key}`", self.what),
            )),
        }
    }

    fn name(&self, key: &str, report: &mut Diagnostics) -> Option<Text> {
        let name = trimmed(&self.required(key, report)?);
        if !is_identifier(&name) {
            return report.fail(Diagnostic::new(
                Code::InvalidName,
                name.span(),
                format!("`{name}` is not an identifier"),
            ));
        }
        Some(name)
    }

    fn count(&self, choices: &[(&'static str, Count)], report: &mut Diagnostics) -> Option<Count> {
        self.get("param_type").map_or(Some(Count::Required), |given| choice(given, report, choices))
    }

    fn list<T>(
        &self,
        key: &str,
        read: fn(&Node, &mut Diagnostics) -> Option<T>,
        report: &mut Diagnostics,
    ) -> Option<Vec<T>> {
        match self.get(key).map(|given| given.as_list().ok_or(given)) {
            None => Some(Vec::new()),
            Some(Ok(items)) => every(items.iter().map(|item| read(item, report))),
            Some(Err(other)) => report.fail(mismatch(other, "a list")),
        }
    }
}

fn trimmed(text: &Text) -> Text {
    text.slice(0..text.len())
}

fn prototype(node: &Node, report: &mut Diagnostics) -> Option<Prototype> {
    let op = Object::new(node, "an operator", &["op", "input_desc", "output_desc", "attr"], report)?;
    if let Some(case) = op.get("case_name") {
        let wrong = Diagnostic::new(
            Code::InvalidPrototype,
            case.span,
            "this is a test case for msopst, and not a prototype",
        );
        return report.fail(wrong.help("import the JSON that `msopgen gen -i` takes"));
    }
    let op_type = op.name("op", report);
    let (inputs, outputs) = (op.list("input_desc", operand, report), op.list("output_desc", operand, report));
    let attributes = op.list("attr", attribute, report);
    let (op_type, mut inputs, mut outputs, attributes) = (op_type?, inputs?, outputs?, attributes?);
    if inputs.is_empty() && outputs.is_empty() {
        return report.fail(Diagnostic::new(
            Code::MissingKey,
            op_type.span(),
            format!("`{op_type}` has no `input_desc` and no `output_desc`"),
        ));
    }
    check_distinct(inputs.iter().map(|operand| &operand.name), report);
    check_distinct(outputs.iter().map(|operand| &operand.name), report);
    check_distinct(attributes.iter().map(|attribute| &attribute.name), report);
    let operands = inputs.iter_mut().chain(&mut outputs).map(|operand| (&operand.name, &mut operand.support));
    Support::align(&mut operands.collect::<Vec<_>>(), report)?;
    for output in &outputs {
        let differs = |input: &&Operand| {
            input.support.combinations != output.support.combinations
                || (input.count == Count::Dynamic) != (output.count == Count::Dynamic)
        };
        if let Some(input) = inputs.iter().find(|input| input.name == output.name).filter(differs) {
            let message =
                format!("`{}` is written in place, but differs from the input of its name", output.name);
            report.push(
                Diagnostic::new(Code::InvalidOperator, output.name.span(), message)
                    .label(input.name.span(), "the input"),
            );
        }
    }
    let is_python = op.get("language").and_then(Node::as_text).is_some_and(|name| name.as_str() == "py");
    Some(Prototype {
        op_type,
        language: if is_python { Language::TbeDsl } else { Language::AscendC },
        inputs,
        outputs,
        attributes,
    })
}

fn check_distinct<'a>(names: impl Iterator<Item = &'a Text>, report: &mut Diagnostics) {
    let mut seen = std::collections::HashMap::new();
    for name in names {
        if let Some(first) = seen.insert(name.as_str(), name.span()) {
            let twice =
                Diagnostic::new(Code::DuplicateName, name.span(), format!("`{name}` is declared twice"));
            report.push(twice.label(first, "first declared here"));
        }
    }
}

fn operand(node: &Node, report: &mut Diagnostics) -> Option<Operand> {
    let operand = Object::new(node, "an input or output", &["name", "param_type", "type", "format"], report)?;
    let (name, count) = (operand.name("name", report)?, operand.count(Count::NAMED, report));
    if let Some(crossed) = operand.get("data_type_list").filter(|_| operand.get("type").is_none()) {
        let unread = Diagnostic::new(
            Code::InvalidPrototype,
            crossed.span,
            "msopgen does not read `data_type_list`, and neither does opgen",
        );
        return report
            .fail(unread.help("give `type` and `format`, with an item for each supported combination"));
    }
    let [dtypes, formats] = ["type", "format"].map(|key| {
        let words: Vec<Text> =
            operand.required::<OneOrMany<Text>>(key, report)?.0.iter().flat_map(Text::split_commas).collect();
        let empty =
            || Diagnostic::new(Code::InvalidOperator, name.span(), format!("`{name}` has an empty `{key}`"));
        if words.is_empty() { report.fail(empty()) } else { Some(words) }
    });
    let support = Support::read(&dtypes?, &formats?, name.span(), report)?;
    Some(Operand { name, count: count?, support })
}

fn attribute(node: &Node, report: &mut Diagnostics) -> Option<Attribute> {
    let attribute =
        Object::new(node, "an attribute", &["name", "param_type", "type", "default_value"], report)?;
    let (name, count) = (attribute.name("name", report), attribute.count(&Count::NAMED[..2], report));
    let written = trimmed(&attribute.required("type", report)?);
    // Op-info files spell these as in `listInt` and `str`.
    let squeezed = |name: &str| name.to_lowercase().replace('_', "").replace("string", "str");
    let names = || AttributeKind::ALL.iter().map(|kind| kind.name);
    let kind = AttributeKind::ALL
        .iter()
        .find(|kind| squeezed(kind.name) == squeezed(&written))
        .copied()
        .or_else(|| {
            let unknown = Diagnostic::new(
                Code::InvalidValue,
                written.span(),
                format!("`{written}` is not a type of attribute"),
            );
            report.fail(unknown.help(format!("the types are {}", listed(names()))).suggest(&written, names()))
        })?;
    let is_string = (kind.base, kind.depth) == (BaseType::Str, 0);
    let given = attribute
        .get("default_value")
        .filter(|given| is_string || given.as_text().is_none_or(|text| !text.trim().is_empty()));
    let default = match given {
        Some(given) => Some(report.take(default(kind, given))?),
        None => None,
    };
    Some(Attribute { name: name?, kind, is_required: count? == Count::Required, default })
}

/// A list is often written in a string.
fn default(kind: AttributeKind, given: &Node) -> Result<SampleValue, Diagnostic> {
    let in_string = |text: &Text| {
        let list = yaml::read_text(
            &text.replace('{', "[").replace('}', "]"),
            given.span.file,
            &mut Diagnostics::default(),
        )?;
        kind.value(&list).ok()
    };
    given.as_text().filter(|_| kind.depth > 0).and_then(in_string).map_or_else(|| kind.value(given), Ok)
}
