//! The tags that a fork's ops take to torch_npu's build.

use crate::support::unpack;

const SPECS: &str = "\
all_version: [v2.10]
custom:
  - func: fill.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    op_api: all_version
    tags: pointwise
    gen_opapi: {exec: 'aclnnFill, out, opgen::philox(4).seed'}
  - func: fill_(Tensor(a!) self) -> Tensor(a!)
    op_api: all_version
    gen_opapi: {structured_inherit: fill.out}
  - func: given(Tensor x, Generator? generator=None) -> Tensor
    op_api: all_version
  - func: listed(Tensor x) -> Tensor
    op_api: all_version
    tags: nondeterministic_seeded
  - func: through_aten(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {y: {size: x, dtype: x}, exec: [{call: y.normal_()}]}
  - func: through_an_op(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi: {y: {size: x, dtype: x}, exec: 'aclnnNeg, through_aten(x), y'}
  - func: given.seed(Tensor x, int philox, float uniform) -> Tensor
    op_api: all_version
  - func: seeded(Tensor x, int philox) -> Tensor
    op_api: all_version
    gen_opapi: {y: {size: x, dtype: x}, exec: 'aclnnDraw, x.exp(), philox, y'}
";

#[test]
fn an_op_that_draws_random_numbers_is_tagged() {
    let files = unpack(SPECS.as_bytes()).0.generate("");
    let (_, text) = files.iter().find(|(path, _)| path.ends_with("v2r10/op_plugin_functions.yaml")).unwrap();
    let functions: serde_yaml::Value = serde_yaml::from_str(text).unwrap();
    let entries = functions["custom"].as_sequence().unwrap();
    let tags: Vec<_> = entries.iter().map(|entry| serde_json::to_value(&entry["tags"]).unwrap()).collect();
    let random = "nondeterministic_seeded";
    let expected = serde_json::json!([
        ["pointwise", random],
        [random],
        [random],
        random,
        [random],
        [random],
        null,
        null
    ]);
    assert_eq!(serde_json::json!(tags), expected);
}
