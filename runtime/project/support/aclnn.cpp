#include "opgen/aclnn.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <sstream>

#include "opgen/soc.h"
#include "torch_npu/csrc/core/npu/NPUException.h"
#include "torch_npu/csrc/core/npu/NPUFunctions.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"

// torch_npu exports these since its 26.0 release. They know its storage formats and dtypes. Their
// header also declares helpers that it does not export, which would hide those of helpers.h.
struct aclTensor;
struct aclScalar;
struct aclTensorList;
struct aclScalarList;
struct aclIntArray;
struct aclBoolArray;
#pragma GCC visibility push(default)
void* GetOpApiFuncAddr(const char* name);
aclTensor* ConvertType(const at::Tensor& tensor);
aclScalar* ConvertType(const at::Scalar& scalar);
aclTensorList* ConvertType(const at::TensorList& tensors);
aclScalarList* ConvertType(const at::ArrayRef<at::Scalar>& scalars);
aclIntArray* ConvertType(const at::IntArrayRef& numbers);
aclBoolArray* ConvertType(const at::ArrayRef<bool>& flags);
aclDataType ConvertType(at::ScalarType dtype);
aclrtStream GetAclStream();
void InitExecSubTheadCtx(aclrtStream stream);
bool CheckAndInitFunc(const char* kernel);
bool ExecuteCachedOp(aclrtStream stream, const char* kernel, void* run);

// The 26.0 and 26.1 releases export the first of these, and later ones the other two.
[[gnu::weak]] void SetExecConfig();
namespace at_npu::native {
[[gnu::weak]] void ApplyDeterministicLevel(int64_t level, bool is_deterministic, bool is_aclnn);
}
namespace c10_npu {
[[gnu::weak]] uint32_t GetDeterministicLevel();
}
#pragma GCC visibility pop

namespace opgen {
namespace {

const char* const kVendorLibrary = "/op_api/lib/libcust_opapi.so";

// CANN reads ASCEND_CUSTOM_OPP_PATH once, at the first call of any custom operator, and keeps what it found in this
// variable. A CANN that hides the variable may have read it.
bool may_have_read_vendors()
{
    void* const cann = dlopen("libnnopbase.so", RTLD_LAZY | RTLD_NOLOAD);
    const auto found = cann == nullptr ? nullptr : static_cast<void**>(dlsym(cann, "gBinCollector"));
    return cann != nullptr && (found == nullptr || *found != nullptr);
}

const bool kMayBeImportedLate = may_have_read_vendors();

uint32_t deterministic_level()
{
    return &c10_npu::GetDeterministicLevel == nullptr ? 0 : c10_npu::GetDeterministicLevel();
}

// The libraries of custom kernels, in order. torch_npu reads the variable once, as it loads, which is
// too early for a package to set it.
std::vector<std::string> custom_libraries()
{
    std::vector<std::string> paths;
    for (const std::string& folder : {c10::str("/cann/", soc()), std::string()}) {
        const std::string bundled = own_folder() + folder + "/vendors/*" + kVendorLibrary;
        glob_t found{};
        if (glob(bundled.c_str(), GLOB_NOCHECK, nullptr, &found) == 0) {
            paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
        }
        globfree(&found);
    }
    const char* const variable = std::getenv("ASCEND_CUSTOM_OPP_PATH");
    std::istringstream vendors(variable == nullptr ? "" : variable);
    for (std::string vendor; std::getline(vendors, vendor, ':');) {
        if (!vendor.empty()) {
            paths.push_back(vendor + kVendorLibrary);
        }
    }
    return paths;
}

// Its functions are null if there is no such kernel. `tried` gets a line for each library that lacks it.
Kernel search(const char* name, std::string& tried)
{
    const std::string plan = std::string(name) + "GetWorkspaceSize";
    for (const std::string& path : custom_libraries()) {
        void* const library = dlopen(path.c_str(), RTLD_LAZY);
        if (library == nullptr) {
            tried += std::string("\n  ") + dlerror();
            continue;
        }
        const bool is_bundled = path.rfind(own_folder() + "/", 0) == 0;
        const std::string vendor = is_bundled ? path.substr(0, path.rfind(kVendorLibrary)) : "";
        const Kernel kernel{name, dlsym(library, plan.c_str()), dlsym(library, name), vendor};
        if (kernel.plan != nullptr && kernel.run != nullptr) {
            return kernel;
        }
        tried += "\n  " + path + ": it has no such kernel";
    }
    const Kernel kernel{name, GetOpApiFuncAddr(plan.c_str()), GetOpApiFuncAddr(name)};
    return kernel.plan != nullptr && kernel.run != nullptr ? kernel : Kernel{name, nullptr, nullptr};
}

}  // namespace

Kernel find_kernel(const char* name)
{
    std::string tried;
    const Kernel kernel = search(name, tried);
#ifndef OPGEN_HOST
    TORCH_CHECK(
        kernel.plan != nullptr, "cannot find the kernel ", name, ". These were tried:", tried,
        "\n  CANN's vendors and its libopapi.so");
#endif
    return kernel;
}

bool has_kernel(const std::string& name)
{
    thread_local std::unordered_map<std::string, bool> answers;
    const auto [answer, is_new] = answers.try_emplace(name);
    if (is_new) {
        std::string tried;
        answer->second = search(name.c_str(), tried).plan != nullptr;
    }
    return answer->second;
}

Descriptors::~Descriptors()
{
    // Looking a symbol up is slow, and the few names are literals.
    thread_local std::unordered_map<const char*, void*> destroyers;
    for (const auto& [descriptor, name] : owned_) {
        void*& destroy = destroyers[name];
        destroy = destroy == nullptr ? GetOpApiFuncAddr(name) : destroy;
        if (destroy != nullptr) {
            reinterpret_cast<int (*)(void*)>(destroy)(descriptor);
        }
    }
}

void* Descriptors::keep(void* descriptor, const char* destroyer)
{
    if (descriptor != nullptr) {
        owned_.emplace_back(descriptor, destroyer);
    }
    return descriptor;
}

void* Descriptors::of(const at::Tensor& tensor) { return keep(ConvertType(tensor), "aclDestroyTensor"); }
void* Descriptors::of(const at::Scalar& scalar) { return keep(ConvertType(scalar), "aclDestroyScalar"); }
void* Descriptors::of(at::TensorList tensors) { return keep(ConvertType(tensors), "aclDestroyTensorList"); }
void* Descriptors::of(at::IntArrayRef numbers) { return keep(ConvertType(numbers), "aclDestroyIntArray"); }
void* Descriptors::of(at::ArrayRef<bool> flags) { return keep(ConvertType(flags), "aclDestroyBoolArray"); }
void* Descriptors::of(at::ArrayRef<at::Scalar> scalars) { return keep(ConvertType(scalars), "aclDestroyScalarList"); }
int Descriptors::of(at::ScalarType dtype) { return ConvertType(dtype); }

void* Descriptors::of(at::ArrayRef<double> numbers)
{
    static const auto create =
        reinterpret_cast<void* (*)(const float*, uint64_t)>(GetOpApiFuncAddr("aclCreateFloatArray"));
    TORCH_CHECK(create != nullptr, "cannot find aclCreateFloatArray in CANN");
    const std::vector<float> narrowed(numbers.begin(), numbers.end());
    return keep(create(narrowed.data(), narrowed.size()), "aclDestroyFloatArray");
}

void* Descriptors::of(const c10::List<c10::optional<at::Tensor>>& tensors)
{
    std::vector<at::Tensor> all;
    for (const c10::optional<at::Tensor>& tensor : tensors.vec()) {
        all.push_back(tensor.value_or(at::Tensor()));
    }
    return of(all);
}

KernelCall::KernelCall(const Kernel& kernel) : kernel_(kernel), stream_(GetAclStream())
{
    if (&at_npu::native::ApplyDeterministicLevel != nullptr) {
        const bool is_deterministic = at::globalContext().deterministicAlgorithms();
        at_npu::native::ApplyDeterministicLevel(deterministic_level(), is_deterministic, /*is_aclnn=*/true);
    } else {
        TORCH_CHECK(&SetExecConfig != nullptr, "this torch_npu has no way to pass deterministic mode on to CANN");
        SetExecConfig();
    }
}

// A key that is left behind would be taken for that of the thread's next plan.
KernelCall::~KernelCall()
{
    if (has_key_) {
        static const auto forget = reinterpret_cast<void (*)()>(GetOpApiFuncAddr("UnInitPTACacheThreadLocal"));
        if (forget != nullptr) {
            forget();
        }
    }
}

bool KernelCall::start_key()
{
    has_key_ = CheckAndInitFunc(kernel_.name);
    if (has_key_) {
        // Not by its name, which two packages' kernels may share.
        cache_key::add(kernel_.plan);
        cache_key::add(stream_);
        cache_key::add(c10_npu::current_device());
        cache_key::add(at::globalContext().deterministicAlgorithms());
        cache_key::add(deterministic_level());
        if (c10_npu::is_core_control_enabled()) {
            cache_key::add(c10_npu::GetResInCurrentThread(c10_npu::acl::ACL_RT_DEV_RES_CUBE_CORE));
            cache_key::add(c10_npu::GetResInCurrentThread(c10_npu::acl::ACL_RT_DEV_RES_VECTOR_CORE));
        }
    }
    return has_key_;
}

bool KernelCall::enqueue_cached() const { return ExecuteCachedOp(stream_, kernel_.name, kernel_.run); }

void KernelCall::fail_to_plan(int status) const
{
    std::string message =
        c10::str(kernel_.name, " refused the call with status ", status, ": ", c10_npu::c10_npu_get_error_message());
    if (kMayBeImportedLate && !kernel_.bundled_in.empty()) {
        message += c10::str(
            "\nIf CANN lacks the operator, its package was imported too late: CANN looks for operators only once, at "
            "the first call of any custom one. Import the package before that, or start the process with ",
            kernel_.bundled_in, " in ASCEND_CUSTOM_OPP_PATH.");
    }
    throw c10::Error({__func__, __FILE__, __LINE__}, message);
}

void KernelCall::enqueue(
    aclOpExecutor* executor, uint64_t workspace_size, std::shared_ptr<Descriptors> descriptors) const
{
    at::Tensor workspace;
    if (workspace_size > 0) {
        workspace = at::empty({static_cast<int64_t>(workspace_size)}, at::device(at::kPrivateUse1).dtype(at::kByte));
    }
    void* const memory = workspace.defined() ? workspace.data_ptr() : nullptr;
    const aclrtStream stream = stream_;
    const auto run = reinterpret_cast<int (*)(void*, uint64_t, aclOpExecutor*, aclrtStream)>(kernel_.run);
    // The task holds no tensor, since dropping one may need the GIL, which torch_npu keeps while it waits for the
    // queue. The workspace is freed here, and handed out again only to later work on the same stream.
    // The queue keeps copies of a task for some time after it has run, so the task itself destroys the descriptors.
    auto held = std::make_shared<std::shared_ptr<Descriptors>>(std::move(descriptors));
    at_npu::native::OpCommand::RunOpApiV2(kernel_.name, [run, memory, workspace_size, executor, stream, held]() -> int {
        InitExecSubTheadCtx(stream);
        const int status = run(memory, workspace_size, executor, stream);
        held->reset();
        return status;
    });
}

}  // namespace opgen
