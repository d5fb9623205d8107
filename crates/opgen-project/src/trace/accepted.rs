//! The ways in which an official op may differ from the CPU on purpose.

use super::difference::Kind::{Dtype, Presence, Size};
use super::difference::{Kind, Topic};
use super::outcome::{Outcome, Tensor, Value};

struct Accepted {
    ops: &'static [&'static str],
    results: &'static [usize],
    kinds: &'static [Kind],
    /// It gets the CPU's result.
    when: fn(Option<&Tensor>) -> bool,
    reason: &'static str,
}

const SUMMED: &str = "the NPU sums a broadcast gradient itself, where the CPU leaves that to autograd";
const PADDED: &str = "the NPU keeps the padding in a packed sequence, and its LSTM expects that";
const NO_DOUBLES: &str = "the NPU has no 64-bit floats, and uses 32 bits in their place";

const ACCEPTED: &[Accepted] = &[
    Accepted {
        ops: &["max_pool2d_with_indices"],
        results: &[1],
        kinds: &[Size, Dtype],
        when: always,
        reason: "the NPU's indices are a mask, which its backward kernel reads",
    },
    Accepted {
        ops: &["max_pool3d_with_indices", "adaptive_max_pool3d"],
        results: &[1],
        kinds: &[Dtype],
        when: always,
        reason: "the NPU's kernels take and give 32-bit indices",
    },
    Accepted {
        ops: &["native_dropout"],
        results: &[1],
        kinds: &[Size, Dtype],
        when: always,
        reason: "the NPU's mask has one bit for each element",
    },
    Accepted {
        ops: &["native_batch_norm", "_native_batch_norm_legit"],
        results: &[1, 2],
        kinds: &[Size],
        when: the_cpu_has_none,
        reason: "the CPU saves no statistics outside training, and other devices do",
    },
    Accepted {
        ops: &["native_batch_norm", "_native_batch_norm_legit", "native_group_norm", "native_layer_norm"],
        results: &[1, 2],
        kinds: &[Dtype],
        when: always,
        reason: "each device chooses the precision of the statistics that it saves",
    },
    Accepted {
        ops: &["log_sigmoid_forward", "log_sigmoid_forward.output"],
        results: &[1],
        kinds: &[Size],
        when: always,
        reason: "only the CPU's backward needs the buffer",
    },
    Accepted {
        ops: &["_embedding_bag", "_embedding_bag_forward_only"],
        results: &[1, 2, 3],
        kinds: &[Size],
        when: always,
        reason: "each device lays out what it saves of the bags for its own backward",
    },
    Accepted {
        ops: &["convolution_backward", "_slow_conv2d_backward.output_mask"],
        results: &[0, 1, 2],
        kinds: &[Presence],
        when: the_cpu_has_none,
        reason: "autograd ignores a gradient that it did not ask for",
    },
    Accepted { ops: &["_cdist_backward"], results: &[0], kinds: &[Size], when: always, reason: SUMMED },
    Accepted {
        ops: &["_prelu_kernel_backward"],
        results: &[1],
        kinds: &[Size],
        when: always,
        reason: SUMMED,
    },
    Accepted { ops: &["_pack_padded_sequence"], results: &[0], kinds: &[Size], when: always, reason: PADDED },
    Accepted { ops: &["lstm.data"], results: &[0, 1, 2], kinds: &[Size], when: always, reason: PADDED },
    Accepted {
        ops: &["addmv"],
        results: &[0],
        kinds: &[Dtype],
        when: always,
        reason: "the NPU promotes mixed dtypes, where the CPU takes that of `vec`",
    },
];

fn always(_: Option<&Tensor>) -> bool {
    true
}

fn the_cpu_has_none(result: Option<&Tensor>) -> bool {
    result.is_none_or(|tensor| tensor.size == [Some(0)])
}

/// Why a difference of `op` from the CPU is no fault, if it is none.
pub(super) fn reason(op: &str, topic: Topic, outcome: &Outcome) -> Option<&'static str> {
    let result = topic.result?;
    let [ours, cpu] = [&outcome.results, &outcome.meta].map(|side| match side.as_ref()?.get(result)? {
        Some(Value::Tensor(tensor)) => Some(tensor),
        _ => None,
    });
    let dtypes = ours.zip(cpu).map(|(ours, cpu)| (ours.dtype.as_str(), cpu.dtype.as_str()));
    if topic.kind == Dtype && matches!(dtypes, Some(("float32", "float64") | ("complex64", "complex128"))) {
        return Some(NO_DOUBLES);
    }
    let covers = |known: &&Accepted| {
        known.ops.contains(&op) && known.results.contains(&result) && known.kinds.contains(&topic.kind)
    };
    ACCEPTED.iter().filter(covers).find(|known| (known.when)(cpu)).map(|known| known.reason)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_listed_result_and_kind_is_accepted() {
        let tensor = |dtype: &str, size: i64| json!({ "size": [size], "dtype": dtype, "stride": null });
        let float = |size| tensor("float32", size);
        for (op, kind, result, ours, cpu, is_accepted) in [
            ("native_batch_norm", Size, 1, float(3), float(0), true),
            ("native_batch_norm", Size, 1, float(3), float(4), false),
            ("native_batch_norm", Size, 0, float(3), float(0), false),
            ("native_batch_norm.out", Size, 1, float(3), float(0), false),
            ("convolution_backward", Presence, 2, float(3), json!(null), true),
            ("convolution_backward", Presence, 2, json!(null), float(3), false),
            ("exp", Dtype, 0, float(3), tensor("float64", 3), true),
            ("exp", Size, 0, float(2), tensor("float64", 3), false),
            ("exp", Dtype, 0, tensor("float16", 3), tensor("float64", 3), false),
        ] {
            let outcome = json!({ "results": vec![&ours; 3], "meta": vec![&cpu; 3] });
            let topic = Topic { kind, result: Some(result) };
            let found = reason(op, topic, &serde_json::from_value(outcome).unwrap());
            assert_eq!(found.is_some(), is_accepted, "{op}: {topic}: {ours} and {cpu}");
        }
    }
}
