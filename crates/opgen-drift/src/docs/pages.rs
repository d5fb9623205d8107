//! Hand-written API pages, whose prototypes have to be the ops'.

use itertools::Itertools;
use opgen_emit::{keyword, plain_default, plain_results};
use opgen_model::Op;
use opgen_syntax::schema::{Argument, Schema};
use opgen_syntax::{Code, Diagnostic, FileId, Fix, Sources, listed};
use pulldown_cmark::{Event, Parser, Tag};

use super::compare::{Difference, Pairs, default_difference, differences, pairs, results_difference};
use super::pieces::{is_comment, pieces};
use super::signature::{Parameter, Signature, signatures};
use crate::ops::Ops;
use crate::span_of;

/// A prototype stands under a heading that has one of these, in any case.
const HEADINGS: [&str; 3] = ["原型", "prototype", "signature"];
const EXAMPLES: [&str; 2] = ["示例", "example"];

/// The functions that a page has a prototype for.
pub fn functions_in(page: &str) -> impl Iterator<Item = &str> {
    prototypes(page).into_iter().map(|signature| signature.name)
}

/// `module` is where Python finds the ops.
pub fn check(ops: &Ops<'_>, module: &str, file: FileId, sources: &Sources) -> Vec<Diagnostic> {
    let fault = |signature: Signature<'_>| {
        let (function, overloads) = (signature.name, ops.watched_custom(signature.name));
        let all = overloads.iter().sorted_by_key(|op| ops.timeline.members(op.versions).last()).rev();
        // The page is about the overload that has most of its names. Of two entries for one, it is mended to the newer.
        let (op, found) = all.map(|op| (op, all_differences(&signature, op))).min_by_key(|(op, found)| {
            let foreign = signature.parameters.iter().filter(|it| op.schema.argument(it.name).is_none());
            (!found.is_empty(), foreign.count(), found.len())
        })?;
        let (place, labels) = (span_of(sources, file, signature.text), found.iter().map(|it| it.label));
        let what = found.iter().map(|it| &it.what).join("; it ");
        let fault = Diagnostic::new(Code::PagePrototype, place, format!("the page of `{function}` {what}"));
        let fault = labels.fold(fault, |fault, (span, message)| fault.label(span, message));
        // The mended line has no place for comments or types.
        let has_types = signature.parameters.iter().any(|parameter| parameter.has_type);
        let is_lossless = !signature.is_open && !has_types && !pieces(signature.text).any(is_comment);
        let fault =
            fault.fix(Fix::certain(place, mended(&signature, &op.schema, module))).certain_if(is_lossless);
        (!found.is_empty())
            .then(|| fault.during(overloads.iter().map(|op| op.versions).collect()).about(function))
    };
    let is_ours = |it: &Signature<'_>| ["", module].contains(&it.owner) || it.owner.starts_with("torch.ops.");
    prototypes(sources.text(file)).into_iter().filter(is_ours).filter_map(fault).collect()
}

/// What calls a function in another way may be an example, if it is in a later block or follows a line that shows
/// results. So it counts only if it shows results too.
fn prototypes(page: &str) -> Vec<Signature<'_>> {
    let (mut section, mut found) = (None, Vec::<Signature<'_>>::new());
    for (event, range) in Parser::new(page).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let heading = page[range].to_lowercase();
                let has = |words: &[&str]| words.iter().any(|word| heading.contains(word));
                let outer = section.filter(|outer| *outer < level && !has(&EXAMPLES));
                section = outer.or(has(&HEADINGS).then_some(level));
            }
            Event::Start(Tag::CodeBlock(_)) if section.is_some() => {
                let before = found.len();
                for new in signatures(&page[range], opgen_syntax::is_identifier) {
                    let settles = |(at, it): (usize, &Signature<'_>)| {
                        it.name == new.name && (at < before || it.has_arrow)
                    };
                    if new.has_arrow || !found.iter().enumerate().any(settles) {
                        found.push(new);
                    }
                }
            }
            _ => {}
        }
    }
    found
}

/// People write their calls from a page, so unlike in a docstring, a name or a place that fails there counts too.
fn all_differences<'a>(signature: &Signature<'a>, Op { schema, .. }: &Op) -> Vec<Difference<'a>> {
    let (pairs, mut found) = (pairs(signature, schema), differences(signature, schema));
    let known = || pairs.iter().filter_map(|&(parameter, argument)| Some((parameter, argument?)));
    for (parameter, argument) in known().filter(|(parameter, argument)| !is_called(argument, parameter)) {
        let what = format!("has `{}` for `{}`", parameter.name, argument.name);
        found.push(Difference::new(parameter.name, what, (argument.name_at.0, "its name")));
    }
    let mut report = |what: fn(String) -> String, is_so: &dyn Fn(&Parameter<'_>, &Argument) -> bool| {
        let all = known().filter(|(parameter, argument)| is_so(parameter, argument)).collect_vec();
        found.extend(all.first().map(|(parameter, argument)| {
            let names = listed(all.iter().map(|(parameter, _)| parameter.name).unique());
            Difference::new(parameter.name, what(names), (argument.name_at.0, "declared here"))
        }));
    };
    report(
        |names| format!("takes {names} by a position that the schema does not"),
        &|parameter, argument| !signature.is_open && is_misplaced(parameter, argument, &pairs, schema),
    );
    report(
        |names| format!("takes {names} only by name, and the schema also by position"),
        &|parameter, argument| parameter.keyword_only && !argument.keyword_only,
    );
    report(|names| format!("requires {names}, and the schema does not"), &|parameter, argument| {
        parameter.default.is_none() && argument.default.is_some()
    });
    report(|names| format!("repeats {names}"), &|parameter, _| {
        signature.parameters.iter().filter(|other| other.name == parameter.name).count() > 1
    });
    found
}

/// torch's own pages say `input` for `self`.
fn is_called(argument: &Argument, parameter: &Parameter<'_>) -> bool {
    parameter.name == argument.name || (parameter.name, &*argument.name) == ("input", "self")
}

fn is_misplaced(
    parameter: &Parameter<'_>,
    argument: &Argument,
    pairs: &Pairs<'_, '_>,
    schema: &Schema,
) -> bool {
    let shown = pairs.iter().position(|(other, _)| other.name == parameter.name);
    let declared = schema.arguments.iter().position(|other| other == argument);
    !parameter.keyword_only && !argument.is_out() && (argument.keyword_only || shown != declared)
}

/// The op's prototype. It keeps the page's spelling of whatever is right, such as `2**63-1`.
fn mended(signature: &Signature<'_>, schema: &Schema, module: &str) -> String {
    let (pairs, mut items) = (pairs(signature, schema), Vec::new());
    let star = schema.arguments.iter().position(|argument| argument.keyword_only);
    for (position, argument) in schema.arguments.iter().enumerate() {
        items.extend((Some(position) == star).then(|| "*".to_owned()));
        let shown = pairs.iter().find(|(_, meant)| *meant == Some(argument)).map(|(parameter, _)| *parameter);
        let name = shown.filter(|it| is_called(argument, it)).map_or(keyword(argument, module), |it| it.name);
        let right = shown.filter(|it| default_difference(it, argument).is_none()).and_then(|it| it.default);
        let default = right.map(str::to_owned).or_else(|| plain_default(argument));
        items.push(default.map_or(name.to_owned(), |default| format!("{name}={default}")));
    }
    // It stands for the arguments of an out overload.
    let out = pairs.iter().find(|(parameter, meant)| meant.is_none() && parameter.name == "out");
    items.extend(
        out.and_then(|(it, _)| {
            Some(format!("{}out={}", if star.is_none() { "*, " } else { "" }, it.default?))
        }),
    );
    let results = match (results_difference(signature, schema), &signature.results) {
        (None, Some(results)) => format!(" -> {}", results.text),
        (Some(_), _) => format!(" -> {}", plain_results(schema)),
        (None, None) => String::new(),
    };
    format!("{}({}){results}", signature.name, items.join(", "))
}
