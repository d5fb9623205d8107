#include "register/op_def.h"

namespace ops {
static const std::vector<ge::DataType> kTypes = {ge::DT_FLOAT, ge::DT_INT32};
static const std::vector<ge::Format> kFormats(kTypes.size(), ge::FORMAT_ND);

class Stepped : public OpDef {
public:
    explicit Stepped(const char* name) : OpDef(name)
    {
        Input("x").DataType(kTypes).Format(kFormats);
        Output("y").DataType(kTypes).Format(kFormats);
        Attr("step").AttrType(OPTIONAL).Int().Version(1);
        AICore().AddConfig("ascend910b").AddConfig("ascend950");
    }
};
OP_ADD(Stepped);
}  // namespace ops
