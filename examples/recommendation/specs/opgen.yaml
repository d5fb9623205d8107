target: extension
namespace: rec_ops
