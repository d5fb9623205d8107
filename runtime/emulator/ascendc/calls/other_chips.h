// Forms of cube calls that are meant for other chips. Sources for several chips name them in code that an A2 or an A3
// never runs, so they have to compile.
#pragma once

#include "cube.h"

namespace AscendC {

struct LoadData2DParamsV2 {
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

template <typename T, template <typename> class From>
void LoadData(const LocalTensor<T>&, const From<T>&, const LoadData2DParamsV2&, OPGEN_SITE)
{
    emu::enter("LoadData", site);
    emu::fault("would load nothing, since this chip does not take a LoadData2DParamsV2");
}

template <typename To, typename From>
void DataCopy(
    const LocalTensor<To>&, const LocalTensor<From>&, const DataCopyParams&, const DataCopyEnhancedParams&, OPGEN_SITE)
{
    emu::enter("DataCopy", site);
    emu::unsupported("a DataCopyEnhancedParams");
}

template <typename T = int32_t>
struct FixpipeParams {
    FixpipeParams(uint16_t = 0, uint16_t = 0, uint16_t = 0, uint32_t = 0) {}

    struct {
        QuantMode_t quantPre;
        uint64_t deqScalar;
    } quantParams;
    struct {
        bool nz2ndEn;
        uint16_t ndNum, srcNdStride, dstNdStride, originalNSize;
    } nz2ndParams;
};

template <typename To, typename T>
void Fixpipe(const To&, const LocalTensor<T>&, const FixpipeParams<T>&, OPGEN_SITE)
{
    emu::enter("Fixpipe", site);
    emu::unsupported("a FixpipeParams; FixpipeParamsV220 is there");
}

template <typename To, typename T>
void Fixpipe(
    const To& dst, const LocalTensor<T>& src, const LocalTensor<uint64_t>&, const FixpipeParams<T>& by, OPGEN_SITE)
{
    Fixpipe(dst, src, by, site);
}

}  // namespace AscendC
