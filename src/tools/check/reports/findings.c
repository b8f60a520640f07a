/* Counts findings, and hands each new one to the command. */
#include "tools/check/reports/records.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A power of two, and well above MAX_KEYS. */
enum { SLOT_COUNT = 1 << 15 };

/* Filled in once, under the lock; readers take none. */
typedef struct {
    FindingKey key;
    _Atomic uint32_t number; /* one more than the index of its counter; 0 while the slot is free */
} Slot;

typedef struct {
    Counters *counters;
    const char *counters_path; /* empty if they lie in memory alone */
    _Atomic uint32_t key_counts[FINDING_KIND_COUNT];
    uint32_t key_count;
    Slot slots[SLOT_COUNT];
} Table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static _Atomic(Table *) table; /* made for the first finding */
static const char *folder, *records_path, *kernel_patterns;
static Map chosen_kernels; /* by their demangled names */
static uint32_t chosen_kinds;
static _Atomic bool has_kernel_error;
static _Atomic int undescribed_count;
static _Thread_local uint32_t counted_here;

/* ---- Records ---- */

typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Record;

static PRINTF_LIKE(3) void put(Record *record, Field field, const char *format, ...) {
    if (!record->stream && !(record->stream = open_memstream(&record->text, &record->size)))
        return;
    va_list arguments;
    va_start(arguments, format);
    fputc((int)field, record->stream);
    vfprintf(record->stream, format, arguments);
    fputc(0, record->stream);
    va_end(arguments);
}

/* The file is opened each time, since a program may close descriptors that it does not know. */
static bool send(Record *record) {
    bool is_whole = record->stream && fclose(record->stream) == 0;
    int descriptor = is_whole && records_path ? open(records_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    bool is_sent = descriptor >= 0 && write(descriptor, record->text, record->size) == (ssize_t)record->size;
    if (descriptor >= 0)
        close(descriptor);
    free(record->text);
    return is_sent;
}

static void send_notice(Field field, unsigned value) {
    Record record = {0};
    put(&record, field, "%u", value);
    send(&record);
}

static void put_frame(void *record, const char *object, uint64_t address) {
    put(record, FIELD_ADDRESS, "%llu %s", (unsigned long long)address, object);
}

static void put_witness(Record *record, const Witness *witness) {
    put(record, witness->is_context ? FIELD_CONTEXT : FIELD_WITNESS, "%s", witness->label);
    const CodePlace *code = witness->code;
    if (code) {
        put(record, FIELD_KERNEL, "%s", code->kernel);
        put(record, FIELD_PTX, "%u %s", code->ptx_line, code->ptx_text);
        for (const SourceLine *line = own_source_line(code->source); line; line = line->caller)
            put(record, FIELD_SOURCE, "%u %u %s", line->line, line->column, line->file);
    } else if (witness->host) {
        host_stack_visit(witness->host, put_frame, record);
    }
}

/* ---- Choices ---- */

static const char *copy_of_variable(const char *name) {
    const char *text = getenv(name);
    return text && *text ? arena_format(&arena, "%s", text) : NULL;
}

/* A child counts for itself. */
static void forget_table(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    table = NULL;
}

void findings_start(void) {
    Error error = {0};
    if (!read_chosen_kinds(&chosen_kinds, &error)) {
        report("%s: %s; making all checks", CHECKS_VARIABLE, error.message);
        chosen_kinds = low_bits(FINDING_KIND_COUNT);
    }
    kernel_patterns = copy_of_variable(KERNELS_VARIABLE);
    folder = copy_of_variable(RECORDS_VARIABLE);
    records_path = folder ? arena_format(&arena, "%s/" RECORDS_FILE, folder) : NULL;
    pthread_atfork(NULL, NULL, forget_table);
    send_notice(FIELD_STARTED, 0);
}

bool check_is_chosen(FindingKind kind) {
    return chosen_kinds >> kind & 1;
}

bool kernel_is_chosen(const char *mangled_name, const char *demangled_name) {
    if (!kernel_patterns)
        return true;
    pthread_mutex_lock(&lock);
    size_t length = strlen(demangled_name);
    bool is_chosen = map_get(&chosen_kernels, demangled_name, length);
    if (!is_chosen &&
        (kernel_matches(kernel_patterns, demangled_name) || kernel_matches(kernel_patterns, mangled_name))) {
        is_chosen = true;
        map_put(&arena, &chosen_kernels, demangled_name, length, &chosen_kernels);
        send_notice(FIELD_KERNEL_CHOSEN, 0);
    }
    pthread_mutex_unlock(&lock);
    return is_chosen;
}

/* ---- Counting ---- */

/* Without a file the findings still arrive, each with a count of one. */
static Table *make_table(void) {
    Table *made = heap_allocate(sizeof *made);
    char *path = arena_format(&arena, "%s/counters-XXXXXX", folder ? folder : "");
    int descriptor = folder ? mkostemp(path, O_CLOEXEC) : -1;
    void *mapped = MAP_FAILED;
    if (descriptor >= 0 && ftruncate(descriptor, sizeof(Counters)) == 0)
        mapped = mmap(NULL, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0)
        close(descriptor);
    made->counters = mapped == MAP_FAILED ? heap_allocate(sizeof(Counters)) : mapped;
    made->counters_path = mapped == MAP_FAILED ? "" : path;
    return made;
}

/* The key's number, or else 0 and the slot that it would get. */
static uint32_t look_up(Table *known, FindingKey key, Slot **slot) {
    uint64_t hash = hash_word(hash_word((uintptr_t)key.first) + (uintptr_t)key.second);
    hash = hash_word(hash + (uint64_t)key.variety * FINDING_KIND_COUNT + key.kind);
    for (uint32_t index = hash >> 40;; index++) {
        *slot = &known->slots[index % SLOT_COUNT];
        uint32_t number = atomic_load_explicit(&(*slot)->number, memory_order_acquire);
        if (!number || memcmp(&(*slot)->key, &key, sizeof key) == 0)
            return number;
    }
}

/* 0 if there is no room. */
static uint32_t enter_key(FindingKey key, bool *is_new) {
    int program_errno = errno;
    pthread_mutex_lock(&lock);
    if (!table)
        table = make_table();
    Slot *slot = NULL;
    uint32_t number = look_up(table, key, &slot);
    uint32_t earlier = number ? 0 : table->key_counts[key.kind]++;
    if (earlier == MAX_KEYS_OF_KIND)
        send_notice(FIELD_OVERFLOW, key.kind);
    *is_new = !number && earlier < MAX_KEYS_OF_KIND;
    if (*is_new) {
        undescribed_count++;
        slot->key = key;
        slot->number = number = ++table->key_count;
    }
    pthread_mutex_unlock(&lock);
    errno = program_errno;
    return number;
}

static uint32_t own_stripe(void) {
    static _Atomic uint32_t thread_count;
    static _Thread_local uint32_t thread_number;
    if (!thread_number)
        thread_number = ++thread_count;
    return thread_number % COUNTER_STRIPES;
}

uint32_t findings_counted_here(void) {
    return counted_here;
}

bool finding_count(FindingKey key, uint64_t count) {
    if (!check_is_chosen(key.kind))
        return false;
    counted_here++;
    Table *known = table;
    bool is_new = false;
    uint32_t number = known ? look_up(known, key, &(Slot *){0}) : 0;
    if (!number && !(known && known->key_counts[key.kind] > MAX_KEYS_OF_KIND))
        number = enter_key(key, &is_new);
    if (number)
        atomic_fetch_add_explicit(&table->counters->stripes[own_stripe()][number - 1], count,
                                  memory_order_relaxed);
    return is_new;
}

/* ---- Describing ---- */

bool kernel_error_was_found(void) {
    return has_kernel_error;
}

void findings_await_descriptions(void) {
    for (int pauses = 0; undescribed_count > 0 && pauses < 2000; pauses++)
        usleep(1000);
}

/* A finding outside all kernels is always wanted. */
static bool is_wanted(const Finding *finding) {
    bool is_in_kernel = false, is_chosen = false;
    for (size_t i = 0; i < MAX_WITNESSES && finding->witnesses[i].label; i++) {
        const CodePlace *code = finding->witnesses[i].code;
        is_in_kernel |= code != NULL;
        is_chosen |= code && kernel_is_chosen("", code->kernel);
    }
    if (is_in_kernel && is_chosen && !finding->is_warning)
        has_kernel_error = true;
    return is_chosen || !is_in_kernel;
}

void finding_describe(FindingKey key, const Finding *finding) {
    bool is_shown = is_wanted(finding);
    undescribed_count--;
    if (!is_shown)
        return;
    int program_errno = errno;
    Record record = {0};
    put(&record, FIELD_FINDING, "%u %u %u %u", finding->kind, key.variety, finding->is_warning,
        look_up(table, key, &(Slot *){0}) - 1);
    put(&record, FIELD_COUNTERS, "%s", table->counters_path);
    char *current = getcwd(NULL, 0);
    put(&record, FIELD_FOLDER, "%s", current ? current : ".");
    free(current);
    put(&record, FIELD_MESSAGE, "%s", finding->message);
    put(&record, FIELD_HINT, "%s", finding->hint ? finding->hint : "");
    for (size_t i = 0; i < MAX_WITNESSES && finding->witnesses[i].label; i++)
        put_witness(&record, &finding->witnesses[i]);
    put(&record, FIELD_END, "%s", "");
    /* A process may outlive the command. */
    if (!send(&record))
        report("%s: %s: %s", finding->is_warning ? "warning" : "error", kind_infos[finding->kind].name,
               finding->message);
    errno = program_errno;
}
