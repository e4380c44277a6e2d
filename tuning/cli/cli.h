/* Command lines: flags with one dash or two, --help, exit codes and text that is safe for a terminal. */
#ifndef TB_CLI_H
#define TB_CLI_H

#include "base/status.h"
#include "tuning/cli/fields.h"

#include <stdarg.h>
#include <stdio.h>

enum { TB_EXIT_OK = 0, TB_EXIT_FAILURE = 1, TB_EXIT_USAGE = 2 };
enum { TB_MAX_FLAGS = 72, TB_COMMAND_BYTES = 64 };

typedef enum {
    TB_FLAG_SWITCH,
    TB_FLAG_TEXT,
    TB_FLAG_INPUT,
    TB_FLAG_OUTPUT,
    TB_FLAG_LAYOUT,
    TB_FLAG_INTEGER,
    TB_FLAG_REAL,
    TB_FLAG_FIELD,
    TB_FLAG_LIST
} tb_flag_kind;

typedef struct {
    tb_flag_kind kind;
    const char *name, *placeholder, *help;
    void *target;
    const tb_field *field;
    const tb_list_field *list;
    bool given;
} tb_flag;

/* Set the first members, add flags, then parse. A target keeps its value unless its flag is given. */
typedef struct {
    const char *name;     /* "tuneblas report" */
    const char *operands; /* "RESULTS...", or NULL if it takes none */
    const char *summary;
    const char *example;
    bool needs_operation;           /* as its first word; see tb_cli_set_operation() */
    bool may_omit_operation;        /* for --help, if it can do without */
    bool names_routine;             /* that word is a routine, not a whole operation */
    bool needs_whole_names;         /* its flags may not be abbreviated */
    bool may_replace_operands;      /* with its output */
    const char *const *own_columns; /* of a shape list, that the command reads itself; ends with NULL */

    tb_flag flags[TB_MAX_FLAGS];
    size_t flag_count;
    tb_problem *problem;
    bool is_row_major; /* the flags were; the problem is column-major all the same */
    char full_name[TB_COMMAND_BYTES];
} tb_cli;

void tb_cli_switch(tb_cli *cli, const char *name, bool *target, const char *help);
void tb_cli_text(tb_cli *cli, const char *name, const char *placeholder, const char **target,
                 const char *help);
void tb_cli_integer(tb_cli *cli, const char *name, const char *placeholder, uint64_t *target,
                    const char *help);
void tb_cli_real(tb_cli *cli, const char *name, const char *placeholder, double *target, const char *help);

/* Files. An output that is also an input or an operand is a usage error. A command with an output outlives a
 * closed pipe, so that it can still write the file. */
void tb_cli_input(tb_cli *cli, const char *name, const char *placeholder, const char **path,
                  const char *help);
void tb_cli_output(tb_cli *cli, const char *name, const char *placeholder, const char **path,
                   const char *help);

/* Exits with a usage error if the flag's `path` is the input, or a result file in that folder. */
void tb_cli_protect_input(const tb_cli *cli, const char *flag, const char *path, const char *input);

/* From now on, messages name the command with this operation: "tuneblas explain gemm". */
void tb_cli_set_operation(tb_cli *cli, const char *operation);

/* A flag for each field of an initialised problem, and --layout. Call tb_problem_complete() after parsing. */
void tb_cli_problem(tb_cli *cli, tb_problem *problem);

/* Moves the operands to the end of argv and returns the first one's index. Exits after --help or a usage
 * error. argv[0] is not read. */
int tb_cli_parse(tb_cli *cli, int argc, char **argv);

bool tb_cli_given(const tb_cli *cli, const char *name);

/* Prints the message and a pointer to --help, and exits with TB_EXIT_USAGE. */
_Noreturn void tb_cli_usage_error(const tb_cli *cli, const char *format, ...) TB_PRINTF(2);

/* Prints "COMMAND: " and clblas_last_error(), and returns TB_EXIT_FAILURE. */
int tb_cli_failure(const tb_cli *cli);

/* fprintf() with every control character but the newline replaced, for text from files and drivers. */
void tb_print(FILE *stream, const char *format, ...) TB_PRINTF(2);
void tb_vprint(FILE *stream, const char *format, va_list arguments);

#endif
