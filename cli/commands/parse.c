#include "base/interrupt.h"
#include "base/message.h"
#include "cli/shared.h"
#include "parsers/common/bp/writer.h"

typedef struct {
    ParseOptions options;
    bool has_failed;
} Parsing;

static bool on_run(void *context, const Source *source)
{
    Parsing *parsing = context;
    BpWriter *writer = bp_writer_new(stdout, source);
    SinkTotals totals;
    Error error;

    bool ok = parser_run(source, &parsing->options, bp_writer_output(writer), &totals, &error);
    if (!ok) {
        parsing->has_failed = true;
        error_context(&error, "cannot parse %s", source->shown);
        if (!interrupted())
            say_error(&error);
    }
    bp_writer_finish(writer, ok);
    return !ferror(stdout);
}

static bool run(const Args *args, Error *error)
{
    Parsing parsing = {0};
    Discovery discovery = {.context = &parsing, .on_run = on_run};

    return cli_prepare_parsing(args, &discovery, &parsing.options, error) &&
           cli_discover(args, &discovery) && !parsing.has_failed;
}

const Command parse_command = {
    .name = "parse",
    .summary = "print a run's events as text, with no database",
    .operands = "PATH...",
    .fewest_operands = 1,
    .most_operands = ANY_NUMBER,
    .description = "Prints the tuples that load would store, as NetLogger BP: one event a line, as "
                   "KEY=VALUE pairs. It needs no database. Events are not in order of time.",
    .options = (const Option[]){OPTIONS_OF_PARSING, {0}},
    .examples = "  runsilo parse vine-run-info/most-recent > run.bp\n"
                "  runsilo parse examples/diamond.tar.zst | grep ' task.id=\"5\"'\n",
    .run = run,
};
