// Reductions and matrix products.

// To aclnn, no dimensions means all of them.
inline Ints or_all(Ints dims, const Tensor& self) {
  if (dims.empty()) {
    for (int64_t dim = 0; dim < self.dim(); ++dim) dims.push_back(dim);
  }
  return dims;
}

// Out may be longer than `minlength`, since only the caller can know the largest value.
inline Tensor count_values(const Tensor& values, const Maybe<Tensor>& weights, int64_t minlength,
                           const Out& out) {
  TORCH_CHECK(minlength >= 0, "minlength is negative");
  return at::bincount(values, weights, std::max(minlength, out.numel()));
}

FUNCTION(ReduceSum, (Tensor self, Ints dims, bool keep, ScalarType type), at::sum(self, dims, keep, type))
FUNCTION(Mean, (Tensor self, Ints dims, bool keep, ScalarType type), at::mean(self, dims, keep, type))
FUNCTION(All, (Tensor self, Ints dims, bool keep), at::all(self, at::IntArrayRef(or_all(dims, self)), keep))
FUNCTION(Any, (Tensor self, Ints dims, bool keep), at::any(self, at::IntArrayRef(or_all(dims, self)), keep))
FUNCTION(Max, (Tensor self), at::max(self))
FUNCTION(Min, (Tensor self), at::min(self))
FUNCTION(Amax, (Tensor self, Ints dims, bool keep), at::amax(self, dims, keep))
FUNCTION(Amin, (Tensor self, Ints dims, bool keep), at::amin(self, dims, keep))
FUNCTION(ArgMax, (Tensor self, int64_t dim, bool keep), at::argmax(self, dim, keep))
FUNCTION(ArgMin, (Tensor self, int64_t dim, bool keep), at::argmin(self, dim, keep))
KERNEL(MaxDim, (Tensor self, int64_t dim, bool keep, Out values, Out indices),
       put(values, indices, at::max(self, dim, keep)))
KERNEL(MinDim, (Tensor self, int64_t dim, bool keep, Out values, Out indices),
       put(values, indices, at::min(self, dim, keep)))
KERNEL(Topk, (Tensor self, int64_t k, int64_t dim, bool largest, bool sorted, Out values, Out indices),
       put(values, indices, at::topk(self, k, dim, largest, sorted)))
FUNCTION(Equal, (Tensor self, Tensor other), at::full({1}, at::equal(self, other), at::kBool))
FUNCTION(Bincount, (Index values, Maybe<Tensor> weights, int64_t minlength),
         count_values(values, weights, minlength, out))

// The last parameter lets a device trade precision for speed.
KERNEL_WITH_WORKSPACE(Matmul, 4096, (Tensor self, Tensor other, Out out, int8_t),
                      put(out, at::matmul(self, other)))
KERNEL(Mm, (Tensor self, Tensor other, Out out, int8_t), put(out, at::mm(self, other)))
KERNEL(Mv, (Tensor self, Tensor other, Out out, int8_t), put(out, at::mv(self, other)))
KERNEL(BatchMatMul, (Tensor self, Tensor other, Out out, int8_t), put(out, at::bmm(self, other)))
KERNEL(Addmm, (Tensor self, Tensor first, Tensor second, Scalar beta, Scalar alpha, Out out, int8_t),
       put(out, at::addmm(self, first, second, beta, alpha)))
FUNCTION(Dot, (Tensor self, Tensor other), at::dot(self, other))
