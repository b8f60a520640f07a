/* What every other folder needs: arenas, containers, clocks, errors and settings.
 *
 * An arena owns all that was allocated from it. Nothing here locks: an object belongs to one thread at a
 * time. Running out of host memory for our own bookkeeping prints a message and aborts. */
#ifndef DRYWARP_BASE_H
#define DRYWARP_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline uint64_t smaller(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t larger(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

/* A value with the lowest `count` bits set, for any count up to 64. */
static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned width) {
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

/* A hash whose high bits are the good ones. The factor is 2^64 over the golden ratio, whose multiples spread
 * neighbouring numbers as evenly as any can. */
static inline uint64_t hash_word(uint64_t word) {
    return word * UINT64_C(0x9E3779B97F4A7C15);
}

/* Of a 32-bit set. */
#define EACH_BIT(bit, set)                                                                                   \
    for (uint32_t bit##s_left = (set), bit;                                                                  \
         bit##s_left && ((bit) = (uint32_t)__builtin_ctz(bit##s_left), true);                                \
         bit##s_left &= bit##s_left - 1)

/* ---- Memory ---- */

/* Gives the memory back. If it is NULL, says that so many bytes were lacking, and aborts. */
void *heap_require(void *memory, size_t size);
/* Zeroed heap memory for free(); never NULL. */
void *heap_allocate(size_t size);
void *heap_resize(void *memory, size_t size);

/* A zeroed Arena is empty and ready. */
typedef struct {
    struct ArenaChunk *chunks;
    char *next, *end;
} Arena;

/* Zeroed and aligned to 16 bytes; never NULL. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_release(Arena *arena);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))

/* ---- Containers: all live in an arena, and are empty when zeroed ---- */

#define LIST(Type)                                                                                           \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }
void *list_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size);
#define LIST_PUSH(arena, list, ...)                                                                          \
    do {                                                                                                     \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                                     \
        if ((list).count == (list).capacity)                                                                 \
            (list).items = list_grow(arena, (list).items, &(list).capacity, sizeof pushed_);                 \
        (list).items[(list).count++] = pushed_;                                                              \
    } while (0)

/* From byte strings to pointers. The map copies its keys; a missing key gives NULL. */
typedef struct {
    struct MapEntry *entries;
    uint32_t count, capacity;
} Map;
void *map_get(const Map *map, const void *key, size_t length);
void map_put(Arena *arena, Map *map, const void *key, size_t length, void *value);

/* A set of the numbers below a size that is fixed when it is made. */
typedef struct {
    uint64_t *words;
    uint32_t word_count;
} Bitset;
Bitset bitset_make(Arena *arena, uint32_t size);
/* Adds `other` to `set`, and says whether that changed it. */
bool bitset_unite(Bitset set, Bitset other);
void bitset_assign(Bitset set, Bitset other);
/* The smallest member that is at least `from`, or BITSET_END. */
uint32_t bitset_next(Bitset set, uint32_t from);
#define BITSET_END UINT32_MAX
#define BITSET_EACH(member, set)                                                                             \
    for (uint32_t member = bitset_next(set, 0); (member) != BITSET_END;                                      \
         (member) = bitset_next(set, (member) + 1))

static inline bool bitset_has(Bitset set, uint32_t member) {
    return set.words[member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(Bitset set, uint32_t member) {
    set.words[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void bitset_remove(Bitset set, uint32_t member) {
    set.words[member / 64] &= ~(UINT64_C(1) << (member % 64));
}

/* ---- Clocks ---- */

/* Time that never runs backwards, from an arbitrary start. */
uint64_t clock_nanoseconds(void);
/* The time for which the calling thread has had a CPU. */
uint64_t clock_thread_nanoseconds(void);

/* ---- Errors ---- */

typedef enum {
    ERROR_NONE,
    ERROR_INVALID,     /* the input is damaged, or breaks a rule */
    ERROR_UNSUPPORTED, /* the input is legal, but we cannot run it */
    ERROR_SYSTEM,      /* the host refused something */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024]; /* the cause and, where there is one, the cure */
} Error;

/* Fills in the error unless it already holds one. Returns false, for `return error_set(...)`. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

/* Writes "drywarp: ", the message and a newline to stderr in one piece. */
void report(const char *format, ...) PRINTF_LIKE(1);

/* ---- Settings: environment variables, which the command's options set ---- */

typedef enum {
#define SETTING(name, option, argument, help) SETTING_##name,
#include "base/settings.def"
#undef SETTING
    SETTING_COUNT
} Setting;

typedef struct {
    const char *variable; /* DRYWARP_NAME */
    const char *option;   /* the long option of `drywarp run`, without dashes */
    const char *argument; /* what the help calls its value */
    const char *help;
} SettingInfo;
extern const SettingInfo setting_infos[SETTING_COUNT];

/* NULL if the variable is unset or empty. */
const char *setting_text(Setting setting);
/* A whole number; a value that is none is reported, and gives the fallback. */
uint64_t setting_number(Setting setting, uint64_t fallback);

#endif
