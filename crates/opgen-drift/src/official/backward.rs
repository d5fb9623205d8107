//! A composite op has no formula: autograd follows the ops that it calls. torch_npu puts an NPU kernel for it in autograd's
//! place, so one that launches a kernel itself gives results with no history.

use opgen_model::{Op, Section, VersionSet};
use opgen_syntax::schema::{BaseType, Kind};
use opgen_syntax::{Code, Diagnostic};

use super::table::TorchOp;
use crate::bodies::{self, Bodies};

/// The composite functions whose results never have a gradient.
const WITHOUT_GRADIENT: &str = "__and__ __iand__ __ior__ __ixor__ __or__ __xor__ _cast_Byte _cast_Char _cast_Int \
    _cast_Long _cast_Short _dim_arange _shape_as_tensor all any argsort argwhere choose_qparams_optimized data greater \
    greater_ greater_equal greater_equal_ isclose isfinite isreal less less_ less_equal less_equal_ linalg_matrix_rank \
    nonzero_numpy not_equal not_equal_ one_hot";
const LAUNCHES: [&str; 2] = ["EXEC_NPU_", "OpCommand"];

pub(super) fn check(
    op: &Op,
    theirs: &TorchOp,
    version: VersionSet,
    bodies: &Bodies<'_>,
) -> Option<Diagnostic> {
    let is_provided = (op.derivative_versions | op.own_autograd).meets(version);
    let is_dense = op.section == Section::Official && op.has_dense_backend;
    if !theirs.is_composite || !is_dense || is_provided || !is_differentiable(op) {
        return None;
    }
    let name = &op.schema.name;
    let message = format!("torch makes `{name}` of other ops, so a kernel for it takes away its backward");
    let lost = Diagnostic::new(Code::LostBackward, op.schema.name_at.0, message)
        .help("give it a formula in `derivatives.yaml`, or write kernels for the ops that it is made of")
        .during(version);
    let written = bodies::called_for(op, version, bodies);
    if op.variant(version)?.has_adapter() || written.is_empty() {
        return Some(lost);
    }
    // A hand-written body may be made of other ops too.
    let (_, launching) =
        written.iter().find(|(_, body)| LAUNCHES.iter().any(|it| body.text().contains(it)))?;
    Some(lost.label(launching.span, "this launches a kernel"))
}

fn is_differentiable(Op { schema, .. }: &Op) -> bool {
    let function = schema.base_name();
    // The plain `where` gives indices, and many overloads for named dimensions only raise.
    schema.name != "where"
        && schema.kind() != Kind::Out
        && !function.contains("_backward")
        && WITHOUT_GRADIENT.split(' ').all(|it| it != function)
        && schema.arguments.iter().any(|it| it.ty.holds_tensors())
        && schema.arguments.iter().all(|it| it.ty.base() != BaseType::Dimname)
        && schema.returns.iter().any(|it| it.ty.holds_tensors())
}
