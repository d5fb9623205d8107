target: extension
namespace: corner
package: corner_ops
version: 1.2.0
kernel_includes: ../include
kernel_defines: [MOST_ROWS=4, BIAS=0]
allow:
  - unused-argument: [optionals, quotients, items, listed]
