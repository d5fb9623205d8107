rules:
  - rule: halved(Tensor x) -> int[]
    is: '{x.size(0) / 2}'
