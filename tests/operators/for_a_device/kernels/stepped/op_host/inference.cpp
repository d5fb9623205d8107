// The host has no such header, and no use for this file.
#include "op_common/op_host/infershape_elewise_util.h"
#include "register/op_impl_registry.h"

IMPL_OP(Stepped).InferShape(Ops::Base::InferShape4Elewise);
