#include "register/op_def_registry.h"

#include "plan.h"

ge::graphStatus TileSpans(gert::TilingContext* context)
{
    const gert::Tensor* edges = context->GetInputTensor(1);
    const gert::Tensor* weights = context->GetOptionalInputTensor(2);
    // Under aclnn, an absent input keeps its index.
    if (context->GetInputTensor(2) != weights || context->GetInputDesc(3)->GetDataType() != ge::DT_BOOL)
        return ge::GRAPH_FAILED;
    const int64_t spans = edges->GetShapeSize() - 1;
    if (edges->GetData<int64_t>()[spans] > context->GetInputTensor(0)->GetShapeSize()) return ge::GRAPH_FAILED;
    *context->GetTilingData<SpanPlan>() = {spans, weights ? weights->GetData<float>()[1] : 1};
    return context->SetBlockDim(1);
}
