/* cli/command.h: what a subcommand declares. Its help and its parsing both come from that. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "report/query.h"

typedef enum {
    EXIT_OK = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_REGRESSION = 3,
} ExitCode;

typedef struct {
    const char *name;
    char letter;          /* 0 if it has no short form */
    const char *argument; /* such as "NAME"; null for a flag */
    const char *help;
} Option;

#define OPTION_DB                                                                            \
    {                                                                                        \
        "db", 0, "URI", "use this PostgreSQL database, not the embedded one (or RUNSILO_DB)" \
    }
#define OPTION_QUERIES                                                                    \
    {                                                                                     \
        "queries", 0, "DIR", "also take reports from the files here (or RUNSILO_QUERIES)" \
    }
#define OPTIONS_OF_OUTPUT                                                         \
    {"format", 0, "FORMAT", "table (default), csv or json"},                      \
    {                                                                             \
        "raw", 0, NULL, "in CSV, do not escape text that a spreadsheet would run" \
    }
#define OPTIONS_OF_PARSING                                                               \
    {"parser", 0, "NAME", "look only for this format"},                                  \
        {"formats", 0, "DIR",                                                            \
         "also read the formats that are described here (or RUNSILO_FORMATS)"},          \
        {"tz", 0, "ZONE", "zone of times that have none, such as Asia/Tokyo or +05:30"}, \
    {                                                                                    \
        "strict", 0, NULL, "fail a run that has a line which cannot be read"             \
    }

typedef struct Command Command;

typedef struct {
    const Option *option;
    const char *value;
} Setting;

typedef struct {
    const Command *command;
    Words operands;
    ARRAY(Setting) settings;
    bool wants_help;
} Args;

struct Command {
    const char *name;
    const char *summary;
    const char *operands; /* for the usage line */
    size_t fewest_operands, most_operands;
    bool passes_options_on; /* an option that it does not know is an operand */
    bool replaces_tool;     /* `make install-compat` makes a link of its name */
    const char *description;
    const Option *options; /* ended by a null name */
    const char *examples;

    /* On failure it fills the error, or leaves it empty if it has told the user already. */
    bool (*run)(const Args *args, Error *error);

    /* If set, answers --help when there are operands. */
    bool (*help_on)(const Args *args, Error *error);
};

#define ANY_NUMBER SIZE_MAX

extern const Command load_command, parse_command, runs_command, tag_command, rm_command,
    report_command, sql_command, psql_command, db_command, export_command, nl_parser_command,
    watch_command, nl_loader_command, nl_dbquery_command, serve_command, vine_parse_command,
    vine_report_command, explain_command, compare_command;

/* `words` are those after the command's name, ended by null. Options may follow operands. */
bool args_parse(Args *args, const Command *command, char *const *words, Error *error);
void args_free(Args *args);

bool args_flag(const Args *args, const char *name);

/* The last value given for an option, or null. */
const char *args_value(const Args *args, const char *name);

/* All its values. The caller frees .items. */
Words args_values(const Args *args, const char *name);

/* Such as "-o, --output PATH". */
void option_add_term(Buffer *term, const Option *option);

/* What may follow `db`, a line each. */
void db_print_actions(void);

void command_print_help(const Command *command);

/* Prints text in lines of up to 80 columns, the first starting at column `at`, the rest indented.
 */
void print_wrapped(const char *text, size_t at, size_t indent);

/* Prints one entry of a list, such as an option and what it does. */
void print_term(const char *term, const char *meaning);

#endif
