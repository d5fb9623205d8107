// The one aclnn function that answers a question, and so cannot do nothing: how large is a tensor in NZ?
#include "dry/record.h"

namespace opgen_host::dry {
namespace {

constexpr int kNd = 2, kFractalNz = 29;
constexpr int64_t kRowsOfBlock = 16, kBitsOfRow = 256;

int64_t divide_up(int64_t number, int64_t by) { return (number + by - 1) / by; }

}  // namespace

// `block_dtype` sets a block's width, or is negative.
EXPORT Status aclnnNpuFormatCastCalculateSizeAndFormat(
    const Handle* tensor, int format, int block_dtype, int64_t** sizes, uint64_t* rank, int* actual_format)
{
    std::vector<int64_t> stored = tensor->sizes;
    if (format == kFractalNz && stored.size() >= 2) {
        const auto* const dtype = opgen::acl_dtype(block_dtype < 0 ? tensor->dtype : block_dtype);
        if (!dtype || dtype->bits == 0) return kInvalidParameter;
        const int64_t width = kBitsOfRow / dtype->bits;
        const int64_t rows = stored.end()[-2], columns = stored.back();
        stored.resize(stored.size() - 2);
        stored.insert(stored.end(), {divide_up(columns, width), divide_up(rows, kRowsOfBlock), kRowsOfBlock, width});
    } else if (format != kNd) {
        return kInvalidParameter;
    }
    *actual_format = format;
    return hand_over(stored, sizes, rank);
}

}  // namespace opgen_host::dry
