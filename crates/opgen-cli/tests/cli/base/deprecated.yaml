deprecated:
  - name: npu_peaks
    replace: torch.topk
