// The bodies of ge::Shape, which torch-npu's headers declare and CANN's libraries define.

#pragma once

#include <functional>
#include <numeric>

#include "graph/tensor.h"

namespace ge {

class ShapeImpl : public std::vector<int64_t> {
public:
    explicit ShapeImpl(const std::vector<int64_t>& dims) : std::vector<int64_t>(dims) {}
};

inline Shape::Shape(const std::vector<int64_t>& dims) : impl_(std::make_shared<ShapeImpl>(dims)) {}
inline Shape::Shape() : Shape(std::vector<int64_t>()) {}
inline size_t Shape::GetDimNum() const { return impl_->size(); }
inline int64_t Shape::GetDim(size_t at) const { return at < impl_->size() ? (*impl_)[at] : 0; }
inline std::vector<int64_t> Shape::GetDims() const { return *impl_; }

inline int64_t Shape::GetShapeSize() const
{
    return impl_->empty() ? 0 : std::accumulate(impl_->begin(), impl_->end(), int64_t{1}, std::multiplies<>());
}

}  // namespace ge

namespace AscendC {

using TensorShape = ge::Shape;

}  // namespace AscendC
