/* The program's named ranges and marks: a tree of their sums, and which of them are open. Everything here has
 * a fixed size, and counts what it has no room for. */
#include "tools/profile/internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { ROOT = 0, MAX_DEPTH = 64, MAX_STARTED = 1024, FEW_CHILDREN = 16 };

#define ELLIPSIS "..."
#define NAME_SIZE (MAX_ANNOTATION + sizeof ELLIPSIS)

typedef struct {
    uint16_t range; /* ROOT if it is not counted */
    Visit *visit;   /* or NULL */
    uint64_t key;   /* a hash of a pushed one's domain, or a started one's number */
} OpenRange;

typedef struct {
    uint32_t number, depth;
    uint64_t excess; /* pushes past the greatest depth */
    OpenRange open[MAX_DEPTH];
} Thread;

static struct {
    Arena arena;
    Map texts, ranges; /* to their places in the record */
    uint32_t started_count;
    uint64_t omitted_starts; /* that have not ended */
    OpenRange started[MAX_STARTED];
} state;

static pthread_key_t thread_key;
static uint32_t thread_count;
static uint64_t start_count;

static Thread *this_thread(void) {
    return thread_count ? pthread_getspecific(thread_key) : NULL;
}

static Thread *require_thread(void) {
    if (!thread_count)
        pthread_key_create(&thread_key, free);
    Thread *thread = pthread_getspecific(thread_key);
    if (!thread) {
        thread = heap_allocate(sizeof *thread);
        thread->number = ++thread_count;
        pthread_setspecific(thread_key, thread);
    }
    return thread;
}

/* Its ranges stay open, so that its pops match, but count only in the parent. */
void ranges_forget(void) {
    arena_release(&state.arena);
    state.texts = state.ranges = (Map){0};
    Thread *thread = this_thread();
    for (uint32_t index = 0; thread && index < thread->depth; index++)
        thread->open[index] = (OpenRange){.key = thread->open[index].key};
    for (uint32_t index = 0; index < state.started_count; index++)
        state.started[index] = (OpenRange){.key = state.started[index].key};
}

/* ---- The tree ---- */

/* A text that is too long is cut between characters. Gives the new length. */
static size_t shorten(char name[NAME_SIZE], const char *text) {
    size_t length = strnlen(text, MAX_ANNOTATION);
    const char *tail = text[length] ? ELLIPSIS : "";
    for (int step = 0; *tail && step < 3 && (text[length] & 0xC0) == 0x80; step++)
        length--;
    return stpcpy(mempcpy(name, text, length), tail) - name;
}

/* The caller has seen that there is room. */
static TextOffset keep_text(RangesRecord *record, const char *text) {
    size_t length = strlen(text);
    char *kept = length ? map_get(&state.texts, text, length) : record->text;
    if (!kept) {
        kept = memcpy(record->text + record->text_size + 1, text, length);
        record->text_size += length + 1;
        map_put(&state.arena, &state.texts, text, length, kept);
    }
    return (TextOffset)(kept - record->text);
}

static bool has_room_for_texts(const RangesRecord *record) {
    return record->text_size + 2 * NAME_SIZE < MAX_NAMES_SIZE;
}

/* Names such as "step 1234" would fill the tree. So once half of it is used, a range with many children has
 * one for all new names, in which their own children still add up. Gives ROOT if there is no room. */
static uint16_t find_range(RangesRecord *record, uint16_t parent, RangeKind kind, const char *domain,
                           const char *name) {
    struct {
        uint16_t parent, kind;
        char texts[2 * NAME_SIZE];
    } key = {parent, kind};
    char *short_name = key.texts + shorten(key.texts, domain) + 1;
    size_t size = short_name + shorten(short_name, name) - (char *)&key;
    RangeRecord *range = map_get(&state.ranges, &key, size);
    if (range)
        return (uint16_t)(range - record->items);
    bool is_crowded = record->count >= MAX_RANGES / 2 || record->text_size >= MAX_NAMES_SIZE / 2;
    if (is_crowded && record->items[parent].child_count >= FEW_CHILDREN &&
        (*domain || strcmp(name, OTHER_ANNOTATIONS) != 0))
        return find_range(record, parent, kind, "", OTHER_ANNOTATIONS);
    if (record->count + 1 == MAX_RANGES || !has_room_for_texts(record))
        return ROOT;
    range = &record->items[record->count + 1];
    *range = (RangeRecord){parent, kind, 0, keep_text(record, key.texts), keep_text(record, short_name)};
    record->items[parent].child_count++;
    map_put(&state.arena, &state.ranges, &key, size, range);
    return (uint16_t)++record->count;
}

/* A started range, which has no thread, may outlive any other. So it lies in none. */
static OpenRange open_range(TimelineRecord *timeline, const Thread *thread, RangeKind kind,
                            const Annotation *annotation) {
    RangesRecord *record = &timeline->ranges;
    uint16_t parent = ROOT;
    for (uint32_t index = thread ? thread->depth : 0; index && parent == ROOT; index--)
        parent = thread->open[index - 1].range;
    OpenRange open = {find_range(record, parent, kind, annotation->domain, annotation->name)};
    if (open.range == ROOT) {
        record->omitted_count++;
        return open;
    }
    record->items[open.range].figures[RANGE_VISITS]++;
    if (record->visit_count == MAX_VISITS || timeline->moment_count == MAX_MOMENTS) {
        record->omitted_visits++;
        return open;
    }
    open.visit = &record->visits[record->visit_count];
    *open.visit = (Visit){open.range, (uint16_t)timeline->moment_count, MAX_MOMENTS,
                          .thread = thread ? thread->number : 0};
    record->visit_count++;
    return open;
}

static void close_range(const TimelineRecord *timeline, OpenRange open) {
    if (open.visit)
        open.visit->end_moment = (uint16_t)timeline->moment_count;
}

/* Closes the last with that key, and says whether there is one. */
static bool close_among(const TimelineRecord *timeline, OpenRange *open, uint32_t *count, uint64_t key) {
    for (uint32_t index = *count; index--;) {
        if (open[index].key != key)
            continue;
        close_range(timeline, open[index]);
        memmove(&open[index], &open[index + 1], (--*count - index) * sizeof *open);
        return true;
    }
    return false;
}

/* ---- The program's calls ---- */

/* Each domain has a stack of its own, though the tree nests them all. */
static uint64_t domain_key(const Annotation *annotation) {
    return XXH3_64bits(annotation->domain, strlen(annotation->domain));
}

static int64_t depth_in_domain(const Thread *thread, uint64_t key) {
    int64_t depth = (int64_t)thread->excess;
    for (uint32_t index = 0; index < thread->depth; index++)
        depth += thread->open[index].key == key;
    return depth;
}

static int64_t push(TimelineRecord *timeline, const Annotation *annotation) {
    Thread *thread = require_thread();
    uint64_t key = domain_key(annotation);
    int64_t depth = depth_in_domain(thread, key);
    if (thread->depth == MAX_DEPTH) {
        thread->excess++;
        timeline->ranges.omitted_count++;
        return depth;
    }
    OpenRange open = open_range(timeline, thread, RANGE_PUSHED, annotation);
    open.key = key;
    thread->open[thread->depth++] = open;
    return depth;
}

static int64_t pop(TimelineRecord *timeline, const Annotation *annotation) {
    Thread *thread = require_thread();
    uint64_t key = domain_key(annotation);
    if (thread->excess) {
        thread->excess--;
    } else if (!close_among(timeline, thread->open, &thread->depth, key)) {
        timeline->ranges.stray_ends++;
        return -1;
    }
    return depth_in_domain(thread, key);
}

static int64_t start(TimelineRecord *timeline, const Annotation *annotation) {
    start_count++;
    if (state.started_count == MAX_STARTED) {
        state.omitted_starts++;
        timeline->ranges.omitted_count++;
    } else {
        OpenRange open = open_range(timeline, NULL, RANGE_STARTED, annotation);
        open.key = start_count;
        state.started[state.started_count++] = open;
    }
    return (int64_t)start_count;
}

static int64_t end(TimelineRecord *timeline, const Annotation *annotation) {
    if (close_among(timeline, state.started, &state.started_count, annotation->subject))
        return 0;
    if (state.omitted_starts)
        state.omitted_starts--;
    else
        timeline->ranges.stray_ends++;
    return 0;
}

static int64_t mark(TimelineRecord *timeline, const Annotation *annotation) {
    close_range(timeline, open_range(timeline, require_thread(), RANGE_MARK, annotation));
    return 0;
}

static int64_t name_stream(TimelineRecord *timeline, const Annotation *annotation) {
    RangesRecord *record = &timeline->ranges;
    if (record->stream_count == MAX_NAMED_STREAMS || !has_room_for_texts(record))
        return -1;
    char name[NAME_SIZE];
    shorten(name, annotation->name);
    record->streams[record->stream_count].id = annotation->subject;
    record->streams[record->stream_count].name = keep_text(record, name);
    record->stream_count++;
    return 0;
}

int64_t note_annotation(const Annotation *annotation) {
    static int64_t (*const handlers[])(TimelineRecord *timeline, const Annotation *annotation) = {
        [ANNOTATION_PUSH] = push, [ANNOTATION_POP] = pop,   [ANNOTATION_START] = start,
        [ANNOTATION_END] = end,   [ANNOTATION_MARK] = mark, [ANNOTATION_STREAM] = name_stream,
    };
    int64_t result = handlers[annotation->kind](timeline_lock(), annotation);
    timeline_unlock();
    return result;
}

/* ---- Work ---- */

/* Two started ranges of one name count the work once. */
static void add_to_scope(Scope *scope, Bitset seen, const OpenRange *open, uint32_t count) {
    for (; count--; open++) {
        if (open->range != ROOT && !bitset_has(seen, open->range))
            scope->ranges[scope->count++] = open->range;
        bitset_add(seen, open->range);
    }
}

Scope scope_create(const Scope *inherited) {
    const Thread *thread = this_thread();
    uint32_t most = inherited ? inherited->count : (thread ? thread->depth : 0) + state.started_count;
    Scope scope = {inherited ? inherited->thread : thread ? thread->number : 0};
    if (!most)
        return scope;
    scope.ranges = heap_allocate(most * sizeof *scope.ranges);
    if (inherited) {
        scope.count = most;
        memcpy(scope.ranges, inherited->ranges, most * sizeof *scope.ranges);
        return scope;
    }
    Bitset seen = {(uint64_t[MAX_RANGES / 64]){0}, MAX_RANGES / 64};
    if (thread)
        add_to_scope(&scope, seen, thread->open, thread->depth);
    add_to_scope(&scope, seen, state.started, state.started_count);
    return scope;
}

void scope_charge(RangesRecord *record, const Scope *scope, const uint64_t figures[RANGE_FIGURE_COUNT]) {
    for (uint32_t index = 0; index < scope->count; index++)
        for (RangeFigure figure = 0; figure < RANGE_FIGURE_COUNT; figure++)
            record->items[scope->ranges[index]].figures[figure] += figures[figure];
}
