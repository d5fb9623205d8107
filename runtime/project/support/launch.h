// Launches an Ascend C kernel from an adapter, in order with torch_npu's own work.

#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstring>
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

// How a kernel takes a tensor: as a contiguous copy if it is not one, with its own strides, or in the format NZ.
enum class Layout { kContiguous, kStrided, kNz };

// Gathers the arguments of one launch. A `dtype` is what the kernel's pointer type demands.
class Launch {
public:
    using Dtype = c10::optional<at::ScalarType>;

    // `source` names the library that was compiled from the kernel's file.
    Launch(const char* op, const char* source) : op_(op), source_(source), stream_(c10_npu::getCurrentNPUStream()) {}

    Memory reads(const char* name, const MaybeTensor& tensor, Dtype dtype = {}, Layout layout = Layout::kContiguous)
    {
        return hold(name, tensor, dtype, layout, false);
    }

    // For a tensor that holds a valid result even if the kernel never runs.
    Memory updates(const char* name, const MaybeTensor& tensor, Dtype dtype = {}, Layout layout = Layout::kContiguous)
    {
        return hold(name, tensor, dtype, layout, true);
    }

    Memory writes(const char* name, const MaybeTensor& tensor, Dtype dtype = {}, Layout layout = Layout::kContiguous)
    {
        has_to_run_ = has_to_run_ || has_elements({tensor});
        return hold(name, tensor, dtype, layout, true);
    }

    // A tensor, an optional or a list as the kernel is given it, for numbers that describe its layout.
    template <class Tensors>
    auto contiguous(const Tensors& tensors)
    {
        return copies_.of(tensors);
    }

    // Some kernels return at once on a null workspace, so even an empty one has an address.
    Memory workspace(int64_t bytes, int64_t system_bytes = 0)
    {
        TORCH_CHECK(bytes >= 0, op_, ": the workspace would have ", bytes, " bytes");
        Memory memory = updates("workspace", device_bytes(std::max<int64_t>(bytes + system_bytes, 1)));
        memory.is_workspace = true;
        return memory;
    }

    // Has `packer` lay out a struct, and copies that to the device in the stream's order.
    template <class... Fields>
    Memory tiling(const char* packer, const Fields&... fields)
    {
        if (!is_runnable()) {
            return reads("tiling", c10::nullopt);
        }
        const auto pack = reinterpret_cast<uint64_t (*)(void*, decltype(passed(fields))...)>(find(packer));
        const int64_t size = pack(nullptr, passed(fields)...);
        const at::Tensor staged = staging(size);
        pack(staged.data_ptr(), passed(fields)...);
        return reads("tiling", device_bytes(staged.numel()).copy_(staged, /*non_blocking=*/true));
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

    // For an array of `capacity` items.
    template <class Number, class List = std::initializer_list<int64_t>>
    std::vector<Number> numbers(const char* name, const List& list, size_t capacity) const
    {
        TORCH_CHECK(
            list.size() <= capacity, op_, ": the kernel's ", name, " holds ", capacity, " items, and is given ",
            list.size());
        std::vector<Number> items;
        for (const typename List::value_type& item : list) {
            items.push_back(number<Number>(name, item));
        }
        return items;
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
        if (!is_runnable()) {
            return;
        }
        const auto run = reinterpret_cast<int (*)(uint32_t, void*, decltype(passed(arguments))...)>(find(launcher));
        // Asking for the stream in any other way would first drain the queue.
        void* const stream = stream_.stream(false);
        // The task runs later, on another thread, and holds no tensor: dropping one may need the GIL, which
        // torch_npu keeps while it waits for the queue. Memory that is freed after this call is handed out
        // again only to later work on the same stream.
        const auto task = [run, blocks, stream, arguments...]() -> int {
            return run(static_cast<uint32_t>(blocks), stream, passed(arguments)...);
        };
        at_npu::native::OpCommand::RunOpApiV2(op_, in_this_mode(task));
        copies_.write_back();
    }

private:
    template <class Value>
    static Value passed(const Value& value)
    {
        return value;
    }

    template <class Number>
    static Numbers<Number> passed(const std::vector<Number>& items)
    {
        return {items.data(), items.size()};
    }

#ifdef OPGEN_HOST
    template <class Number>
    void* traced(const std::vector<Number>& items, Descriptors& descriptors) const
    {
        using Wide = std::conditional_t<std::is_integral_v<Number>, int64_t, double>;
        return descriptors.of(std::vector<Wide>(items.begin(), items.end()));
    }

    template <class Number>
    Number traced(Number number, Descriptors&) const
    {
        return number;
    }

    void* traced(const Memory& memory, Descriptors& descriptors) const
    {
        const auto found = std::find_if(held_.begin(), held_.end(), [&](const at::Tensor& tensor) {
            return tensor.data_ptr() == memory.data && extent(tensor) == memory.bytes;
        });
        return found == held_.end() ? nullptr : descriptors.of(*found);
    }

    // A trace runs no kernel. For one that only a device can run, the build leaves its reason in place of the
    // library, and the op's `reference` then stands in.
    bool is_runnable() const
    {
        if (dry::tracer() != nullptr) {
            return false;
        }
        thread_local std::unordered_map<const char*, std::string> refusals;
        const auto [known, is_new] = refusals.try_emplace(source_);
        if (std::FILE* const library = is_new ? std::fopen(library_path().c_str(), "rb") : nullptr) {
            char reason[256];
            if (std::fscanf(library, "opgen: not on the host: %255[^\n]", reason) == 1) {
                known->second = c10::str("way to run ", source_, " (", reason, ")");
            }
            std::fclose(library);
        }
        if (!known->second.empty()) {
            missing_kernel() = known->second.c_str();
        }
        return known->second.empty();
    }

    // The host checks more in deterministic mode, which may have changed by the time that the task runs.
    template <class Task>
    static auto in_this_mode(Task task)
    {
        return [task, is_deterministic = at::globalContext().deterministicAlgorithms()] {
            static const auto set_mode = cann_function<void(bool)>("opgenHostSetDeterministic");
            if (set_mode == nullptr) {
                return task();
            }
            set_mode(is_deterministic);
            const int status = task();
            set_mode(false);
            return status;
        };
    }
#else
    static bool is_runnable() { return true; }

    template <class Task>
    static Task in_this_mode(Task task)
    {
        return task;
    }
#endif

    at::Tensor device_bytes(int64_t count) const
    {
        return at::empty({count}, at::device(stream_.device()).dtype(at::kByte));
    }

    // Zeroed host memory that an asynchronous copy can read, in the whole blocks in which kernels read it.
    at::Tensor staging(int64_t size) const
    {
        constexpr int64_t kBlock = 32;
        at::Tensor staged =
            at::empty({(size + kBlock - 1) / kBlock * kBlock}, at::dtype(at::kByte).pinned_memory(true));
        std::memset(staged.data_ptr(), 0, staged.nbytes());
        static const auto capture_of = cann_function<int(void*, int*, void**)>("aclmdlRICaptureGetInfo");
        int status = 0;
        void* graph = nullptr;
        if (capture_of != nullptr && capture_of(stream_.stream(false), &status, &graph) == 0 && status != 0) {
            // A graph repeats the copy at each replay, and nothing tells when the last of those is over.
            new at::Tensor(staged);
        }
        return staged;
    }

    // The bytes from a tensor's first item to the end of its last.
    static uint64_t extent(const at::Tensor& tensor)
    {
        int64_t last = 0;
        for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
            last += (tensor.size(axis) - 1) * tensor.stride(axis);
        }
        return tensor.numel() == 0 ? 0 : (last + 1) * tensor.itemsize();
    }

    Memory hold(const char* name, const MaybeTensor& given, Dtype dtype, Layout layout, bool is_written)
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
        if (layout == Layout::kNz) {
            TORCH_CHECK(
                format == ACL_FORMAT_FRACTAL_NZ && tensor.is_contiguous() && tensor.storage_offset() == 0, op_,
                ": expected ", name, " in the format NZ, and not as a view; convert it with torch_npu.npu_format_cast");
            return {name, held_.emplace_back(tensor).data_ptr(), tensor.storage().nbytes(), is_written};
        }
        const bool is_plain = format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
                              format == ACL_FORMAT_NCDHW;
        TORCH_CHECK(
            is_plain, op_, ": ", name, " is in the internal format ", format,
            "; convert it with torch_npu.npu_format_cast");
        if (layout == Layout::kStrided && is_written) {
            at::assert_no_internal_overlap(tensor);
        }
        const at::Tensor& held =
            held_.emplace_back(layout == Layout::kStrided ? tensor : copies_.of(tensor, is_written));
        return {name, held.data_ptr(), extent(held), is_written};
    }

    std::string library_path() const { return c10::str(own_folder(), "/libkernel_", source_, ".", soc(), ".so"); }

    // Loads the kernels for the chip that is present, from beside this library.
    void* find(const char* launcher) const
    {
        thread_local std::unordered_map<const char*, void*> found;
        void*& function = found[launcher];
        if (function == nullptr) {
            const std::string path = library_path();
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
