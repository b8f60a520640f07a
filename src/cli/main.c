/* The entry point of the drywarp command: finds the installed tree and chooses the subcommand. */
#include "cli/cli.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool (*perform)(Context *context, char **arguments);
    const char *summary; /* NULL for what only our scripts and commands call */
} commands[] = {
    {"run", run_command, "run a CUDA program, or a .cu file, on the CPU"},
    {"check", check_command, "run a program, and find its memory errors, races and other bugs"},
    {"profile", profile_command, "run a program, and show why its kernels will be slow on a GPU"},
    {"occupancy", occupancy_command, "say how many blocks of a kernel fit on a multiprocessor"},
    {"compare", compare_command, "run a program on a real GPU and on drywarp, and show where they differ"},
    {"cc", cc_command, "compile CUDA C++ with nvcc's flags, without NVIDIA's toolkit"},
    {"build", build_command, "run an unchanged build, so that its programs run on drywarp"},
    {"env", env_command, "print the variables with which a shell's builds and tests use drywarp"},
    {"doctor", doctor_command, "say what is installed, and whether a program can run"},
    {"devices", devices_command, "list the cards that can be modelled, or describe one"},
    {"wrap-nvcc", wrap_nvcc_command},
    {"wrap-ld", wrap_linker_command},
    {"stand-in-for-nvcc", stand_in_command},
    {"stand-in-for-nvidia-smi", query_cards_command},
    {"describe-gpu", describe_gpu_command},
};

static void print_help(FILE *stream) {
    fputs("Usage: drywarp COMMAND [ARGUMENTS]\n\nA CUDA GPU in software.\n\nCommands:\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].summary)
            fprintf(stream, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help  show this help; each command has its own\n"
          "  --version   show the version\n",
          stream);
}

static bool find_installation(Context *context) {
    char *command = realpath("/proc/self/exe", NULL);
    if (!command)
        return system_failure(context, "find the command's own folder through", "/proc/self/exe");
    const char *root = dirname(dirname(command));
    root += strcmp(root, "/") == 0;
    context->installation.root = arena_format(context->arena, "%s", root);
    context->installation.libraries = arena_format(context->arena, "%s/lib/drywarp", root);
    context->installation.headers = arena_format(context->arena, "%s/include/drywarp", root);
    free(command);
    return true;
}

static bool perform(Context *context, char **arguments) {
    if (!*arguments) {
        print_help(stderr);
        return false;
    }
    if (is_one_of(*arguments, "-h|--help|help")) {
        print_help(stdout);
        return true;
    }
    if (strcmp(*arguments, "--version") == 0) {
        puts("drywarp " DRYWARP_VERSION);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(*arguments, commands[i].name) == 0)
            return find_installation(context) && commands[i].perform(context, arguments + 1);
    return error_set(context->error, ERROR_INVALID, "unknown command '%s'; see 'drywarp --help'", *arguments);
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Error error = {0};
    Context context = {&arena, &error};
    bool succeeded = perform(&context, arguments + (count > 0));
    if (error.kind != ERROR_NONE)
        report("%s", error.message);
    arena_release(&arena);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
