all_version: [v2.7]
custom:
  - func: scale(Tensor x) -> Tensor
    op_api: all_version
    gen_operator:
      type: Scale
      y: {size: x, dtype: x}
      supports: {x: float32, y: float32}
#> kernels/scale/op_host/scale.cpp
class Scale : public OpDef {
    Scale(const char* name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Output("y").Follow("x");
        this->AICPU().Engine("DNN_VM_AICPU");
    }
};
#> kernels/scale/op_kernel/scale.cpp
__global__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
