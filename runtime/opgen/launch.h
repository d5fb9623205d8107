// Launches an Ascend C kernel from an adapter, in order with torch_npu's own work.

#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <cmath>
#include <limits>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include <ATen/ATen.h>

#include "copies.h"
#include "memory.h"
#include "soc.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"

#ifdef OPGEN_HOST
#include <opgen/aclnn.h>
#endif

#pragma GCC visibility push(hidden)
namespace opgen {

using MaybeTensor = c10::optional<at::Tensor>;

// Whether a kernel that writes these tensors has anything to do.
inline bool has_elements(std::initializer_list<MaybeTensor> tensors)
{
    return std::any_of(tensors.begin(), tensors.end(), [](const MaybeTensor& each) {
        return each && each->defined() && each->numel() > 0;
    });
}

// Gathers the arguments of one launch. A `dtype` is what the kernel's pointer type demands.
class Launch {
public:
    // `source` names the library that was compiled from the kernel's file.
    Launch(const char* op, const char* source) : op_(op), source_(source), stream_(c10_npu::getCurrentNPUStream()) {}

    Memory reads(const char* name, const MaybeTensor& tensor, c10::optional<at::ScalarType> dtype = {})
    {
        return hold(name, tensor, dtype, false);
    }

    // For a tensor that holds a valid result even if the kernel never runs.
    Memory updates(const char* name, const MaybeTensor& tensor, c10::optional<at::ScalarType> dtype = {})
    {
        return hold(name, tensor, dtype, true);
    }

    Memory writes(const char* name, const MaybeTensor& tensor, c10::optional<at::ScalarType> dtype = {})
    {
        has_to_run_ = has_to_run_ || has_elements({tensor});
        return hold(name, tensor, dtype, true);
    }

    // A tensor, an optional or a list as the kernel is given it, for numbers that describe its layout.
    template <class Tensors>
    auto contiguous(const Tensors& tensors)
    {
        return copies_.of(tensors);
    }

    Memory workspace(int64_t bytes)
    {
        TORCH_CHECK(bytes >= 0, op_, ": the workspace would have ", bytes, " bytes");
        return updates("workspace", at::empty({bytes}, at::device(stream_.device()).dtype(at::kByte)));
    }

    // Raises where a cast would change the value by more than rounding.
    template <class Number, class Value>
    Number number(const char* name, const Value& value) const
    {
        if constexpr (std::is_same_v<Value, at::Scalar>) {
            return value.isIntegral(/*includeBool=*/true) ? number<Number>(name, value.toLong())
                                                          : number<Number>(name, value.toDouble());
        } else if constexpr (std::is_same_v<Value, c10::SymInt>) {
            return number<Number>(name, value.expect_int());
        } else if constexpr (std::is_same_v<Value, c10::SymBool>) {
            return number<Number>(name, value.guard_bool(__FILE__, __LINE__));
        } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, int8_t>) {
            return number<Number>(name, static_cast<int64_t>(value));
        } else {
            using Limits = std::numeric_limits<Number>;
            const auto wide = static_cast<long double>(value);
            const bool fits =
                (wide >= Limits::lowest() && wide <= Limits::max()) || (!Limits::is_integer && !std::isfinite(wide));
            TORCH_CHECK(
                fits && (!Limits::is_integer || wide == std::trunc(wide)), op_, ": the kernel's ", name,
                " cannot hold ", value);
            return static_cast<Number>(value);
        }
    }

    template <class... Arguments>
    void enqueue(const char* launcher, int64_t blocks, Arguments... arguments)
    {
        if (blocks == 0 && !has_to_run_) {
            return;
        }
        TORCH_CHECK(blocks >= 1 && blocks <= 65535, op_, ": a kernel runs on 1 to 65535 blocks, and not on ", blocks);
#ifdef OPGEN_HOST
        if (dry::tracer() != nullptr) {
            Descriptors descriptors;
            dry::launch(launcher, static_cast<uint32_t>(blocks), traced(arguments, descriptors)...);
            return copies_.write_back();
        }
#endif
        const auto run = reinterpret_cast<int (*)(uint32_t, void*, Arguments...)>(find(launcher));
        // Asking for the stream in any other way would first drain the queue.
        void* const stream = stream_.stream(false);
        // The task runs later, on another thread, and holds no tensor: dropping one may need the GIL, which
        // torch_npu keeps while it waits for the queue. Memory that is freed after this call is handed out
        // again only to later work on the same stream.
        at_npu::native::OpCommand::RunOpApiV2(op_, [run, blocks, stream, arguments...]() -> int {
            return run(static_cast<uint32_t>(blocks), stream, arguments...);
        });
        copies_.write_back();
    }

private:
#ifdef OPGEN_HOST
    template <class Number>
    Number traced(Number number, Descriptors&) const
    {
        return number;
    }

    void* traced(const Memory& memory, Descriptors& descriptors) const
    {
        const auto found = std::find_if(held_.begin(), held_.end(), [&](const at::Tensor& tensor) {
            return tensor.data_ptr() == memory.data && tensor.nbytes() == memory.bytes;
        });
        return found == held_.end() ? nullptr : descriptors.of(*found);
    }
#endif

    Memory hold(const char* name, const MaybeTensor& given, c10::optional<at::ScalarType> dtype, bool is_written)
    {
        if (!given || !given->defined()) {
            return {name, nullptr, 0, is_written};
        }
        const at::Tensor& tensor = *given;
        TORCH_CHECK(
            tensor.device() == stream_.device(), op_, ": expected ", name, " on ", stream_.device(), ", but it is on ",
            tensor.device());
        TORCH_CHECK(
            !dtype || tensor.scalar_type() == *dtype, op_, ": expected ", name, " of dtype ", *dtype, ", but got ",
            tensor.scalar_type());
        const int64_t format = at_npu::native::get_npu_format(tensor);
        const bool is_plain = format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
                              format == ACL_FORMAT_NCDHW;
        TORCH_CHECK(
            is_plain, op_, ": ", name, " is in the internal format ", format,
            "; convert it with torch_npu.npu_format_cast");
        const at::Tensor& dense = held_.emplace_back(copies_.of(tensor, is_written));
        return {name, dense.data_ptr(), dense.nbytes(), is_written};
    }

    // Loads the kernels for the chip that is present, from beside this library.
    void* find(const char* launcher) const
    {
        thread_local std::unordered_map<const char*, void*> found;
        void*& function = found[launcher];
        if (function == nullptr) {
            const std::string path = c10::str(own_folder(), "/libkernel_", source_, ".", soc(), ".so");
            TORCH_CHECK_NOT_IMPLEMENTED(
                access(path.c_str(), F_OK) == 0, op_, " has no kernel for this chip, ", chip(), ": there is no ", path,
                ". Install the build for ", soc(), ", which `opgen build --soc ", soc(), "` makes.");
            void* const library = dlopen(path.c_str(), RTLD_NOW);
            function = library == nullptr ? nullptr : dlsym(library, launcher);
            TORCH_CHECK(function != nullptr, op_, ": cannot load its kernel: ", dlerror());
        }
        return function;
    }

    const char* op_;
    const char* source_;
    c10_npu::NPUStream stream_;
    bool has_to_run_ = false;
    std::vector<at::Tensor> held_;
    Copies copies_;
};

}  // namespace opgen
#pragma GCC visibility pop
