/* NVTX: ranges and marks, which `drywarp profile` shows. It needs no link flag.
 *
 * In this folder's headers, a copy of NVTX that is anywhere on the search path takes the place of ours, since
 * its other headers would clash with these. */
#pragma GCC system_header
#if __has_include_next(<nvtx3/nvToolsExt.h>)
#include_next <nvtx3/nvToolsExt.h>
#elif !defined(NVTX_VERSION)

#include "../drywarp/nvtx_calls.h"

/* clang-format off */
__DRYWARP_NVTX_VOID(nvtxInitialize, (const void *reserved), (reserved))

__DRYWARP_NVTX_VOID(nvtxMarkA, (const char *text), (text))
__DRYWARP_NVTX_VOID(nvtxMarkW, (const wchar_t *text), (text))
__DRYWARP_NVTX_VOID(nvtxMarkEx, (const nvtxEventAttributes_t *event), (event))
__DRYWARP_NVTX_VOID(nvtxDomainMarkEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), (domain, event))

/* Ranges of a thread, which nest. These give the range's depth. */
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePushA, (const char *text), (text))
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePushW, (const wchar_t *text), (text))
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePushEx, (const nvtxEventAttributes_t *event), (event))
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePop, (void), ())
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainRangePushEx,
               (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), (domain, event))
__DRYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainRangePop, (nvtxDomainHandle_t domain), (domain))

/* Ranges of the process, which any thread may end. */
__DRYWARP_NVTX(nvtxRangeId_t, 0, nvtxRangeStartA, (const char *text), (text))
__DRYWARP_NVTX(nvtxRangeId_t, 0, nvtxRangeStartW, (const wchar_t *text), (text))
__DRYWARP_NVTX(nvtxRangeId_t, 0, nvtxRangeStartEx, (const nvtxEventAttributes_t *event), (event))
__DRYWARP_NVTX(nvtxRangeId_t, 0, nvtxDomainRangeStartEx,
               (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), (domain, event))
__DRYWARP_NVTX_VOID(nvtxRangeEnd, (nvtxRangeId_t range), (range))
__DRYWARP_NVTX_VOID(nvtxDomainRangeEnd, (nvtxDomainHandle_t domain, nvtxRangeId_t range), (domain, range))

__DRYWARP_NVTX(nvtxDomainHandle_t, NULL, nvtxDomainCreateA, (const char *text), (text))
__DRYWARP_NVTX(nvtxDomainHandle_t, NULL, nvtxDomainCreateW, (const wchar_t *text), (text))
__DRYWARP_NVTX_VOID(nvtxDomainDestroy, (nvtxDomainHandle_t domain), (domain))
__DRYWARP_NVTX(nvtxStringHandle_t, NULL, nvtxDomainRegisterStringA, (nvtxDomainHandle_t domain, const char *text), (domain, text))
__DRYWARP_NVTX(nvtxStringHandle_t, NULL, nvtxDomainRegisterStringW, (nvtxDomainHandle_t domain, const wchar_t *text), (domain, text))

__DRYWARP_NVTX_NAMING(nvtxNameCategory, uint32_t)
__DRYWARP_NVTX_NAMING(nvtxNameOsThread, uint32_t)
__DRYWARP_NVTX_VOID(nvtxDomainNameCategoryA, (nvtxDomainHandle_t domain, uint32_t category, const char *text),
                    (domain, category, text))
__DRYWARP_NVTX_VOID(nvtxDomainNameCategoryW, (nvtxDomainHandle_t domain, uint32_t category, const wchar_t *text),
                    (domain, category, text))
__DRYWARP_NVTX(nvtxResourceHandle_t, NULL, nvtxDomainResourceCreate,
               (nvtxDomainHandle_t domain, nvtxResourceAttributes_t *resource), (domain, resource))
__DRYWARP_NVTX_VOID(nvtxDomainResourceDestroy, (nvtxResourceHandle_t resource), (resource))
/* clang-format on */

#ifdef UNICODE
#define __DRYWARP_NVTX_TEXT(stem) stem##W
#else
#define __DRYWARP_NVTX_TEXT(stem) stem##A
#endif
#define nvtxMark __DRYWARP_NVTX_TEXT(nvtxMark)
#define nvtxRangePush __DRYWARP_NVTX_TEXT(nvtxRangePush)
#define nvtxRangeStart __DRYWARP_NVTX_TEXT(nvtxRangeStart)
#define nvtxDomainCreate __DRYWARP_NVTX_TEXT(nvtxDomainCreate)
#define nvtxDomainRegisterString __DRYWARP_NVTX_TEXT(nvtxDomainRegisterString)
#define nvtxNameCategory __DRYWARP_NVTX_TEXT(nvtxNameCategory)
#define nvtxNameOsThread __DRYWARP_NVTX_TEXT(nvtxNameOsThread)
#define nvtxDomainNameCategory __DRYWARP_NVTX_TEXT(nvtxDomainNameCategory)

#endif
