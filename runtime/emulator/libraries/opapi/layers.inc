// Activations, normalizations and losses, with their backwards.

// FastGelu is x * sigmoid(kFastGeluSlope * x).
constexpr double kFastGeluSlope = 1.702;

inline const char* gelu_approximation(int64_t mode) {
  TORCH_CHECK(mode == 0 || mode == 1, "the approximation is ", mode, ", not 0 or 1");
  return mode == 0 ? "none" : "tanh";
}

inline int64_t loss_reduction(int64_t mode) {
  TORCH_CHECK(mode >= 0 && mode <= 2, "the reduction is ", mode, ", not 0, 1 or 2");
  return mode;
}

// Normalizations compute in at least float32, which also lets their arguments' dtypes differ.
inline Tensor wide(const Tensor& tensor) {
  TORCH_CHECK(tensor.is_floating_point(), "expected a floating-point tensor, not ", tensor.scalar_type());
  return tensor.to(at::promote_types(tensor.scalar_type(), at::kFloat)).contiguous();
}

inline Maybe<Tensor> wide(const Maybe<Tensor>& tensor) { return tensor ? wide(*tensor) : tensor; }

// The dimensions of `x` that `gamma` covers, which are its last.
inline Ints normalized_dims(const Tensor& x, const Tensor& gamma) {
  const int64_t first = x.dim() - gamma.dim();
  TORCH_CHECK(gamma.dim() > 0 && first >= 0 && x.sizes().slice(first) == gamma.sizes(), "gamma's shape ",
              gamma.sizes(), " is not the end of x's ", x.sizes());
  Ints dims;
  for (int64_t dim = first; dim < x.dim(); ++dim) dims.push_back(dim);
  return dims;
}

WITH_INPLACE(Sigmoid, (), at::sigmoid(self))
FUNCTION(SigmoidBackward, (Tensor grad, Tensor result), at::sigmoid_backward(grad, result))
FUNCTION(TanhBackward, (Tensor grad, Tensor result), at::tanh_backward(grad, result))
WITH_INPLACE(Relu, (), at::relu(self))
FUNCTION(ThresholdBackward, (Tensor grad, Tensor self, Scalar limit), at::threshold_backward(grad, self, limit))
FUNCTION(Gelu, (Tensor self), at::gelu(self))
FUNCTION(GeluBackward, (Tensor grad, Tensor self), at::gelu_backward(grad, self))
FUNCTION(FastGelu, (Tensor self), at::silu(self * kFastGeluSlope) / kFastGeluSlope)
FUNCTION(FastGeluBackward, (Tensor grad, Tensor self), at::silu_backward(grad, self * kFastGeluSlope))
FUNCTION(GeluV2, (Tensor self, int64_t mode), at::gelu(self, gelu_approximation(mode)))
FUNCTION(GeluBackwardV2, (Tensor grad, Tensor self, std::string mode), at::gelu_backward(grad, self, mode))
FUNCTION(Silu, (Tensor self), at::silu(self))
FUNCTION(SiluBackward, (Tensor grad, Tensor self), at::silu_backward(grad, self))
FUNCTION(Softmax, (Tensor self, int64_t dim), at::softmax(wide(self), dim))
FUNCTION(SoftmaxBackward, (Tensor grad, Tensor result, int64_t dim),
         at::_softmax_backward_data(grad, result, dim, result.scalar_type()))
FUNCTION(LogSoftmax, (Tensor self, int64_t dim), at::log_softmax(wide(self), dim))
FUNCTION(LogSoftmaxBackward, (Tensor grad, Tensor result, int64_t dim),
         at::_log_softmax_backward_data(grad, result, dim, result.scalar_type()))

FUNCTION(MseLoss, (Tensor self, Tensor target, int64_t mode), at::mse_loss(self, target, loss_reduction(mode)))
FUNCTION(MseLossBackward, (Tensor grad, Tensor self, Tensor target, int64_t mode),
         at::mse_loss_backward(grad, self, target, loss_reduction(mode)))

KERNEL(LayerNorm,
       (Tensor x, Ints shape, Maybe<Tensor> weight, Maybe<Tensor> bias, double epsilon, Out y,
        Maybe<Out> mean, Maybe<Out> rstd),
       const auto results = at::native_layer_norm(wide(x), shape, wide(weight), wide(bias), epsilon);
       put(y, std::get<0>(results));
       put(mean, std::get<1>(results));
       put(rstd, std::get<2>(results)))

KERNEL(LayerNormBackward,
       (Tensor grad, Tensor x, Ints shape, Tensor mean, Tensor rstd, Maybe<Tensor> weight, Maybe<Tensor> bias,
        Bools wanted, Maybe<Out> grad_x, Maybe<Out> grad_weight, Maybe<Out> grad_bias),
       TORCH_CHECK(wanted.size() == 3, "the output mask needs three flags");
       TORCH_CHECK(grad.sizes() == x.sizes(), "the gradient's shape differs from x's");
       const int64_t size = c10::multiply_integers(shape);
       TORCH_CHECK(mean.numel() * size == x.numel() && rstd.numel() == mean.numel(),
                   "mean and rstd need one value for each row");
       const Tensor ones = at::ones(shape, wide(x).options());
       const auto results = at::native_layer_norm_backward(
           wide(grad), wide(x), shape, wide(mean), wide(rstd), wide(weight).value_or(ones),
           wide(bias).value_or(ones), {true, true, true});
       if (wanted[0]) put(grad_x, std::get<0>(results));
       if (wanted[1]) put(grad_weight, std::get<1>(results));
       if (wanted[2]) put(grad_bias, std::get<2>(results)))

KERNEL(RmsNorm, (Tensor x, Tensor gamma, double epsilon, Out y, Out rstd),
       const Tensor scale = (wide(x).square().mean(normalized_dims(x, gamma), true) + epsilon).rsqrt();
       put(y, wide(x) * scale * wide(gamma));
       put(rstd, scale))

KERNEL(RmsNormGrad, (Tensor grad, Tensor x, Tensor rstd, Tensor gamma, Out grad_x, Out grad_gamma),
       const Tensor unit = wide(x) * rstd;
       const Tensor scaled = wide(grad) * wide(gamma);
       put(grad_x, (scaled - unit * (scaled * unit).mean(normalized_dims(x, gamma), true)) * rstd);
       put(grad_gamma, (wide(grad) * unit).sum_to_size(gamma.sizes())))

KERNEL(DynamicQuant, (Tensor x, Maybe<Tensor> smooth, Out y, Out scale),
       const Tensor smoothed = smooth ? wide(x) * wide(*smooth) : wide(x);
       const Tensor step = smoothed.abs().amax(-1) / 127;
       put(y, (smoothed / step.unsqueeze(-1)).round().to(at::kChar));
       put(scale, step))
