"""A seeded judge of a package's values and gradients, against the same arithmetic in plain torch on the CPU.

`families` draws `ops`, whose arithmetic is in `algebra`. `entries` and `formulas` write them as specs, and `batch`
builds those. In the `worker`, `judge` runs each of the `calls` on the package and on the `oracle`, and allows only the
errors that `contract` lists.
"""
