#include "opgen/cache_key.h"

#include <cstring>

// torch_npu exports these since its 26.0 release.
#pragma GCC visibility push(default)
void MemcpyToBufImpl(const void* bytes, size_t count);
void add_param_to_buf(const at::Tensor& tensor);
void add_param_to_buf(const at::Scalar& scalar);
#pragma GCC visibility pop

namespace opgen::cache_key {

void add_bytes(const void* bytes, size_t count) { MemcpyToBufImpl(bytes, count); }

void add_text(const char* text)
{
    add(text != nullptr);
    if (text != nullptr) {
        add_bytes(text, std::strlen(text) + 1);
    }
}

void add(const at::Tensor& tensor) { add_param_to_buf(tensor); }
void add(const at::Scalar& scalar) { add_param_to_buf(scalar); }
void add(const c10::SymInt& size) { add(size.expect_int()); }

}  // namespace opgen::cache_key
