/* The drywarp command: its subcommands, and what they share.
 *
 * The command is one short-lived thread. All its memory lies in one arena, which lasts until it exits or
 * becomes the user's program. */
#ifndef DRYWARP_CLI_H
#define DRYWARP_CLI_H

#include "base/base.h"

#include <sys/types.h>

/* The folders of the tree that holds the running command, wherever that has been moved. */
typedef struct {
    const char *root, *libraries, *headers;
} Installation;

typedef struct {
    Arena *arena;
    Error *error;
    Installation installation;
} Context;

/* A subcommand gets the words after its name, ending in NULL. When it returns false, main reports the error
 * and exits with status 1. */
bool run_command(Context *context, char **arguments);
bool check_command(Context *context, char **arguments);
bool profile_command(Context *context, char **arguments);
bool occupancy_command(Context *context, char **arguments);
bool compare_command(Context *context, char **arguments);
bool cc_command(Context *context, char **arguments);
bool devices_command(Context *context, char **arguments);
bool build_command(Context *context, char **arguments);
bool env_command(Context *context, char **arguments);
bool doctor_command(Context *context, char **arguments);
/* What the scripts in libexec call. */
bool wrap_nvcc_command(Context *context, char **arguments);
bool wrap_linker_command(Context *context, char **arguments);
bool stand_in_command(Context *context, char **arguments);
bool query_cards_command(Context *context, char **arguments);
/* What drywarp compare calls. */
bool describe_gpu_command(Context *context, char **arguments);

/* ---- Options: options.c ---- */

typedef struct {
    const char *command;
    const char *text;           /* the help, up to its list of options */
    const SettingInfo *options; /* beyond those that all commands have */
    size_t option_count;
    bool runs_nothing; /* so it has only its own */
} Usage;

/* Sets the variables of the leading options, and gives the words after them. NULL after an error, and after
 * showing the help. */
char **take_options(Context *context, const Usage *usage, char **arguments);
/* From the command line or the environment; NULL if it is unset or empty. */
const char *option_value(const SettingInfo *option);

/* ---- Words and files: text.c ---- */

typedef LIST(const char *) Words;

typedef struct {
    char *data; /* followed by a NUL */
    size_t size;
} Bytes;

/* The words before the NULL. The list is a view, and must not be added to. */
Words words_from(char **arguments);
void words_add(Arena *arena, Words *words, const char *word);
void words_add_all(Arena *arena, Words *words, Words more);
#define WORDS_ADD(arena, words, ...)                                                                         \
    words_add_all(arena, words,                                                                              \
                  (Words){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

/* Cuts text at the separators, except within quotes or after a backslash, and removes that quoting. */
Words split_quoted(Arena *arena, const char *text, const char *separators);
Bytes join_words(Arena *arena, Words words, const char *separator);
/* A copy of the text with the replacement in the place of its part from start to end. */
const char *splice_text(Arena *arena, const char *text, const char *start, const char *end,
                        const char *replacement);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether the word is one of those that `choices` separates with bars. */
bool is_one_of(const char *word, const char *choices);
/* The name of a file without its folder and its last extension. */
const char *path_stem(Arena *arena, const char *path);
/* The rest of a path that leads through the current folder; any other as it is. */
const char *path_from_here(const char *path);
/* Valid UTF-8 that does nothing to a terminal: all other bytes are written as \xNN. */
const char *printable_text(Arena *arena, const char *text);

bool read_whole_file(Context *context, const char *path, Bytes *bytes);
bool write_whole_file(Context *context, const char *path, Bytes bytes);
Bytes without_byte_order_mark(Bytes text);
bool write_all(int descriptor, Bytes bytes);
/* Sets the error from errno: "cannot VERB 'NAME': reason". Returns false. */
bool system_failure(Context *context, const char *verb, const char *name);

/* ---- Other programs: process.c ---- */

/* A temporary folder. While it exists, a signal that would end the command is passed to the child that it
 * waits for, and takes effect when the folder is removed. */
const char *workspace_create(Context *context);
void workspace_remove(const char *workspace);

typedef struct {
    pid_t id;
    const char *name;
} Process;

/* `log` is a file for the process's stderr, or NULL for ours. */
bool process_start(Context *context, Words command, const char *log, Process *process);
/* False unless the process succeeded. It has then explained itself, so the error stays empty unless a
 * signal killed it. */
bool process_wait(Context *context, Process process);
void process_stop(Process process);

/* ---- Programs to be run: program.c ---- */

bool is_executable_file(const char *path);
bool is_cuda_source(const char *name);
/* Looks a name without a slash up in PATH, and then in the current folder. NULL if there is no such file. */
const char *find_executable(Arena *arena, const char *name);

/* Where <drywarp/qualifiers.h> puts __managed__ variables. */
#define MANAGED_SECTION "drywarp_managed"

/* Ours that stand for NVIDIA's, beside those of the runtime and the driver, as -l names them. */
#define LIBRARIES_ON_TOP "cublas|cublasLt|cufft|curand|nccl|nvidia-ml|nvToolsExt"

/* What an ELF file says about itself. For any other file it is all empty. */
typedef struct {
    Words libraries;         /* that it needs */
    Words imports;           /* of the CUDA runtime's registration functions */
    Words calls;             /* all that it imports */
    Words managed_variables; /* that an object from clang defines */
    bool imports_managed;    /* whether it may use those of other objects */
    bool has_fat_binary;
    unsigned machine; /* such as EM_X86_64 */
} ElfFacts;
ElfFacts read_elf_facts(Arena *arena, const char *path);
/* Empty if the file has no such section. */
Bytes read_elf_section(Arena *arena, const char *path, const char *name);

/* ---- The loader's variables: loader.c ---- */

/* What prepare_loader adds to the end of NVCC_APPEND_FLAGS. */
#define LINE_INFO_FLAG " -lineinfo"

bool has_static_runtime(const ElfFacts *program);
/* A place for links, which is the same for the same key, in a temporary folder that is private to this user.
 * They stay, since a program's children may outlive it. NULL on an error. */
const char *private_path(Context *context, const char *key);
bool ensure_link(Context *context, const char *target, const char *link);
/* A name for the folder that lists of paths and of flags can hold: its own, or a link to it. NULL on an
 * error. */
const char *plain_name(Context *context, const char *folder);
/* Puts the item first in a variable's list with colons. */
void prepend(Arena *arena, const char *variable, const char *item);

/* Makes this process's next program, and its children, find our libraries first. Refuses a program that
 * cannot use them. */
bool prepare_loader(Context *context, const char *name, const ElfFacts *program);

/* ---- The user's program: guest.c ---- */

typedef struct {
    char **arguments;
    const char *path;
    bool is_in_memory;  /* it was compiled from a source, and calls its own file GUEST_IN_MEMORY */
    char **environment; /* NULL for ours */
    const int *streams; /* descriptors for stdin, stdout and stderr; NULL for ours */
} Guest;

#define GUEST_IN_MEMORY "drywarp-program"

/* An error if the arguments are none. */
bool names_guest(Context *context, const Usage *usage, char **arguments);
/* Finds or compiles what the arguments name, and prepares the loader. The arguments are those that
 * take_options has left. */
bool guest_prepare(Context *context, const Usage *usage, char **arguments, bool with_lines, Guest *guest);
/* Becomes the program. Returns only false. */
bool guest_execute(Context *context, const Guest *guest);

/* Runs the program as a child, passes signals on to it, and gives its status as waitpid does. Meanwhile it
 * calls `poll`, unless that is NULL, several times a second. A tool's library leaves its results in a
 * workspace, which must exist during the call. */
bool guest_supervise(Context *context, const Guest *guest, void (*poll)(void *data, pid_t child), void *data,
                     int *status);
/* Ends the command as the program ended, unless that succeeded. */
void exit_if_failed(int status);

/* ---- Sources to be run: source_cache.c ---- */

/* The executable that a CUDA source file compiles to, from the cache if that is up to date. */
bool load_compiled_source(Context *context, const char *source, bool with_lines, Bytes *executable);

#endif
