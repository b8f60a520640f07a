/* What the commands that run a program under a tool share: the run itself, and the files of results. */
#ifndef DRYWARP_CLI_RESULTS_H
#define DRYWARP_CLI_RESULTS_H

#include "cli/cli.h"

#include <jansson.h>
#include <stdio.h>

/* With so many, a rounded number has no tail of noise. */
enum { REAL_DIGITS = 15 };

/* Makes the programs that are started from now on load the tool, which finds the workspace in `variable`. */
bool choose_tool(Context *context, const char *tool, const char *variable, const char *workspace);

/* A pipe, or a link such as /dev/stdout, which cannot take back what it was given. */
bool is_special_file(const char *path);
/* Opened to append, a file keeps what it holds. NULL on an error. */
FILE *open_result(Context *context, const char *path, bool appends);
bool close_result(Context *context, const char *path, FILE *file);

/* These give NULL for NULL and 0, which leaves out a member that is packed with "o*". */
json_t *text_value(const char *text);
json_t *positive_value(uint32_t number);
/* NULL on an error, or with a `fault` if the file is no JSON. The flags are Jansson's. */
json_t *load_document(Context *context, const char *path, size_t flags, const char **fault);
/* Takes over the document. */
void write_document(json_t *document, FILE *file);

#endif
