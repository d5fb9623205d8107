all_version: [v2.7]
custom:
  - func: scale(Tensor x, int factor) -> Tensor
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
        this->Attr("factor").Float();
    }
};
