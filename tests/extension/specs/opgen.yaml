target: extension
namespace: corner
package: corner_ops
version: 1.2.0
