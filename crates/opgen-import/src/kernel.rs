//! Reads an aclnn kernel's declaration, and writes an entry that passes its arguments in their order and types.

use std::fmt::Write;

use opgen_model::aclnn::{self, ADDED, Kind, PLANNER};
use opgen_model::cann::{GAP, snake_case};
use opgen_model::reserved;
use opgen_model::spec::body::GenOpapi;
use opgen_scan::cpp;
use opgen_syntax::{FileId, Sources, closest, yaml};

use crate::entry::is_reserved;

pub(crate) struct Kernel {
    pub name: String,
    parameters: Vec<Parameter>,
}

struct Parameter {
    declaration: String,
    /// The name that it gets in the entry.
    name: String,
    kind: Option<Kind>,
    role: Role,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Read,
    /// It is both read and written, which CANN shows by the ending `Ref`.
    Updated,
    Output,
}

/// The error is the name of a kernel that may have been meant.
pub(crate) fn find(name: &str, headers: &[FileId], sources: &Sources) -> Result<Kernel, Option<String>> {
    let mut headers = headers.to_vec();
    headers.sort_by_key(|&file| aclnn::is_draft(sources.name(file)));
    let name = name.strip_suffix(PLANNER).unwrap_or(name);
    let name = if name.starts_with("aclnn") { name.to_owned() } else { format!("aclnn{name}") };
    let mut others = Vec::new();
    for function in headers.into_iter().flat_map(|file| cpp::declared(sources.text(file))) {
        let (kernel, declared) = (function.name.strip_suffix(PLANNER), &function.signature.parameters);
        match declared.len().checked_sub(ADDED).filter(|_| kernel == Some(&name)) {
            Some(count) => return Ok(Kernel { parameters: parameters(&declared[..count]), name }),
            None => others.extend(kernel),
        }
    }
    Err(closest(&name, others).map(str::to_owned))
}

fn parameters(declared: &[cpp::Parameter]) -> Vec<Parameter> {
    let mut all: Vec<Parameter> = Vec::new();
    for (position, parameter) in declared.iter().enumerate() {
        let written = parameter.name.as_deref().map_or_else(|| format!("argument_{position}"), snake_case);
        let (stem, is_optional) = without(written.trim_matches('_'), "_optional");
        let (stem, is_updated) = without(stem, "_ref");
        let kind = Kind::of_parameter(&parameter.declaration);
        let is_tensors = matches!(kind, Some(Kind::Tensor | Kind::Tensors));
        let is_named_out =
            stem.split('_').any(|word| matches!(word.trim_end_matches(char::is_numeric), "out" | "output"));
        let is_mutable = !parameter.declaration.trim_start().starts_with("const");
        let role = match is_tensors {
            true if is_updated => Role::Updated,
            true if position > 0 && (is_named_out || is_mutable) => Role::Output,
            _ => Role::Read,
        };
        let keys = || GenOpapi::KEYS.keys.iter().map(|key| key.name);
        let is_like_key = keys().any(|key| key == stem) || closest(stem, keys()).is_some();
        let mut name = match stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            true if role == Role::Output && is_like_key => format!("{stem}_tensor"),
            true => stem.to_owned(),
            false => format!("argument_{position}"),
        };
        while is_reserved(&name) || reserved::is_macro(&name) || all.iter().any(|other| other.name == name) {
            name.push('_');
        }
        all.push(Parameter { declaration: parameter.declaration.clone(), name, kind, role, is_optional });
    }
    // Outputs come together, after all other tensors, so a `gradOutput` earlier in the list is an input.
    let last = all.iter().rposition(|parameter| matches!(parameter.kind, Some(Kind::Tensor | Kind::Tensors)));
    let first =
        all[..last.map_or(0, |last| last + 1)].iter().rposition(|parameter| parameter.role == Role::Read);
    for parameter in
        all.iter_mut().take(first.unwrap_or(0)).filter(|parameter| parameter.role == Role::Output)
    {
        parameter.role = Role::Read;
    }
    all
}

fn without<'a>(name: &'a str, ending: &str) -> (&'a str, bool) {
    name.strip_suffix(ending).map_or((name, false), |stem| (stem, true))
}

impl Kernel {
    pub fn op_name(&self, in_fork: bool) -> String {
        let name = snake_case(self.name.trim_start_matches("aclnn"));
        let name = name.trim_matches('_');
        let needs_prefix =
            in_fork || is_reserved(name) || !name.starts_with(|c: char| c.is_ascii_alphabetic());
        if needs_prefix { format!("npu_{name}") } else { name.to_owned() }
    }

    pub fn entry(&self, in_fork: bool) -> String {
        let of_role =
            |is_output: bool| self.parameters.iter().filter(move |it| (it.role == Role::Output) == is_output);
        let inputs: Vec<_> =
            of_role(false).filter_map(|input| Some((input, input.schema_type(in_fork)?))).collect();
        let defaulted =
            inputs.iter().rposition(|(input, _)| !input.may_be_absent()).map_or(0, |last| last + 1);
        let mut aliases = ('a'..='z').cycle();
        let argument = |(position, (input, ty)): (usize, &(&Parameter, &str))| {
            let alias = (input.role == Role::Updated).then(|| aliases.next()).flatten();
            let ty =
                alias.map_or((*ty).to_owned(), |alias| ty.replace("Tensor", &format!("Tensor({alias}!)")));
            let (optional, default) = (
                if input.may_be_absent() { "?" } else { "" },
                if position >= defaulted { "=None" } else { "" },
            );
            format!("{ty}{optional} {}{default}", input.name)
        };
        let arguments: Vec<String> = inputs.iter().enumerate().map(argument).collect();
        let results: Vec<String> = of_role(true)
            .filter_map(|output| Some(format!("{} {}", output.schema_type(in_fork)?, output.name)))
            .collect();
        let results = match &results[..] {
            [only] => only.split(' ').take(1).collect(),
            several => format!("({})", several.join(", ")),
        };
        let schema = format!("{}({}) -> {results}", self.op_name(in_fork), arguments.join(", "));
        let mut out = format!("- func: {}\n  op_api: all_version\n  gen_opapi:\n", yaml::scalar(&schema));
        for output in of_role(true) {
            let list =
                if output.kind == Some(Kind::Tensors) { format!("for: {GAP}, ") } else { String::new() };
            let when = if output.is_optional { format!(", when: {GAP}") } else { String::new() };
            _ = writeln!(out, "    {}: {{{list}size: {GAP}, dtype: {GAP}{when}}}", output.name);
        }
        if self.parameters.iter().all(|parameter| parameter.role == Role::Read) {
            _ = writeln!(
                out,
                "    # {GAP}: the header does not show what the kernel writes. Make that an output, or a `Tensor(a!)`."
            );
        }
        for unknown in self.parameters.iter().filter(|parameter| parameter.schema_type(in_fork).is_none()) {
            _ = writeln!(
                out,
                "    # {GAP} in `exec` stands for `{}`.",
                unknown.declaration.split_whitespace().collect::<Vec<_>>().join(" ")
            );
        }
        let operands = self.parameters.iter().map(|parameter| parameter.operand(in_fork));
        let call: Vec<String> = [self.name.clone()].into_iter().chain(operands).collect();
        out + &format!("    exec: {}\n", yaml::scalar(&call.join(", ")))
    }
}

impl Parameter {
    /// Only a pointer can be null.
    fn may_be_absent(&self) -> bool {
        self.is_optional
            && matches!(
                self.kind,
                Some(Kind::Tensor | Kind::Tensors | Kind::Scalar | Kind::Integers | Kind::Text)
            )
    }

    /// Returns `None` if no argument of an op can be passed for this parameter.
    fn schema_type(&self, in_fork: bool) -> Option<&'static str> {
        Some(match self.kind? {
            Kind::Tensor => "Tensor",
            Kind::Tensors => "Tensor[]",
            Kind::Scalar => "Scalar",
            Kind::Scalars => "Scalar[]",
            Kind::Integer(_) => "int",
            Kind::Integers => "int[]",
            Kind::Bool => "bool",
            // op-plugin cannot convert a list of floats, and torchgen has to know how many booleans there are.
            Kind::Floats | Kind::Bools if in_fork => return None,
            Kind::Bools => "bool[]",
            Kind::Floats => "float[]",
            Kind::Float | Kind::Double => "float",
            Kind::Dtype => "ScalarType",
            Kind::Text => "str",
        })
    }

    fn operand(&self, in_fork: bool) -> String {
        let cast = match self.kind {
            _ if self.schema_type(in_fork).is_none() => return GAP.to_owned(),
            Some(narrow @ (Kind::Float | Kind::Integer(Some(..64)))) => Kind::INT64.cast_to(narrow),
            _ => None,
        };
        cast.map_or_else(|| self.name.clone(), |ty| format!("static_cast<{ty}>({})", self.name))
    }
}
