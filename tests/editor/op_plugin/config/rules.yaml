rules:
  - rule: one_per_row(Tensor x) -> int[]
    is: replace_dim(x, -1, 1)
