target: extension
namespace: cann_ops
soc: [ascend910b]
