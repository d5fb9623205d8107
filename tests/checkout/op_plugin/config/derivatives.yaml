all_version: [v2.7, v2.10, v2.11]
backward:
  - name: npu_row_sums(Tensor self) -> Tensor
    self: grad.unsqueeze(-1).expand_symint(self.sym_sizes())
    version: all_version

  - name: npu_hidden(Tensor x, bool asks) -> Tensor
    x: no_such_helper(grad)
    version: all_version

  - name: npu_tally(Tensor x, Tensor(a!) total, Tensor? bias=None) -> Tensor
    x: grad
    total: non_differentiable
    version: all_version
