// Prints what each OpDef infers, for x [2, 3, 4], y [3, 1] and the attributes' defaults; and then again with the
// first size unknown, and with the rank unknown. The test supplies operators.h.

#include <cstring>
#include <iostream>

#include "operators.h"

void print(const ops::OpDef& op) {
  const auto list = [](std::vector<int64_t> items) {
    std::shared_ptr<int64_t[]> copy(new int64_t[items.size()]);
    std::copy(items.begin(), items.end(), copy.get());
    return std::make_shared<gert::ContinuousVector>(gert::ContinuousVector{copy, items.size()});
  };
  const std::shared_ptr<const void> mode("sum", [](const char*) {});
  const gert::RuntimeAttrs attributes{{std::make_shared<int64_t>(-7), std::make_shared<float>(1.5), std::make_shared<bool>(true), mode, list({0, -1})}};
  const gert::Tensor y{{{3, 1}, {3, 1}}, {}, ge::DT_FLOAT16};
  for (const std::vector<int64_t>& dims : {std::vector<int64_t>{2, 3, 4}, {-1, 3, 4}, {-2}}) {
    gert::Tensor x{{}, {}, ge::DT_FLOAT};
    x.shape.dims = dims;
    const gert::ExtendedKernelContext context{op.op_type, {{x}, {y}, {}, {y, y}}, {{{}}}, attributes};
    gert::InferShapeContext shapes{context};
    gert::InferDataTypeContext types{context};
    if (op.infer_shape(&shapes) != ge::GRAPH_SUCCESS || op.infer_type(&types) != ge::GRAPH_SUCCESS) {
      std::cout << "refused;";
      continue;
    }
    std::cout << (types.outputs[0][0].type == ge::DT_FLOAT ? "float32" : "float16");
    for (const int64_t dim : shapes.outputs[0][0].shape.dims) std::cout << ' ' << dim;
    std::cout << ';';
  }
  std::cout << '\n';
}

int main() { PRINT_ALL }
