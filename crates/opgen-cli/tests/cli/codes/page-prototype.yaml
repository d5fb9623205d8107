all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor x, *, float gain=1.0) -> Tensor
    op_api: all_version
#> /docs/zh/torch_npu-npu_gain.md
## 函数原型

```python
torch_npu.npu_gain(input) -> Tensor
```
