// Asks the tiling library for a TCubeTiling. test_matmul_tiling.py names the fields of `Asked`.
#include "tiling/tiling_api.h"

using namespace matmul_tiling;

struct Asked {
  int32_t m, n, k, cores, dtype, transposes_a, transposes_b, has_bias, is_local, splits_k, schedule, traverse;
  int32_t base_m, base_n, align_m, align_n, l1, l0c, a_in_l1, b_in_l1;
};

TPosition position(bool is_in_l1) { return is_in_l1 ? TPosition::TSCM : TPosition::GM; }

extern "C" int64_t tile(const Asked* asked, optiling::TCubeTiling* tiling) {
  MultiCoreMatmulTiling product(*platform_ascendc::PlatformAscendCManager::GetInstance());
  product.SetDim(asked->cores);
  product.SetAType(position(asked->a_in_l1), CubeFormat::ND, DataType(asked->dtype), asked->transposes_a);
  product.SetBType(position(asked->b_in_l1), CubeFormat::ND, DataType(asked->dtype), asked->transposes_b);
  product.SetCType(asked->is_local ? TPosition::VECIN : TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  product.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  product.EnableBias(asked->has_bias);
  product.SetOrgShape(asked->m, asked->n, asked->k);
  product.SetShape(-1, asked->n, asked->k);
  product.EnableMultiCoreSplitK(asked->splits_k);
  product.SetAlignSplit(asked->align_m, asked->align_n, -1);
  product.SetMatmulConfigParams(1, false, ScheduleType(asked->schedule), MatrixTraverse(asked->traverse));
  if (product.SetFixSplit(asked->base_m, asked->base_n) || product.SetBufferSpace(asked->l1, asked->l0c)) return -2;
  return product.GetTiling(*tiling);
}
