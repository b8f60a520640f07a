/* NVTX, for the profiler. Programs link this as libnvToolsExt.so.1, or their copy of NVTX opens it as its
 * tool. Under any other command than `drywarp profile` it does nothing, and leaves the core unloaded.
 *
 * The handle of a domain or of a registered string is the address of its text. */
#include "api/library/library.h"
#include "tools/tools.h"

#include <drywarp/nvtx_types.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* our header has inline functions of these names */

static bool is_profiled;

/* ---- Texts ---- */

/* Any handle may be used until the program ends, so there is a limit to their texts. */
enum { MAX_KEPT_TEXTS = 1 << 16, MAX_ENCODING = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void look_for_profiler(void) {
    const char *tool = getenv(TOOL_VARIABLE);
    is_profiled = tool && strcmp(tool, "profile") == 0;
    pthread_atfork(take_lock, release_lock, release_lock);
}

static void *keep_text(const char *text) {
    static Arena arena;
    static Map kept;
    if (!is_profiled || !text)
        return NULL;
    size_t length = strnlen(text, MAX_ANNOTATION + 1);
    take_lock();
    char *copy = map_get(&kept, text, length);
    if (!copy && kept.count < MAX_KEPT_TEXTS)
        map_put(&arena, &kept, text, length, copy = arena_string(&arena, text, length));
    release_lock();
    return copy ? copy : OTHER_ANNOTATIONS;
}

/* Long enough for the profiler to see that a text was too long. */
typedef struct {
    char text[MAX_ANNOTATION + MAX_ENCODING + 1];
} Narrowed;

/* UTF-8, whatever the program's locale. */
static const char *narrow(Narrowed *room, const wchar_t *wide) {
    char *next = room->text;
    for (; wide && *wide && next <= room->text + MAX_ANNOTATION; wide++) {
        uint32_t code = (uint32_t)*wide <= 0x10FFFF ? (uint32_t)*wide : 0xFFFD;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *next++ = (char)(more ? 0xFF80 >> more | code >> 6 * more : code);
        while (more--)
            *next++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    *next = 0;
    return room->text;
}

static const char *message_of(Narrowed *room, const nvtxEventAttributes_t *event) {
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII: return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE: return narrow(room, event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED: return (const char *)event->message.registered;
    default: return NULL;
    }
}

#define NARROW(wide) narrow(&(Narrowed){0}, wide)
#define MESSAGE(event) message_of(&(Narrowed){0}, event)

nvtxDomainHandle_t nvtxDomainCreateA(const char *name) {
    return keep_text(name);
}

nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t *name) {
    return keep_text(NARROW(name));
}

nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain, const char *text) {
    (void)domain;
    return keep_text(text);
}

nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t *text) {
    return nvtxDomainRegisterStringA(domain, NARROW(text));
}

/* ---- Ranges, marks and streams ---- */

static int64_t annotate(AnnotationKind kind, nvtxDomainHandle_t domain, const char *name, uint64_t subject) {
    if (!is_profiled)
        return kind == ANNOTATION_START ? 0 : NVTX_NO_PUSH_POP_TRACKING;
    return library_annotate(
        (Annotation){kind, domain ? (const char *)domain : "", name ? name : "", subject});
}

void nvtxMarkA(const char *text) {
    annotate(ANNOTATION_MARK, NULL, text, 0);
}

void nvtxMarkW(const wchar_t *text) {
    nvtxMarkA(NARROW(text));
}

void nvtxMarkEx(const nvtxEventAttributes_t *event) {
    nvtxMarkA(MESSAGE(event));
}

void nvtxDomainMarkEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    annotate(ANNOTATION_MARK, domain, MESSAGE(event), 0);
}

int nvtxRangePushA(const char *text) {
    return (int)annotate(ANNOTATION_PUSH, NULL, text, 0);
}

int nvtxRangePushW(const wchar_t *text) {
    return nvtxRangePushA(NARROW(text));
}

int nvtxRangePushEx(const nvtxEventAttributes_t *event) {
    return nvtxRangePushA(MESSAGE(event));
}

int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    return (int)annotate(ANNOTATION_PUSH, domain, MESSAGE(event), 0);
}

int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
    return (int)annotate(ANNOTATION_POP, domain, NULL, 0);
}

int nvtxRangePop(void) {
    return nvtxDomainRangePop(NULL);
}

nvtxRangeId_t nvtxRangeStartA(const char *text) {
    return annotate(ANNOTATION_START, NULL, text, 0);
}

nvtxRangeId_t nvtxRangeStartW(const wchar_t *text) {
    return nvtxRangeStartA(NARROW(text));
}

nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *event) {
    return nvtxRangeStartA(MESSAGE(event));
}

nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    return annotate(ANNOTATION_START, domain, MESSAGE(event), 0);
}

void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
    annotate(ANNOTATION_END, domain, NULL, range);
}

void nvtxRangeEnd(nvtxRangeId_t range) {
    nvtxDomainRangeEnd(NULL, range);
}

void nvtxNameCudaStreamA(cudaStream_t stream, const char *name) {
    annotate(ANNOTATION_STREAM, NULL, name, (uintptr_t)stream);
}

void nvtxNameCudaStreamW(cudaStream_t stream, const wchar_t *name) {
    nvtxNameCudaStreamA(stream, NARROW(name));
}

void nvtxNameCuStreamA(cudaStream_t stream, const char *name) {
    nvtxNameCudaStreamA(stream, name);
}

void nvtxNameCuStreamW(cudaStream_t stream, const wchar_t *name) {
    nvtxNameCudaStreamW(stream, name);
}

/* ---- What the profile does not show. These do what NVTX does when a tool takes no interest. ---- */

#define IGNORED(name)                                                                                        \
    void *name(void) {                                                                                       \
        return NULL;                                                                                         \
    }
#define IGNORED_NAMING(stem) IGNORED(stem##A) IGNORED(stem##W)
#include "api/nvtx/ignored.def"

/* ---- As the tool of a program's own NVTX ---- */

typedef void Function(void);

/* NVTX groups its functions into modules, and numbers those of each. */
enum { CORE = 1, DRIVER = 2, RUNTIME = 4, DOMAINS = 5, MAX_SLOTS = 14, CALLBACK_TABLE = 1 };

#define TEXTS(stem) (Function *)stem##A, (Function *)stem##W

static Function *const modules[][MAX_SLOTS] = {
    [CORE] = {[1] = (Function *)nvtxMarkEx,
              TEXTS(nvtxMark),
              (Function *)nvtxRangeStartEx,
              TEXTS(nvtxRangeStart),
              (Function *)nvtxRangeEnd,
              (Function *)nvtxRangePushEx,
              TEXTS(nvtxRangePush),
              (Function *)nvtxRangePop},
    [DRIVER] = {[5] = TEXTS(nvtxNameCuStream)},
    [RUNTIME] = {[3] = TEXTS(nvtxNameCudaStream)},
    [DOMAINS] = {[1] = (Function *)nvtxDomainMarkEx,
                 (Function *)nvtxDomainRangeStartEx,
                 (Function *)nvtxDomainRangeEnd,
                 (Function *)nvtxDomainRangePushEx,
                 (Function *)nvtxDomainRangePop,
                 [10] = TEXTS(nvtxDomainRegisterString),
                 TEXTS(nvtxDomainCreate)},
};

typedef struct {
    size_t size;
    int (*find_slots)(int module, Function ****slots, unsigned *count);
} CallbackTable;

/* Each program and library that holds a copy of NVTX calls this once. */
int InitializeInjectionNvtx2(const void *(*find_table)(uint32_t number)) {
    const CallbackTable *table = is_profiled ? find_table(CALLBACK_TABLE) : NULL;
    for (int module = CORE; table && module <= DOMAINS; module++) {
        Function ***slots = NULL;
        unsigned count = 0;
        if (!table->find_slots(module, &slots, &count))
            continue;
        for (unsigned slot = 0; slot < smaller(count, MAX_SLOTS); slot++)
            if (modules[module][slot] && slots[slot])
                *slots[slot] = modules[module][slot];
    }
    return table != NULL;
}
