#include "../../op_kernel/keys.h"
#include "log/log.h"
#include "logging.h"
#include "op_host/tiling_base_class.h"
#include "op_host/tiling_base_util.h"
#include "util/math_util.h"
#include "util/platform_util.h"

using namespace Ops::Base;

namespace {

struct Tiling : TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;

    ge::graphStatus GetShapeAttrsInfo() override
    {
        OP_CHECK_NULL_WITH_CONTEXT(context_, context_->GetInputShape(0));
        count = EnsureNotScalar(context_->GetInputShape(0)->GetStorageShape()).GetShapeSize();
        step = *context_->GetAttrs()->GetInt(0);
        LOG_IF(step == 0, AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_INFO, "no step"));
        return ge::GRAPH_SUCCESS;
    }

    ge::graphStatus GetPlatformInfo() override
    {
        const int64_t rounds = CeilDiv<int64_t>(count, GetAivCoreNum(context_));
        OP_CHECK_IF(rounds > 1, OP_LOGE(context_, "it would take %ld rounds", rounds), return ge::GRAPH_FAILED);
        return ge::GRAPH_SUCCESS;
    }

    // One key is given as a number, as some projects do: int32 is 3, and a step of 3 is the second choice.
    uint64_t GetTilingKey() const override
    {
        const ge::DataType type = context_->GetInputDesc(0)->GetDataType();
        return type == ge::DT_INT32 && step == 3 ? 0x103 : GET_TPL_TILING_KEY(type, std::abs(step), step < 0);
    }

    bool IsCapable() override { return true; }
    ge::graphStatus DoOpTiling() override { return context_->SetBlockDim(count); }
    ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus GetWorkspaceSize() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus PostTiling() override { return ge::GRAPH_SUCCESS; }

    int64_t count, step;
};

}  // namespace

IMPL_OP_OPTILING(Stepped).Tiling([](gert::TilingContext* context) { return Tiling(context).DoTiling(); });
