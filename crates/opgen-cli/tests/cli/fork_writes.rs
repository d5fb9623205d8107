//! Which of a fork's wrappers stand in for torch_npu's autograd. `tests/checkout/cases.py` runs such wrappers.

use crate::support::{joined, unpack};

const SPECS: &str = "\
all_version: [v2.10]
custom:
  - func: theirs(Tensor x, Tensor(a!) state, Tensor? bias) -> ()
    op_api: all_version
  - func: ours(Tensor x, Tensor(a!) state, Tensor? bias) -> ()
    op_api: all_version
    checks: [{that: x.dim() > 0}]
  - func: scale(Tensor self, Tensor by) -> Tensor
    op_api: all_version
  - func: scale_(Tensor(a!) self, Tensor by) -> Tensor(a!)
    op_api: all_version
    checks: [{that: by.dim() == 0}]
  - func: shift_(Tensor(a!) self) -> Tensor(a!)
    op_api: all_version
    gen_opapi: {exec: [{call: self.add_(1)}]}
#> derivatives.yaml
backward:
  - name: scale(Tensor self, Tensor by) -> Tensor
    self: grad * by
    version: all_version
";

#[test]
fn docs_and_tests_leave_the_cpp_as_it_is() {
    let entry = "  - func: first(Tensor x, Tensor(a!) state, Tensor? bias, int[] dims) -> Tensor
    op_api: all_version
    gen_opapi: {out: {size: 'x.select(0, dims[0]).sizes()', dtype: x}, exec: aclnnFirst}
";
    let cpp = |keys: &str| {
        let specs = SPECS.replace("#> derivatives", &format!("{entry}{keys}#> derivatives"));
        let mut files = unpack(specs.as_bytes()).0.generate("");
        files.retain(|path, _| path.ends_with(".cpp") || path.ends_with(".h"));
        files
    };
    let keys = "    doc: {summary: The first.}
    reference: x[0]
    samples: [{x: 'float32[2]', state: 'float32[2]', bias: 'float32[2]', dims: [0]}]
";
    assert_eq!(cpp(keys), cpp(""));
    assert_ne!(cpp("    checks: [{that: x.dim() > 0}]\n"), cpp(""));
}

#[test]
fn only_an_entry_that_asks_for_opgens_code_is_guarded() {
    let text = joined(&unpack(SPECS.as_bytes()).0.generate(""), "op_plugin/OpInterface");
    let guards = |op: &str| {
        let body = text.split("\n}\n").find(|body| body.contains(&format!("op_api::{op}("))).unwrap();
        ["refuse_overlap", "write_untracked", "if_defined"].map(|guard| body.contains(guard))
    };
    assert_eq!(guards("theirs"), [false, false, false]);
    assert_eq!(guards("ours"), [true, true, true]);
    assert_eq!(guards("shift_"), [true, true, false]);
    // torch_npu's build gives this one the derivative of `scale`.
    assert_eq!(guards("scale_"), [true, false, false]);
}
