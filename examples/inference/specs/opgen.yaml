target: extension
namespace: infer_ops
# `opgen build` makes infer_ops_ascend910b and infer_ops_ascend910_93. Install either, or both.
soc: [ascend910b, ascend910_93]
