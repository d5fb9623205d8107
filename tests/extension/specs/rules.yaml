rules:
  - rule: differs(Tensor x, SymInt rows) -> bool
    is: x.dim() == 0 || x.size(0) != rows
