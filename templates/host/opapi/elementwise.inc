// Arithmetic, comparisons and logic.

#define UNARY(name, function) WITH_INPLACE(name, (), at::function(self))
#define BINARY(name, Other, function) WITH_INPLACE(name, (, Other other), at::function(self, other))
#define TENSOR_AND_SCALAR(name, function) \
  BINARY(name##Tensor, Tensor, function) BINARY(name##Scalar, Scalar, function)

inline Maybe<c10::string_view> rounding(int mode) {
  TORCH_CHECK(mode >= 0 && mode <= 2, "the rounding mode is ", mode, ", not 0, 1 or 2");
  return mode == 0 ? Maybe<c10::string_view>() : mode == 1 ? "trunc" : "floor";
}

// The commonest kernel takes a workspace, so that a caller that mishandles one is soon found out.
KERNEL_WITH_WORKSPACE(Add, 1024, (Tensor self, Tensor other, Scalar alpha, Out out),
                      put(out, at::add(self, other, alpha)))
KERNEL(InplaceAdd, (Out self, Tensor other, Scalar alpha), put(self, at::add(self, other, alpha)))
WITH_INPLACE(Adds, (, Scalar other, Scalar alpha), at::add(self, other, alpha))
WITH_INPLACE(Sub, (, Tensor other, Scalar alpha), at::sub(self, other, alpha))
WITH_INPLACE(Subs, (, Scalar other, Scalar alpha), at::sub(self, other, alpha))
FUNCTION(Rsub, (Tensor self, Tensor other, Scalar alpha), at::rsub(self, other, alpha))
FUNCTION(Rsubs, (Tensor self, Scalar other, Scalar alpha), at::rsub(self, other, alpha))
BINARY(Mul, Tensor, mul)
BINARY(Muls, Scalar, mul)
BINARY(Div, Tensor, div)
BINARY(Divs, Scalar, div)
WITH_INPLACE(DivMod, (, Tensor other, int mode), at::div(self, other, rounding(mode)))
WITH_INPLACE(DivMods, (, Scalar other, int mode), at::div(self, other, rounding(mode)))
BINARY(FloorDivide, Tensor, floor_divide)
BINARY(FloorDivides, Scalar, floor_divide)
BINARY(RemainderTensorTensor, Tensor, remainder)
BINARY(RemainderTensorScalar, Scalar, remainder)
BINARY(PowTensorTensor, Tensor, pow)
BINARY(PowTensorScalar, Scalar, pow)
FUNCTION(PowScalarTensor, (Scalar self, Tensor exponent), at::pow(self, exponent))
WITH_INPLACE(Addcmul, (, Tensor first, Tensor second, Scalar value), at::addcmul(self, first, second, value))
WITH_INPLACE(Addcdiv, (, Tensor first, Tensor second, Scalar value), at::addcdiv(self, first, second, value))

UNARY(Neg, neg)
UNARY(Sqrt, sqrt)
UNARY(Rsqrt, rsqrt)
UNARY(Reciprocal, reciprocal)
UNARY(Exp, exp)
UNARY(Log, log)
UNARY(Sin, sin)
UNARY(Cos, cos)
UNARY(Tan, tan)
UNARY(Tanh, tanh)
UNARY(Erf, erf)
UNARY(Ceil, ceil)
UNARY(Floor, floor)
FUNCTION(Abs, (Tensor self), at::abs(self))
FUNCTION(Sign, (Tensor self), at::sgn(self))

FUNCTION(Clamp, (Tensor self, Maybe<Scalar> low, Maybe<Scalar> high), at::clamp(self, low, high))
FUNCTION(ClampTensor, (Tensor self, Maybe<Tensor> low, Maybe<Tensor> high), at::clamp(self, low, high))
FUNCTION(ClampMin, (Tensor self, Scalar low), at::clamp_min(self, low))
BINARY(ClampMinTensor, Tensor, clamp_min)
BINARY(ClampMax, Scalar, clamp_max)
BINARY(ClampMaxTensor, Tensor, clamp_max)
FUNCTION(Maximum, (Tensor self, Tensor other), at::maximum(self, other))
FUNCTION(Minimum, (Tensor self, Tensor other), at::minimum(self, other))

TENSOR_AND_SCALAR(Eq, eq)
TENSOR_AND_SCALAR(Ne, ne)
TENSOR_AND_SCALAR(Lt, lt)
TENSOR_AND_SCALAR(Le, le)
TENSOR_AND_SCALAR(Gt, gt)
TENSOR_AND_SCALAR(Ge, ge)
FUNCTION(IsClose, (Tensor self, Tensor other, double rtol, double atol, bool equal_nan),
         at::isclose(self, other, rtol, atol, equal_nan))
FUNCTION(IsFinite, (Tensor self), at::isfinite(self))
FUNCTION(IsInf, (Tensor self), at::isinf(self))
FUNCTION(IsPosInf, (Tensor self), at::isposinf(self))
FUNCTION(IsNegInf, (Tensor self), at::isneginf(self))

UNARY(LogicalNot, logical_not)
BINARY(LogicalAnd, Tensor, logical_and)
BINARY(LogicalOr, Tensor, logical_or)
FUNCTION(LogicalXor, (Tensor self, Tensor other), at::logical_xor(self, other))
FUNCTION(BitwiseNot, (Tensor self), at::bitwise_not(self))
TENSOR_AND_SCALAR(BitwiseAnd, bitwise_and)
TENSOR_AND_SCALAR(BitwiseOr, bitwise_or)
TENSOR_AND_SCALAR(BitwiseXor, bitwise_xor)
FUNCTION(SWhere, (Tensor condition, Tensor self, Tensor other), at::where(condition, self, other))
