target: extension
namespace: ascendc_ops
package: op_extension
soc: [ascend910b, ascend910_93]
