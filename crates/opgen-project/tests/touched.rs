//! An edit of a fork picks the ops that reach it, and no others.

use std::collections::BTreeSet;
use std::path::Path;

use opgen_project::diff::{Snapshot, touched};
use opgen_project::source::Memory;
use opgen_project::{Options, Project, Use};

const SPECS: &str = "op_plugin/config";

const FORK: [(&str, &str); 9] = [
    (
        "op_plugin/config/op_plugin_functions.yaml",
        "all_version: [v2.7]
official:
  - func: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
    op_api: all_version
custom:
  - func: npu_a(Tensor x) -> Tensor
    op_api: all_version
  - func: npu_b(Tensor x) -> Tensor
    op_api: all_version
  - func: npu_c(Tensor x) -> Tensor
    op_api: all_version
  - func: npu_d(Tensor x) -> Tensor
    op_api: all_version
    doc: {summary: Does this.}
    gen_opapi:
      y: {size: outer(x), dtype: x}
      exec: aclnnD, x, y
",
    ),
    (
        "op_plugin/config/rules.yaml",
        "rules:
  - rule: inner(Tensor x) -> int[]
    is: replace_dim(x, -1, 1)
  - rule: outer(Tensor x) -> int[]
    is: inner(x)
",
    ),
    (
        "op_plugin/utils/Sizes.h",
        "#pragma once
#define TWICE(x) ((x) * FACTOR)
constexpr int FACTOR = 2;
extern const int WIDTH;
enum class Mode { FAST = 1, SLOW };
struct Plan { int steps(); };
typedef int (*Hook)(int);
namespace op_infer { int rows(int n); int columns(int n = 5); }
",
    ),
    ("op_plugin/utils/Other.h", "constexpr int FACTOR = 3;\n"),
    (
        "op_plugin/utils/Sizes.cpp",
        "#include <vector>
const int WIDTH = 8;
int Plan::steps() { return 11; }
namespace op_infer {
namespace { int pad(int n) { return n + 1; } }
int rows(int n) { return pad(n); }  // Of a matrix.
#if VERSION_BETWEEN(V2R1, V2R7)
int columns(int n) { return n * WIDTH; }
#endif
}
",
    ),
    (
        "op_plugin/ops/opapi/A.cpp",
        "#include \"op_plugin/utils/Sizes.h\"
namespace op_api {
static const int DIM = 0;
at::Tensor npu_a(const at::Tensor& x) { auto mean = at::mean(x.mean()); return f(mean, DIM, TWICE(op_infer::rows(1))); }
at::Tensor mean(const at::Tensor& self, Type dtype) { return apply(self, op_infer::columns, 21); }
}
",
    ),
    (
        "op_plugin/ops/opapi/B.cpp",
        "using namespace one;
namespace op_api {
static const int DIM = 1;
#ifdef OLD
static int pad(short n) {
#else
static int pad(long n) {
#endif
    return n; }
at::Tensor npu_b(const at::Tensor& x) { Plan plan; return f(x, DIM, pad(plan.steps()), Mode::SLOW); }
at::Tensor npu_c(const at::Tensor& x) { return custom_ops::npu_d(x); }
}
",
    ),
    (
        "op_plugin/python/meta/_meta_registrations.py",
        "import torch
from errors import Code, say
LIMITS = {'rows': 4}
def shape(x):
    for n in x:
        n += LIMITS['rows']
    return n  # The last.
@impl(m, \"npu_a\")
def _(x):
    return shape(x)
@torch.library.register_fake(\"npu::npu_b\")
def _(x):
    return say(x)
def later(x):
    return x.clone()
m.impl(torch.ops.npu.npu_c.default, later)
m.impl(\"npu_d\", lambda x: x.neg())
",
    ),
    ("gencode.sh", ""),
];

fn picked(old: &Memory, new: &Memory) -> String {
    let open = |source| Project::open(source, &Options::new(SPECS, Use::Generate)).unwrap().0;
    let (before, after) = (open(old), open(new));
    let [old, new] = [(old, &before), (new, &after)]
        .map(|(source, project)| Snapshot::take(source, Path::new(SPECS), project, project.torch).unwrap());
    touched(&old, &new).ops.iter().map(|op| op.name.trim_start_matches("npu_")).collect::<Vec<_>>().join(" ")
}

fn memory<'a>(files: impl IntoIterator<Item = (&'a str, String)>) -> Memory {
    let mut memory = Memory::default();
    files.into_iter().for_each(|(path, text)| memory.insert(path, text));
    memory
}

#[test]
fn each_kind_of_edit_picks_its_ops() {
    let before = memory(FORK.map(|(path, text)| (path, text.to_owned())));
    for (old, new, ops) in [
        ("Of a matrix", "Of anything", ""),
        ("The last", "Some", ""),
        ("Does this", "Does that", ""),
        ("<vector>", "<list>", ""),
        ("int rows(int n) { return", "int rows(int n)\n{\n    return", ""),
        ("n + 1", "n + 2", "a"),
        ("FACTOR = 2", "FACTOR = 4", "a"),
        ("(x) *", "(x) +", "a"),
        ("utils/Sizes.h", "utils/Other.h", "mean a"),
        ("DIM = 0", "DIM = 2", "a"),
        ("WIDTH = 8", "WIDTH = 9", "mean"),
        ("n = 5", "n = 6", "mean"),
        ("V2R1, V2R7", "V2R1, V2R6", "mean"),
        ("21", "22", "mean"),
        ("(*Hook)(int)", "(*Hook)(long)", ""),
        ("FAST = 1", "FAST = 2", "b"),
        ("return 11", "return 12", "b"),
        ("short n", "char n", "b"),
        ("namespace one", "namespace two", "b c"),
        ("namespace { int pad(int n) { return n + 1; } }", "", "a"),
        ("aclnnD", "aclnnE", "c d"),
        ("-1, 1)", "-1, 2)", "c d"),
        ("npu_b(Tensor x)", "npu_b(Tensor x, int n=1)", "b"),
        ("func: npu_a", "func: npu_e", "a e"),
        ("'rows': 4", "'rows': 5", "a"),
        ("    return n  #", "        return n  #", "a"),
        ("Code, say", "Code, other, say", ""),
        ("from errors", "from faults", "b"),
        ("x.clone()", "x", "c"),
        ("x.neg()", "x", "d"),
        ("npu::npu_b", "npu::npu_z", "b"),
    ] {
        assert_eq!(FORK.iter().map(|(_, text)| text.matches(old).count()).sum::<usize>(), 1, "{old}");
        let after = memory(FORK.map(|(path, text)| (path, text.replace(old, new))));
        assert_eq!(picked(&before, &after), ops, "{old} became {new}");
    }
}

/// Helpers of several kinds call each other at random, in two shared files. The table of calls says what is reached.
#[test]
fn an_edit_of_one_helper_picks_exactly_its_callers() {
    const OPS: usize = 6;
    const ALL: usize = 24;
    for seed in 0..40_u64 {
        let draw = |key: [usize; 2], bound: usize| {
            xxhash_rust::xxh3::xxh3_64_with_seed(format!("{key:?}").as_bytes(), seed) as usize % bound
        };
        let callees =
            |caller: usize| (caller.max(OPS - 1) + 1..ALL).filter(move |&to| draw([caller, to], 9) == 0);
        let (edited, in_python) = (OPS + draw([0, 0], ALL - OPS), seed % 4 == 0);
        let fork = |number: usize| {
            let (mut specs, mut files) =
                ("all_version: [v2.7]\ncustom:\n".to_owned(), [String::new(), String::new()]);
            for id in (0..ALL).rev() {
                let own = if id == edited { number } else { 0 };
                let sum = callees(id).fold(own.to_string(), |sum, to| format!("{sum} + h{to}(x)"));
                let code = match (id < OPS, in_python, draw([id, id], 4)) {
                    (true, true, _) => format!("@impl(m, \"npu_{id}\")\ndef meta(x):\n    return {sum}"),
                    (false, true, 0) => format!("h{id} = lambda x: {sum}"),
                    (false, true, _) => format!("def h{id}(x):\n    return {sum}"),
                    (true, false, _) => format!("namespace op_api {{ T npu_{id}(T x) {{ return {sum}; }} }}"),
                    (false, false, 0) => format!("#define h{id}(x) \\\n    ({sum})"),
                    (false, false, 1) => {
                        format!("template <class T, int N = 1> T h{id}(T x) {{ return {sum}; }}")
                    }
                    (false, false, 2) => format!("const auto h{id} = [](auto x) {{ return {sum}; }};"),
                    (false, false, _) => {
                        format!("inline std::pair<T, T> h{id}(T x) noexcept {{ return {sum}; }}")
                    }
                };
                files[usize::from(id < OPS)] += &format!("{code}\n");
                if id < OPS {
                    specs += &format!("  - func: npu_{id}(Tensor x) -> Tensor\n    op_api: all_version\n");
                }
            }
            let paths = match in_python {
                true => ["op_plugin/python/meta/helpers.py", "op_plugin/python/meta/metas.py"],
                false => ["op_plugin/utils/Helpers.h", "op_plugin/ops/opapi/Ops.cpp"],
            };
            memory(paths.into_iter().zip(files).chain([(FORK[0].0, specs), ("gencode.sh", String::new())]))
        };
        let mut reaching = BTreeSet::from([edited]);
        for caller in (0..edited).rev() {
            if callees(caller).any(|to| reaching.contains(&to)) {
                reaching.insert(caller);
            }
        }
        let expected: Vec<String> = reaching.range(..OPS).map(usize::to_string).collect();
        assert_eq!(picked(&fork(1), &fork(2)), expected.join(" "), "seed {seed}");
    }
}
