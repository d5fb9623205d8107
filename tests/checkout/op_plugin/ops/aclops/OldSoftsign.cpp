#include "op_plugin/AclOpsInterface.h"
#include "op_plugin/utils/OpAdapter.h"

namespace acl_op {

at::Tensor npu_old_softsign(const at::Tensor& x)
{
    at::Tensor y = at_npu::native::OpPreparation::apply_tensor(x);
    at_npu::native::OpCommand command;
    command.Name("Softsign").Input(x).Output(y).Run();
    return y;
}

}  // namespace acl_op
