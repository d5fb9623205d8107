target: extension
namespace: example_ops
