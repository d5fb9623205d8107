deprecated:
  - name: npu_scale
    replace: torch.mul
