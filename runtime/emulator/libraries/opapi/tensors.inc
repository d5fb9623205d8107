// Making, copying, joining and indexing tensors.

// The same seed and offset give the same numbers, though not a device's numbers. The CPU generator reads
// only 32 bits of its seed, so the two are mixed into those.
inline at::Generator generator(uint64_t seed, uint64_t offset) {
  constexpr uint64_t odd = 0x9E3779B97F4A7C15;
  return at::detail::createCPUGenerator(((seed * odd) ^ offset) * odd >> 32);
}

inline Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                      int64_t reduction) {
  TORCH_CHECK(reduction >= 0 && reduction <= 2, "the reduction is ", reduction, ", not 0, 1 or 2");
  if (reduction == 0) return at::scatter(self, dim, index, source);
  if (reduction == 1) return at::scatter_add(self, dim, index, source);
  return at::scatter_reduce(self, dim, index, source, "prod");
}

// torch_npu passes an empty tensor of self's dtype for a dimension that is not indexed. When self holds
// integers, that looks like an empty index; but real indices that are empty are all so, and end the list.
inline c10::List<Maybe<Tensor>> subscripts(const Indices& indices) {
  c10::List<Maybe<Tensor>> list;
  for (const Index& index : indices) {
    const bool skipped = index.sizes() == at::IntArrayRef{0} && &index != &indices.back() &&
                         (indices.back().numel() != 0 || index.scalar_type() != indices.back().scalar_type());
    list.push_back(skipped ? Maybe<Tensor>() : Maybe<Tensor>(index));
  }
  return list;
}

// Only these two convert between any dtypes.
KERNEL(InplaceCopy, (Out self, Tensor source), put(self, source.to(self.dtype(), false, true).expand_as(self)))
FUNCTION(Cast, (Tensor self, ScalarType type), self.to(type))

KERNEL(InplaceZero, (Out self), self.zero_())
KERNEL(InplaceOne, (Out self), self.fill_(1))
KERNEL(InplaceFillScalar, (Out self, Scalar value), self.fill_(value))
KERNEL(InplaceFillTensor, (Out self, Tensor value), self.fill_(value.reshape({})))
KERNEL(InplaceMaskedFillScalar, (Out self, Tensor mask, Scalar value), put(self, self.masked_fill(mask, value)))
KERNEL(InplaceMaskedFillTensor, (Out self, Tensor mask, Tensor value), put(self, self.masked_fill(mask, value)))
FUNCTION(Arange, (Scalar start, Scalar end, Scalar step), at::arange(start, end, step, out.options()))

KERNEL(InplaceNormal, (Out self, float mean, float deviation, int64_t seed, int64_t offset),
       self.normal_(mean, deviation, generator(seed, offset)))
KERNEL(InplaceUniform, (Out self, double low, double high, uint64_t seed, uint64_t offset),
       self.uniform_(low, high, generator(seed, offset)))
KERNEL(InplaceRandom, (Out self, int64_t low, int64_t high, int64_t seed, int64_t offset),
       self.random_(low, high, generator(seed, offset)))
FUNCTION(NormalFloatFloat, (float mean, float deviation, int64_t seed, int64_t offset),
         at::empty_like(out).normal_(mean, deviation, generator(seed, offset)))

FUNCTION(Cat, (Tensors tensors, int64_t dim), at::cat(tensors, dim))
FUNCTION(Stack, (Tensors tensors, int64_t dim), at::stack(tensors, dim))
FUNCTION(Repeat, (Tensor self, Ints times), self.repeat(times))
FUNCTION(Flip, (Tensor self, Ints dims), at::flip(self, dims))

FUNCTION(Gather, (Tensor self, int64_t dim, Index index), at::gather(self, dim, index))
FUNCTION(IndexSelect, (Tensor self, int64_t dim, Index index), at::index_select(self, dim, index))
WITH_INPLACE(Scatter, (, int64_t dim, Index index, Tensor source, int64_t reduction),
             scatter(self, dim, index, source, reduction))
WITH_INPLACE(ScatterValue, (, int64_t dim, Index index, Scalar value, int64_t reduction),
             scatter(self, dim, index, at::full(index.sizes(), value, self.options()), reduction))
FUNCTION(ScatterAdd, (Tensor self, int64_t dim, Index index, Tensor source),
         at::scatter_add(self, dim, index, source))
FUNCTION(Index, (Tensor self, Indices indices), at::index(self, subscripts(indices)))
KERNEL(IndexPutImpl, (Out self, Indices indices, Tensor values, bool accumulate, bool),
       put(self, at::index_put(self, subscripts(indices), values, accumulate)))
KERNEL(MaskedSelect, (Tensor self, Tensor mask, Out out), put_found(out, at::masked_select(self, mask)))
KERNEL(Nonzero, (Tensor self, Out out), put_found(out, at::nonzero(self)))
KERNEL(NonzeroV2, (Tensor self, Out out), put_found(out, at::nonzero(self).t()))
