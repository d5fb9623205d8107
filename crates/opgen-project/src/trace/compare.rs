//! Where two runs of one call differ, in words.

use itertools::Itertools;
use opgen_syntax::plural;
use serde_json::json;

use super::difference::{Difference, Kind, Topic};
use super::outcome::{Argument, Content, Kernel, Outcome, Tensor, Value};

/// A number that Meta leaves unknown equals any. C++ and Python may round a real number differently.
pub(super) fn with_meta(ours: &[Option<Value>], meta: &[Option<Value>]) -> Vec<Difference> {
    results(["the adapter", "Meta"], ours, meta, |ours, meta| match ours.as_f64().zip(meta.as_f64()) {
        Some((real, predicted)) if ours.is_f64() => (real - predicted).abs() <= real.abs() * 1e-6,
        _ => meta.is_null() || ours == meta,
    })
}

pub(super) fn traits_with_meta(outcome: &Outcome) -> impl Iterator<Item = Difference> {
    outcome.traits.iter().filter_map(|(kind, subject, ours)| {
        let (.., meta) =
            outcome.meta_traits.iter().find(|(_, other, meta)| other == subject && meta != ours)?;
        Some(Difference::of(*kind, format!("{subject} are {ours} from the adapter, and {meta} from Meta")))
    })
}

/// Strides are the device's to choose, and a number that an op returns is its kernel's to compute.
pub(super) fn with_cpu(ours: &[Option<Value>], cpu: &[Option<Value>]) -> Vec<Difference> {
    let mut differences = results(["the NPU", "the CPU"], ours, cpu, |_, _| true);
    differences.retain(|difference| difference.topic.kind != Kind::Strides);
    differences
}

fn results(
    [one, other]: [&str; 2],
    ours: &[Option<Value>],
    theirs: &[Option<Value>],
    is_same_value: fn(&serde_json::Value, &serde_json::Value) -> bool,
) -> Vec<Difference> {
    if ours.len() != theirs.len() {
        let message = format!("{one} gives {}, and {other} {}", plural(ours.len(), "result"), theirs.len());
        return vec![Difference::of(Kind::Presence, message)];
    }
    let mut differences = Vec::new();
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let kinds = match (ours, theirs) {
            (Some(Value::Tensor(ours)), Some(Value::Tensor(theirs))) => unlike(ours, theirs),
            (Some(Value::Other { value }), Some(Value::Other { value: other })) => {
                Vec::from_iter((!is_same_value(value, other)).then_some(Kind::Size))
            }
            (None, None) => Vec::new(),
            _ => vec![Kind::Presence],
        };
        differences.extend(kinds.into_iter().map(|kind| {
            let (ours, theirs) = (Value::describe(ours), Value::describe(theirs));
            let message = format!("result {index} is {ours} from {one}, and {theirs} from {other}");
            Difference { topic: Topic { kind, result: Some(index) }, message }
        }));
    }
    differences
}

/// At least one of the two has results. `sides` is what to call them.
pub(super) fn adapters(sides: [&str; 2], ours: &Outcome, theirs: &Outcome) -> Vec<String> {
    let (Some(own_results), Some(their_results)) = (&ours.results, &theirs.results) else {
        let (side, failed) = if ours.results.is_none() { (sides[0], ours) } else { (sides[1], theirs) };
        return vec![format!("only {side} fails, with {}", failed.error.as_deref().unwrap_or_default())];
    };
    let names = |outcome: &Outcome| {
        outcome.kernels.iter().map(|kernel| kernel.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let mut differences = match names(ours) == names(theirs) {
        true => ours
            .kernels
            .iter()
            .zip(&theirs.kernels)
            .flat_map(|(own, other)| launches(sides, own, other))
            .collect(),
        false => {
            vec![format!("{} launches [{}], and {} [{}]", sides[0], names(ours), sides[1], names(theirs))]
        }
    };
    let of_results = results(sides, own_results, their_results, PartialEq::eq).into_iter();
    differences.extend(of_results.map(|difference| difference.message).dedup());
    let devices = |(kind, ..): &&(Kind, String, String)| *kind == Kind::Dtype;
    if let (Some((_, subject, own)), Some((.., other))) =
        (ours.traits.iter().find(devices), theirs.traits.iter().find(devices))
        && differences.is_empty()
        && own != other
    {
        differences.push(format!("{subject} are {own} from {}, and {other} from {}", sides[0], sides[1]));
    }
    differences
}

/// Why some argument of a kernel could not be compared in full, if one could not.
pub(super) fn unseen(ours: &Outcome, theirs: &Outcome) -> Option<String> {
    let is_wide = |argument: &Argument| match &argument.content {
        Content::Plain { value } => integer(value).is_some_and(|number| !matches!(number >> 32, 0 | -1)),
        _ => false,
    };
    let (kernel, _) = ours.kernels.iter().zip(&theirs.kernels).find(|(own, other)| {
        let seen = seen_arguments(own, other);
        seen.len() < own.arguments.len()
            || seen.iter().zip(&other.arguments).any(|(own, other)| other.ty.is_none() && is_wide(own))
    })?;
    Some(format!("the installed op does not tell the types of the numbers that it gives {}", kernel.name))
}

/// Selects our arguments that can be compared with theirs. If their types are unknown, floating-point numbers cannot.
fn seen_arguments<'a>(ours: &'a Kernel, theirs: &Kernel) -> Vec<&'a Argument> {
    let is_blind = theirs.arguments.iter().all(|argument| argument.name.is_none())
        && theirs.arguments.iter().any(|argument| argument.ty.is_none());
    let is_seen =
        |argument: &&Argument| !is_blind || !matches!(argument.ty.as_deref(), Some("float" | "double"));
    ours.arguments.iter().filter(is_seen).collect()
}

fn launches(sides: [&str; 2], ours: &Kernel, theirs: &Kernel) -> Vec<String> {
    let own = seen_arguments(ours, theirs);
    if own.len() != theirs.arguments.len() {
        let counts = (plural(own.len(), "argument"), theirs.arguments.len());
        return vec![format!(
            "{} gets {} from {}, and {} from {}",
            ours.name, counts.0, sides[0], counts.1, sides[1]
        )];
    }
    let differing =
        own.into_iter().zip(&theirs.arguments).enumerate().filter(|(_, (own, other))| !is_same(own, other));
    let describe = |(index, (own, other)): (usize, (&Argument, &Argument))| {
        let name = other.name.as_ref().map(|name| format!(" (`{name}`)")).unwrap_or_default();
        format!(
            "argument {index}{name} of {} is {own} from {}, and {other} from {}",
            ours.name, sides[0], sides[1]
        )
    };
    differing.map(describe).collect()
}

fn is_same(ours: &Argument, theirs: &Argument) -> bool {
    use Content::{List, Null, Plain, Scalar, Tensor};
    let is_untyped = ours.ty.is_none() || theirs.ty.is_none();
    match (&ours.content, &theirs.content) {
        (
            Tensor { tensor, offset, format, of },
            Tensor { tensor: other, offset: its_offset, format: its_format, of: its_owner },
        ) => unlike(tensor, other).is_empty() && (offset, format, of) == (its_offset, its_format, its_owner),
        (Scalar { dtype, value }, Scalar { dtype: its_dtype, value: other }) => {
            (dtype, value) == (its_dtype, other)
        }
        (List { value }, List { value: other }) => {
            value.len() == other.len() && value.iter().zip(other).all(|(own, other)| is_same(own, other))
        }
        (Plain { value }, Plain { value: other }) => match integer(value).zip(integer(other)) {
            Some((own, other)) if is_untyped => own as i32 == other as i32,
            Some((own, other)) => own == other,
            // A kernel reads a `float` and a `double` of one value differently.
            None => value == other && (!value.is_f64() || ours.ty == theirs.ty),
        },
        (Null {}, Plain { value }) | (Plain { value }, Null {}) => is_untyped && *value == json!(0),
        (Null {}, Null {}) => true,
        _ => false,
    }
}

fn integer(value: &serde_json::Value) -> Option<i64> {
    value.as_i64().or(value.as_u64().map(u64::cast_signed)).or(value.as_bool().map(i64::from))
}

/// The ways in which two tensors differ. Strides count only where the sizes are known to be the same.
fn unlike(ours: &Tensor, theirs: &Tensor) -> Vec<Kind> {
    let fit = |ours: &[Option<i64>], theirs: &[Option<i64>]| {
        ours.len() == theirs.len()
            && ours
                .iter()
                .zip(theirs)
                .all(|(ours, theirs)| ours.zip(*theirs).is_none_or(|(one, other)| one == other))
    };
    let depends_on_data = ours.size.contains(&None) || theirs.size.contains(&None);
    let has_same_size = fit(&ours.size, &theirs.size);
    let kinds = [
        (Kind::Size, !has_same_size),
        (Kind::Dtype, ours.dtype != theirs.dtype),
        (Kind::Strides, has_same_size && !depends_on_data && !fit(&ours.steps(), &theirs.steps())),
    ];
    kinds.into_iter().filter_map(|(kind, differs)| differs.then_some(kind)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(kernel: &str, arguments: serde_json::Value) -> Outcome {
        serde_json::from_value(
            json!({ "kernels": [{ "name": kernel, "arguments": arguments }], "results": [] }),
        )
        .unwrap()
    }

    fn tensor(owner: &str, stride: [i64; 3]) -> serde_json::Value {
        json!({ "type": "tensor", "size": [2, 1, 3], "dtype": "float16", "stride": stride, "offset": 0, "format": "ND", "of": owner })
    }

    #[test]
    fn results_differ_by_their_devices() {
        let on = |devices: &str| Outcome {
            traits: vec![(Kind::Dtype, "the devices".to_owned(), devices.to_owned())],
            ..outcome("aclnnA", json!([]))
        };
        assert!(adapters(["a", "b"], &on("cpu"), &on("cpu")).is_empty());
        assert_eq!(
            adapters(["a", "b"], &on("cpu"), &on("npu")),
            ["the devices are cpu from a, and npu from b"]
        );
    }

    #[test]
    fn launches_differ_by_what_a_kernel_could_notice() {
        let number =
            |ty: Option<&str>, value: serde_json::Value| json!({ "name": "n", "type": ty, "value": value });
        for (ours, theirs, differ) in [
            (tensor("x", [3, 3, 1]), tensor("x", [3, 9, 1]), false),
            (tensor("x", [3, 3, 1]), tensor("x", [1, 1, 2]), true),
            (tensor("x", [3, 3, 1]), tensor("y", [3, 3, 1]), true),
            (number(Some("int64_t"), json!(1)), number(Some("bool"), json!(true)), false),
            (number(Some("int64_t"), json!(-1)), number(None, json!(4294967295_u32)), false),
            (number(Some("int64_t"), json!(-1)), number(Some("int64_t"), json!(4294967295_u32)), true),
            (number(Some("float"), json!(0.5)), number(Some("double"), json!(0.5)), true),
            (json!({ "type": "null" }), number(None, json!(0)), false),
            (json!({ "type": "null" }), tensor("x", [3, 3, 1]), true),
        ] {
            let found =
                adapters(["a", "b"], &outcome("aclnnA", json!([ours])), &outcome("aclnnA", json!([theirs])));
            assert_eq!(!found.is_empty(), differ, "{ours} and {theirs}: {found:?}");
        }
        assert_eq!(
            adapters(["a", "b"], &outcome("aclnnA", json!([])), &outcome("aclnnB", json!([]))).len(),
            1
        );
    }
}
