//! Reads msopgen's prototype JSON. Where msopgen drops an operand with a warning, this is an error.

use opgen_model::SampleValue;
use opgen_model::cann::prototype::{Attribute, Choices, Operand, Prototype, combine};
use opgen_model::cann::{AttributeKind, Count, Language, Support};
use opgen_syntax::decode::{Decode, OneOrMany, choice, mismatch};
use opgen_syntax::schema::BaseType;
use opgen_syntax::yaml::{self, Node};
use opgen_syntax::{
    Code, Diagnostic, Diagnostics, FileId, Sources, Span, Text, every, is_identifier, is_typo_of, listed,
};

pub(crate) fn read(sources: &Sources, file: FileId, report: &mut Diagnostics) -> Option<Vec<Prototype>> {
    let text = sources.text(file);
    report.take(check_syntax(text, file))?;
    // The YAML reader keeps spans, and it reads JSON too once the tabs between tokens are gone.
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

/// A JSON object. Prototypes carry keys of other tools, so only a misspelling of a known key is a fault.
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
    let (op_type, inputs, outputs, attributes) = (op_type?, inputs?, outputs?, attributes?);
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
    let count = inputs.len();
    let mut inputs = operands(inputs.into_iter().chain(outputs).collect(), report)?;
    let outputs = inputs.split_off(count);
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
        socs: Vec::new(),
        kernel_file: None,
        version: 0,
    })
}

pub(crate) fn check_distinct<'a>(names: impl Iterator<Item = &'a Text>, report: &mut Diagnostics) {
    opgen_model::check_distinct(names.map(|name| (name.as_str(), name.span())), report);
}

/// An input or an output, with its dtypes and its formats.
struct Declared {
    name: Text,
    count: Count,
    choices: [Choices; 2],
}

fn operand(node: &Node, report: &mut Diagnostics) -> Option<Declared> {
    const KEYS: [&str; 6] = ["name", "param_type", "type", "format", "data_type_list", "format_list"];
    let operand = Object::new(node, "an input or output", &KEYS, report)?;
    let (name, count) = (operand.name("name", report)?, operand.count(Count::NAMED, report));
    let [dtypes, formats] = [["type", "data_type_list"], ["format", "format_list"]].map(|[column, any]| {
        let key = if operand.get(column).is_none() && operand.get(any).is_some() { any } else { column };
        let words: Vec<Text> =
            operand.required::<OneOrMany<Text>>(key, report)?.0.iter().flat_map(Text::split_commas).collect();
        if words.is_empty() {
            return report.fail(Diagnostic::new(
                Code::InvalidOperator,
                name.span(),
                format!("`{name}` has an empty `{key}`"),
            ));
        }
        Some(if key == any { Choices::Any(words) } else { Choices::Column(words) })
    });
    Some(Declared { name, count: count?, choices: [dtypes?, formats?] })
}

fn operands(declared: Vec<Declared>, report: &mut Diagnostics) -> Option<Vec<Operand>> {
    let as_columns = |operand: &'_ Declared| match &operand.choices {
        [Choices::Column(dtypes), Choices::Column(formats)] => Some((dtypes.clone(), formats.clone())),
        _ => None,
    };
    // Only columns can hold a group of dtypes, such as `numbertype`.
    let mut supports = match declared.iter().map(as_columns).collect::<Option<Vec<_>>>() {
        Some(columns) => every(declared.iter().zip(&columns).map(|(operand, (dtypes, formats))| {
            Support::read(dtypes, formats, operand.name.span(), report)
        }))?,
        None => combine(
            &declared
                .iter()
                .map(|operand| (operand.name.clone(), operand.choices.clone()))
                .collect::<Vec<_>>(),
            report,
        )?,
    };
    Support::align(
        &mut declared.iter().map(|operand| &operand.name).zip(&mut supports).collect::<Vec<_>>(),
        report,
    )?;
    let operand = |(Declared { name, count, .. }, support)| Operand {
        name,
        count,
        support,
        shape_of: None,
        fill: None,
        has_init_value: false,
        is_strided: false,
        list: None,
        size: None,
        dtype: None,
    };
    Some(declared.into_iter().zip(supports).map(operand).collect())
}

fn attribute_kind(written: &Text, report: &mut Diagnostics) -> Option<AttributeKind> {
    // Op-info files spell these as in `listInt` and `str`, and some prototypes give a number its width.
    let squeezed = |name: &str| {
        let name = name.to_lowercase().replace('_', "").replace("string", "str");
        name.strip_suffix("32").or(name.strip_suffix("64")).unwrap_or(&name).to_owned()
    };
    let names = || AttributeKind::ALL.iter().map(|kind| kind.name);
    AttributeKind::ALL.iter().find(|kind| squeezed(kind.name) == squeezed(written)).copied().or_else(|| {
        let unknown = Diagnostic::new(
            Code::InvalidValue,
            written.span(),
            format!("`{written}` is not a type of attribute"),
        );
        report.fail(unknown.help(format!("the types are {}", listed(names()))).suggest(written, names()))
    })
}

fn attribute(node: &Node, report: &mut Diagnostics) -> Option<Attribute> {
    let attribute =
        Object::new(node, "an attribute", &["name", "param_type", "type", "default_value"], report)?;
    let (name, count) = (attribute.name("name", report), attribute.count(&Count::NAMED[..2], report));
    let written = attribute.required::<OneOrMany<Text>>("type", report)?.0;
    let mut kinds = every(written.iter().map(|name| attribute_kind(&trimmed(name), report)))?;
    kinds.dedup();
    let [kind] = kinds[..] else {
        let span = attribute.get("type").map_or(node.span, |given| given.span);
        return report.fail(Diagnostic::new(
            Code::InvalidValue,
            span,
            "an attribute has one type, in whatever widths",
        ));
    };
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
