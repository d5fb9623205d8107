//! An output that the op makes: allocated, cloned or worked out, and perhaps once for each item of a list.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, is_identifier};

use super::dangling;
use crate::names::{check_cpp_name, duplicate};
use crate::shape::{Expression, Place, Scope, Ty};
use crate::spec::CppText;
use crate::spec::body::OutputKeys;
use crate::{Absent, Allocation, Derived, Role};

/// The name for an item, and the list.
type Each = (String, Expression);

fn given<const N: usize>(
    keys: [(&'static str, Option<Span>); N],
) -> impl Iterator<Item = (&'static str, Span)> {
    keys.into_iter().filter_map(|(key, span)| Some((key, span?)))
}

fn span_of(key: &Option<CppText>) -> Option<Span> {
    key.as_ref().map(|text| text.0.span())
}

/// The keys that say more of an output than its size and dtype do.
pub(super) fn rich_keys(keys: &OutputKeys) -> impl Iterator<Item = (&'static str, Span)> {
    let each = keys.each.as_ref().map(Text::span);
    given([
        ("copy_of", span_of(&keys.copy_of)),
        ("value", span_of(&keys.value)),
        ("format", span_of(&keys.format)),
        ("for", each),
        ("device", keys.device.as_ref().map(|device| device.span)),
    ])
}

pub(super) fn read(
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<(Role, Option<Each>)> {
    check_cpp_name(name, name.span(), report);
    if let Some(conflict) = conflict(keys) {
        return report.fail(conflict);
    }
    let when = match (&keys.when, &keys.otherwise) {
        (None, Some(absent)) => {
            report.fail(Diagnostic::new(Code::MissingKey, absent.span, "`otherwise` needs a `when`"))
        }
        _ => scope.read_optional(keys.when.as_deref(), &Place::Typed(Ty::Bool), report),
    };
    let mut with_item = None;
    let each = match &keys.each {
        Some(text) => Some(each(text, name, with_item.insert(scope.clone()), report)?),
        None => None,
    };
    let scope = with_item.as_ref().unwrap_or(scope);
    let role = match (&keys.copy_of, &keys.value) {
        (Some(CppText(text)), _) => Role::Copy(Box::new(Derived {
            from: scope.read(text, &Place::Typed(Ty::Tensor), report)?,
            when: when?,
        })),
        (_, Some(CppText(text))) => {
            Role::Value(Box::new(Derived { from: value(text, each.is_some(), scope, report)?, when: when? }))
        }
        (None, None) => {
            let allocation = allocation(name, keys, scope, report)?;
            let absent = keys.otherwise.as_ref().map_or(Absent::Undefined, |absent| absent.value);
            Role::New(Box::new(Allocation { when: when?.map(|when| (when, absent)), ..allocation }))
        }
    };
    Some((role, each))
}

fn conflict(keys: &OutputKeys) -> Option<Diagnostic> {
    let otherwise = ("otherwise", keys.otherwise.as_ref().map(|absent| absent.span));
    let (size, dtype) = (("size", span_of(&keys.size)), ("dtype", span_of(&keys.dtype)));
    let of_allocations =
        [size, dtype, ("format", span_of(&keys.format)), ("fill", span_of(&keys.fill)), otherwise];
    let names = ("name", keys.name.as_ref().map(Text::span));
    rich_keys(keys).find_map(|(key, place)| {
        let (other, span) = match key {
            "copy_of" => given(of_allocations).chain(given([("value", span_of(&keys.value))])).next(),
            "value" => given(of_allocations).next(),
            "for" => given([otherwise, names]).next(),
            "device" => {
                given([("format", span_of(&keys.format)), ("copy_of", span_of(&keys.copy_of))]).next()
            }
            _ => None,
        }?;
        let message = format!("an output cannot have both `{key}` and `{other}`");
        Some(Diagnostic::new(Code::ConflictingKeys, span, message).label(place, "this says what it is"))
    })
}

/// Reads `NAME in LIST`, and defines the name in `scope`.
fn each(text: &Text, output: &Text, scope: &mut Scope<'_>, report: &mut Diagnostics) -> Option<Each> {
    let Some(middle) = text.find(" in ").filter(|&end| is_identifier(text[..end].trim())) else {
        let invalid = Diagnostic::new(Code::InvalidValue, text.span(), "expected `NAME in LIST`");
        return report.fail(invalid.help("write it as in `t in tensors`, or `i in irange(count)`"));
    };
    let (name, written) = (text.slice(0..middle), text.slice(middle + " in ".len()..text.len()));
    check_cpp_name(&name, name.span(), report);
    if let Some(first) = scope.place_of(&name).or((*name == **output).then(|| output.span())) {
        return report.fail(duplicate(&name, name.span(), first));
    }
    let list = scope.read(&written, &Place::Any, report)?;
    match list.meaning() {
        Ok(term) if matches!(&term.ty, Ty::List(item) if matches!(**item, Ty::Tensor | Ty::Int) || item.is_shape()) =>
        {
            scope.define_item(&name, term);
        }
        Ok(term) => {
            let message =
                format!("expected a list of tensors or integers, but `{written}` has the type `{}`", term.ty);
            let mismatch = Diagnostic::new(Code::TypeMismatch, written.span(), message);
            return report.fail(mismatch.help("for a number of tensors, write `i in irange(count)`"));
        }
        Err(_) => scope.define(&name, Some(&list)),
    }
    Some((name.to_string(), list))
}

fn value(text: &Text, is_item: bool, scope: &Scope<'_>, report: &mut Diagnostics) -> Option<Expression> {
    let value = scope.read(text, &Place::Any, report)?;
    match value.meaning() {
        Ok(term) if is_item || term.ty != Ty::tensors() => {
            scope.read(text, &Place::Typed(Ty::Tensor), report)
        }
        _ => Some(value),
    }
}

fn allocation(
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Allocation> {
    let mut required = |key: &str, text: &Option<CppText>, place| match text {
        Some(CppText(text)) => scope.read(text, &place, report),
        None => report.fail(
            Diagnostic::new(Code::MissingKey, name.span(), format!("the output `{name}` needs `{key}`"))
                .help("a new tensor needs `size` and `dtype`; each can name an argument to copy it from"),
        ),
    };
    let (size, dtype) =
        (required("size", &keys.size, Place::Size), required("dtype", &keys.dtype, Place::Dtype));
    size.iter().for_each(|size| dangling::check(size, "size", report));
    let format = scope.read_optional(keys.format.as_deref(), &Place::Format, report)?;
    Some(Allocation { size: size?, dtype: dtype?, format, when: None })
}
