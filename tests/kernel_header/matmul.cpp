// Kernels for each way of using the Matmul class. test_matmul.py fills `Plan`.
#include <map>
#include <string>

#include "lib/matmul_intf.h"
#include "opgen_host_launch.h"

using namespace AscendC;

enum Way { kAll, kTiles, kInOrder, kTwice, kLater, kLocal, kLocalLater, kNoWait, kIdleWait, kLateShape, kLeaves, kOwnFlag };

struct Plan {
  TCubeTiling tiling;
  // The tiling has the sizes of the matrices that these are cut from.
  int32_t way, m, n, k, transposes_a, transposes_b, has_bias, atomic, quantizers, hf32, of_a, of_b, loops;
};

#define PARAMETERS GM_ADDR given, GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR scales, GM_ADDR c, __kfc_workspace__ GM_ADDR workspace
#define START(...)                           \
  const Plan plan = *(const Plan*)given;     \
  [[maybe_unused]] const auto& t = plan.tiling; \
  TPipe pipe;                                \
  __VA_ARGS__ mm;                            \
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &plan.tiling)

template <typename T>
GlobalTensor<T> at(GM_ADDR start, uint64_t offset = 0) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((T*)start);
  return tensor[offset];
}

template <typename T, CubeFormat kFormat = CubeFormat::ND, LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
using Global = MatmulType<TPosition::GM, kFormat, T, true, kLayout, kIsShared>;
using Half = Global<half>;
using Float = Global<float>;

// The cores divide M and N between them, which only matrices in ND allow.
template <typename Mm, bool kIsJoint = false>
__global__ __mix__(1, 2) void product(PARAMETERS) {
  if (((const Plan*)given)->way == kLeaves && GetSubBlockIdx() == 1) return;
  START(Mm);
  using Result = typename Mm::CType::T;
  const int64_t core = kIsJoint ? block_idx : GetBlockIdx(), down = Ceil(plan.m, t.singleCoreM);
  if (core >= down * Ceil(plan.n, t.singleCoreN)) return;
  const int64_t row = core % down * t.singleCoreM, column = core / down * t.singleCoreN;
  const auto set_operands = [&] {
    mm.SetTensorA(at<typename Mm::AType::T>(a, plan.transposes_a ? row : row * t.Ka), plan.transposes_a);
    mm.SetTensorB(at<typename Mm::BType::T>(b, plan.transposes_b ? column * t.Kb : column), plan.transposes_b);
  };
  if (plan.hf32) mm.SetHF32(true);
  mm.SetUserDefInfo(t.Ka);
  mm.SetTail(min(t.singleCoreM, plan.m - row), min(t.singleCoreN, plan.n - column), plan.k);
  set_operands();
  if (plan.has_bias) mm.SetBias(at<typename Mm::BiasType::T>(bias, column));
  if (plan.quantizers == 1) mm.SetQuantScalar(*(uint64_t*)scales);
  if (plan.quantizers == 2) mm.SetQuantVector(at<uint64_t>(scales, column));
  if (plan.way == kLateShape) mm.SetOrgShape(t.M, t.N, t.Ka);

  const auto result = at<Result>(c, row * t.N + column);
  const uint32_t room = t.baseM * t.baseN;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, room * sizeof(Result));
  const LocalTensor<Result> tile = buffer.template Get<Result>();
  if (plan.way == kTiles) {
    while (mm.Iterate()) mm.GetTensorC(result, plan.atomic);
  } else if (plan.way == kInOrder) {
    for (uint64_t to = 0; mm.Iterate(); to += room) mm.GetTensorC(result[to], 0, true);
  } else if (plan.way == kTwice) {
    mm.Iterate(), set_operands(), mm.Iterate(true), mm.GetTensorC(result);
    set_operands(), mm.IterateAll(result, 1);
  } else if (plan.way == kLocal || plan.way == kLocalLater) {
    mm.SetWorkspace(at<Result>(workspace));
    for (uint64_t to = 0; plan.way == kLocal ? mm.Iterate() : mm.template Iterate<false>(); to += room) {
      mm.GetTensorC(tile, 0, true);
      PipeBarrier<PIPE_ALL>(), DataCopy(result[to], tile, room), PipeBarrier<PIPE_ALL>();
    }
  } else if (plan.way == kLater || plan.way == kNoWait || plan.way == kIdleWait || plan.way == kOwnFlag) {
    mm.template IterateAll<false>(result, plan.atomic, false, plan.way != kIdleWait);
    if (plan.way == kOwnFlag) CrossCoreSetFlag<1, PIPE_MTE3>(1);
    plan.way == kNoWait ? PipeBarrier<PIPE_ALL>() : mm.WaitIterateAll();
    DataCopyPad(tile, result, {1, sizeof(Result), 0, 0}, {});
  } else {
    mm.IterateAll(result, plan.atomic);
  }
  mm.End();
}

// A cube core alone makes these calls.
template <typename Mm>
__global__ __cube__ void alone(PARAMETERS) {
  const Plan plan = *(const Plan*)given;
  TPipe pipe;
  Mm mm;
  mm.Init(plan.tiling.baseM ? &plan.tiling : nullptr, &pipe);
  mm.SetOrgShape(plan.tiling.M, plan.tiling.N, plan.tiling.Ka, plan.tiling.Kb);
  mm.SetSingleShape(plan.m, plan.n, plan.k);
  mm.SetTensorA(at<half>(a), plan.transposes_a), mm.SetTensorB(at<half>(b), plan.transposes_b);
  if (plan.has_bias) mm.SetBias(at<float>(bias));
  if (plan.way == kTwice) mm.IterateAll(at<float>(c)), mm.SetTensorA(at<half>(a));
  if (!plan.of_a) return mm.IterateAll(at<float>(c), plan.way == kTwice);
  mm.SetBatchNum(plan.of_a, plan.of_b), mm.IterateBatch(at<float>(c), false, 0, false);
}

// Each of two objects adds its product to the result. `loops` says whether the first has its End.
template <typename Mm>
__global__ __mix__(1, 1) void two_objects(PARAMETERS) {
  const Plan plan = *(const Plan*)given;
  TPipe pipe;
  Mm first, second;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &plan.tiling, second, &plan.tiling);
  for (Mm* mm : {&first, &second}) {
    mm->SetTensorA(at<half>(a)), mm->SetTensorB(at<half>(b));
    if (plan.way == kAll) mm->IterateAll(at<float>(c), 1);
    while (plan.way == kTiles && mm->Iterate()) mm->GetTensorC(at<float>(c), 1);
    if (plan.way == kLater) mm->Iterate();
    if (plan.loops) mm->End();
  }
  if (plan.way == kLater) first.GetTensorC(at<float>(c));
}

// The kernel itself brings A into L1, in NZ, and takes one tile out of L0C.
__global__ __cube__ void own_buffers(PARAMETERS) {
  START(MatmulImpl<MatmulType<TPosition::A1, CubeFormat::NZ, half>, Half, MatmulType<TPosition::CO1, CubeFormat::NZ, float>>);
  const LocalTensor<half> left(TPosition::A1, 0, plan.m * plan.k);
  const LocalTensor<float> sums(TPosition::CO1, 0, plan.m * plan.n);
  DataCopy(left, at<half>(a), plan.m * plan.k);
  if (plan.way != kNoWait) SetFlag<HardEvent::MTE2_MTE1>(0), WaitFlag<HardEvent::MTE2_MTE1>(0);
  for (const bool accumulates : {false, true}) mm.SetTensorA(left), mm.SetTensorB(at<half>(b)), mm.Iterate(accumulates, sums);
  SetFlag<HardEvent::M_FIX>(0), WaitFlag<HardEvent::M_FIX>(0);
  Fixpipe(at<float>(c), sums, FixpipeParamsV220(plan.n, plan.m, plan.m, plan.n, false));
}

template <TPosition kPosition, CubeFormat kFormat>
__global__ __mix__(1, 1) void local_operand(PARAMETERS) {
  START(Matmul<MatmulType<kPosition, kFormat, half>, Half, Float>);
  TBuf<kPosition> buffer;
  pipe.InitBuffer(buffer, 2 * plan.m * plan.k * sizeof(half));
  const LocalTensor<half> left = buffer.template Get<half>();
  DataCopy(left, at<half>(a), plan.m * plan.k);
  PipeBarrier<PIPE_ALL>();
  mm.SetTensorA(left), mm.SetTensorB(at<half>(b)), mm.IterateAll(at<float>(c));
}

constexpr MatmulConfig kLooped = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulBatchParams{true, BatchMode::BATCH_LESS_THAN_L1});

template <LayoutMode kIn, LayoutMode kOut>
__global__ __mix__(1, 1) void batches(PARAMETERS) {
  START(Matmul<Global<half, CubeFormat::ND, kIn>, Global<half, CubeFormat::ND, kIn>, Global<float, CubeFormat::ND, kOut>, Float, kLooped>);
  mm.SetTensorA(at<half>(a)), mm.SetTensorB(at<half>(b), true), mm.SetBias(at<float>(bias));
  if (!plan.loops) return mm.IterateBatch(at<float>(c), plan.of_a, plan.of_b, false);
  mm.SetWorkspace(at<float>(c));
  mm.template IterateNBatch<false>(plan.loops, plan.of_a, plan.of_b, false);
  for (int loop = 0; loop < plan.loops; ++loop) mm.template GetBatchTensorC<false>(plan.of_a, plan.of_b);
}

// It reads A from one row further on. Its tiles are 16 by 16, and it is given the length of a row.
void copy_from_next_row(const LocalTensor<int8_t>& l1, const void* from, int row, int column, int rows, int columns, uint64_t k, uint64_t) {
  const auto source = at<half>((GM_ADDR)from, (row * 16 + 1) * k + column * 16);
  DataCopy(l1.ReinterpretCast<half>(), source, Nd2NzParams(1, rows, columns, 0, k, 16, 1, 0));
}

template <bool MatmulConfig::*kOption>
inline constexpr MatmulConfig kWith = [] {
  MatmulConfig config = CFG_MDL;
  config.*kOption = true;
  return config;
}();
inline constexpr auto kFixed = GetMatmulApiTiling<Half, Half, Float, Float>(GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{32, 256, 256, 32, 16, 16}));

constexpr CubeFormat NZ = CubeFormat::NZ;
using Int = Global<int32_t>;
using Shared = Global<half, CubeFormat::ND, LayoutMode::NONE, true>;
template <typename T>
using Normal = Global<T, CubeFormat::ND, LayoutMode::NORMAL>;
template <template <const auto&, typename...> class Policy>
using Triangle = Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<>, Policy>;

const std::map<std::string, void (*)(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR)> kKernels = {
    {"half", product<Matmul<Half, Half, Float>>},
    {"half_to_half", product<Matmul<Half, Half, Half>>},
    {"float", product<Matmul<Float, Float, Float>>},
    {"bfloat16", product<Matmul<Global<bfloat16_t>, Global<bfloat16_t>, Global<bfloat16_t>, Float, CFG_MDL>>},
    {"half_nz", product<Matmul<Global<half, NZ>, Global<half, NZ>, Global<float, NZ>, Float>>},
    {"half_aligned", product<Matmul<Half, Half, Global<float, CubeFormat::ND_ALIGN>, Float>>},
    {"int8_nz", product<Matmul<Global<int8_t>, Global<int8_t, NZ>, Int>>},
    {"int8_to_half", product<Matmul<Global<int8_t>, Global<int8_t>, Half, Int>>},
    {"int4", product<Matmul<Global<int4b_t>, Global<int4b_t, NZ>, Int>>},
    {"split_channels", product<Matmul<Half, Half, Global<float, NZ>, Float, kWith<&MatmulConfig::isEnableChannelSplit>>>},
    {"vector", product<Matmul<MatmulType<TPosition::GM, CubeFormat::VECTOR, half>, Half, Float>>},
    {"upright", product<Matmul<Half, MatmulType<TPosition::GM, CubeFormat::ND, half>, Float>>},
    {"partial", product<Matmul<Half, Half, Float, Float, kWith<&MatmulConfig::isPartialOutput>>>},
    {"relu", product<Matmul<Half, Half, Float, Float, kWith<&MatmulConfig::enableRelu>>>},
    {"upper", product<Triangle<Impl::Detail::TrianUpperMatmulPolicy>>},
    {"lower", product<Triangle<Impl::Detail::TrianLowerMatmulPolicy>>},
    {"own_copy", product<Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<nullptr, copy_from_next_row>>>},
    {"shared", product<Matmul<Shared, Shared, Float>, true>},
    {"two_masters", product<Matmul<Shared, Shared, Float, Float, kWith<&MatmulConfig::enableMixDualMaster>>, true>},
    {"alone", alone<MatmulImpl<Half, Half, Float>>},
    {"fixed", alone<MatmulImpl<Half, Half, Float, Float, kFixed>>},
    {"batch_alone", alone<MatmulImpl<Normal<half>, Normal<half>, Normal<float>, Float>>},
    {"two_clients", two_objects<Matmul<Half, Half, Float>>},
    {"two_owners", two_objects<MatmulImpl<Half, Half, Float>>},
    {"own_buffers", own_buffers},
    {"from_ub", local_operand<TPosition::VECOUT, CubeFormat::ND>},
    {"from_tscm", local_operand<TPosition::TSCM, NZ>},
    {"BSNGD", batches<LayoutMode::BSNGD, LayoutMode::BSNGD>},
    {"SBNGD", batches<LayoutMode::SBNGD, LayoutMode::BNGS1S2>},
    {"BNGS1S2", batches<LayoutMode::BNGS1S2, LayoutMode::SBNGD>},
};

extern "C" __attribute__((visibility("default"))) int launch(const char* name, uint32_t blocks, GM_ADDR* data, uint64_t* bytes) {
  const char* const names[] = {"plan", "a", "b", "bias", "scales", "c", "workspace"};
  std::vector<opgen::Memory> buffers;
  for (int i = 0; i < 7; ++i) buffers.push_back({names[i], data[i], bytes[i], i >= 5});
  return opgen::host::launch(name, blocks, nullptr, buffers, [=, kernel = kKernels.at(name)] {
    opgen::host::on_this_core(kernel)(data[0], data[1], data[2], data[3], data[4], data[5], data[6]);
  });
}
