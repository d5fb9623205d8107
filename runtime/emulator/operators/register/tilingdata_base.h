// Tiling data that is declared with macros. Each class is laid out as the plain struct that its kernel gets.

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>

#include "register/contexts.h"
#include "securec.h"

namespace optiling {

// In CANN this is the base of those classes. A base would change their layout, so here they convert to it.
struct TilingDef {
    const void* data;
    size_t size;

    size_t GetDataSize() const { return size; }
    void SaveToBuffer(void* buffer, size_t capacity) const { std::memcpy(buffer, data, std::min(capacity, size)); }

    static TilingDef& of(const void* data, size_t size)
    {
        static thread_local std::map<std::pair<const void*, size_t>, TilingDef> all;
        return all[{data, size}] = {data, size};
    }
};

}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(name)                                                                        \
    struct alignas(8) name {                                                                               \
        operator ::optiling::TilingDef&() const { return ::optiling::TilingDef::of(this, sizeof(*this)); } \
        size_t GetDataSize() const { return sizeof(*this); }                                               \
        void SaveToBuffer(void* buffer, size_t capacity) const                                             \
        {                                                                                                  \
            ::optiling::TilingDef{this, sizeof(*this)}.SaveToBuffer(buffer, capacity);                     \
        }

#define TILING_DATA_FIELD_DEF(type, name)                  \
    type name##_{};                                        \
    void set_##name(type value) { this->name##_ = value; } \
    type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(type, length, name)                                       \
    type name##_[length]{};                                                                 \
    void set_##name(const type* values) { std::memmove(name##_, values, sizeof(name##_)); } \
    type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name{};

#define END_TILING_DATA_DEF \
    }                       \
    ;

// opgen has read this, to declare the struct for the kernel.
#define REGISTER_TILING_DATA_CLASS(op_type, name)
