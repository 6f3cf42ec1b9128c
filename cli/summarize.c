#include "cli/summarize.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/message.h"
#include "db/warehouse.h"
#include "report/summaries.h"

#define LARGE_RUN_EVENTS 1500000
#define BACKGROUND_PROCESSES 2

bool summarize_runs(const Args *args, Writer *writer, Error *error)
{
    Words selectors = {args->operands.items + 1, args->operands.count - 1, 0};
    Db *db = cli_open_warehouse(args, error);
    RunList runs = {0};
    bool ok =
        db != NULL && loader_admit(db, error) && cli_select_own_runs(db, &selectors, &runs, error);

    array_each(run, &runs) {
        if (ok && (ok = summaries_make(db, run, error)))
            cli_write_action(writer, run->run_id, run->label, "summarized");
    }
    db_close(db);
    runs_free(&runs);
    return ok;
}

bool summarize_threshold(int64_t *events, Error *error)
{
    const char *text = getenv("RUNSILO_SUMMARIZE_FROM");
    bool is_set = text != NULL && *text != '\0';

    *events = is_set ? INT64_MAX : LARGE_RUN_EVENTS;
    return !is_set || strcmp(text, "never") == 0 || span_to_int(span_of(text), events) ||
           fail_usage(error, "RUNSILO_SUMMARIZE_FROM is a number of events or never, not \"%s\"",
                      text);
}

/* It is given the server's address, so that it never starts one that has since been stopped. */
static _Noreturn void become_summarizer(const char *url, const Words *argv)
{
    int nothing = open("/dev/null", O_RDWR);

    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    closefrom(STDERR_FILENO + 1);
    setenv("RUNSILO_DB", url, true);
    execv("/proc/self/exe", (char *const *)argv->items);
    _exit(EXIT_FAILED);
}

void summarize_later(const Args *args, const Strings *selectors)
{
    static const char *const command[] = {"runsilo", "db", "summarize"};
    Error ignored;
    char *url =
        selectors->count ? warehouse_url(warehouse_target(args_value(args, "db")), &ignored) : NULL;
    Words argv = {0};

    if (url == NULL)
        return;
    for (size_t i = 0; i < LENGTH(command); i++)
        array_push(&argv, command[i]);
    array_each(selector, selectors)
        array_push(&argv, *selector);
    array_push(&argv, NULL);
    say("the charts of %zu large run%s are being worked out in the background", selectors->count,
        plural(selectors->count));
    for (int i = 0; i < BACKGROUND_PROCESSES; i++) {
        if (fork() == 0)
            become_summarizer(url, &argv);
    }
    free(argv.items);
    free(url);
}
