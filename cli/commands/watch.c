#include <unistd.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/loading.h"
#include "db/warehouse.h"

#define CLEAR_SCREEN "\033[H\033[2J"
#define LOOK_PERIOD (30 * SECOND)
#define BAR_WIDTH 30

/* The columns of cli/commands/watch.sql. */
enum {
    RUN_NAME,
    RUN_STATE,
    LAST_EVENT_S,
    FRACTION_DONE,
    LINES,
    ANOMALIES,
};

typedef struct {
    const char *like;
    ARRAY(PGresult *) views; /* the latest of each run */
    Buffer shown;
    int64_t next_look_ns;
    bool has_failed;
} Watching;

/* Its anomalies are new if the view before had fewer. */
static PGresult *read_view(Db *db, const Watching *watching, int32_t run_id, const PGresult *before,
                           Error *error)
{
    PGresult *view =
        db_begin(db, DB_READ, error) && db_guard_planner(db, error)
            ? db_query(
                  db, asset_text("cli/commands/watch.sql"),
                  PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)},
                         {"like", SQL_TEXT, watching->like},
                         {"is_among_others", SQL_BOOLEAN, watching->views.count > 1 ? "t" : "f"},
                         {"seen", SQL_BIGINT,
                          PQntuples(before) ? db_text(before, 0, ANOMALIES) : NULL}),
                  error)
            : NULL;

    db_end(db, view != NULL, error);
    return view;
}

static void add_line(Buffer *out, Span text, size_t columns)
{
    Buffer line = {0};

    text_add_printable(&line, text);
    buffer_add_span(out, text_fit(buffer_span(&line), columns));
    buffer_add_char(out, '\n');
    buffer_free(&line);
}

static void add_age(Buffer *line, const PGresult *view)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    double last_s;
    size_t unit = 0;

    if (!span_to_double(span_of(PQgetvalue(view, 0, LAST_EVENT_S)), &last_s))
        return;

    double age_s = fmax(0, (double)clock_now() / 1e9 - last_s);
    while (unit + 1 < LENGTH(units) && age_s < 2 * units[unit].seconds)
        unit++;
    buffer_printf(line, ", last event %.0f %s ago", age_s / units[unit].seconds, units[unit].name);
}

static void add_view(Buffer *out, const PGresult *view, size_t columns)
{
    Buffer line = {0};
    double fraction;

    buffer_printf(&line, "%s: %s", db_text(view, 0, RUN_NAME), db_text(view, 0, RUN_STATE));
    add_age(&line, view);
    add_line(out, buffer_span(&line), columns);
    if (span_to_double(span_of(PQgetvalue(view, 0, FRACTION_DONE)), &fraction)) {
        buffer_add(out, "  [");
        for (int i = 0; i < BAR_WIDTH; i++)
            buffer_add_char(out, i + 1 <= fraction * BAR_WIDTH ? '#' : '.');
        buffer_printf(out, "] %.0f%%\n", floor(100 * fraction));
    }
    for (Span rest = span_of(PQgetvalue(view, 0, LINES)), text; span_next_line(&rest, &text);)
        add_line(out, text, columns);
    buffer_add_char(out, '\n');
    buffer_free(&line);
}

/* A terminal is redrawn, so that the age runs. Anything else gets a block for each change. */
static void draw(Watching *watching, bool has_changed)
{
    size_t columns = SIZE_MAX, rows;
    bool is_terminal = terminal_size(STDOUT_FILENO, &columns, &rows);
    Buffer out = {0};

    array_each(view, &watching->views) {
        if (PQntuples(*view) > 0)
            add_view(&out, *view, columns);
    }
    if (is_terminal ? !span_same(buffer_span(&out), buffer_span(&watching->shown)) : has_changed)
        printf("%s%s", is_terminal ? CLEAR_SCREEN : "", buffer_text(&out));
    fflush(stdout);
    buffer_free(&watching->shown);
    watching->shown = out;
}

static void show(Db *db, Watching *watching, const int32_t *run_ids, size_t count, bool has_changed)
{
    Error error;

    while (watching->views.count < count)
        array_push(&watching->views, NULL);
    /* A run that has gone quiet changes nothing, and yet loses its ETA. */
    if (has_changed || clock_monotonic() > watching->next_look_ns) {
        watching->next_look_ns = clock_monotonic() + LOOK_PERIOD;
        has_changed = true;
    }
    for (size_t i = 0; i < count && has_changed && watching->views.items != NULL; i++) {
        PGresult *view = read_view(db, watching, run_ids[i], watching->views.items[i], &error);

        if (view == NULL && !watching->has_failed && !interrupted())
            say_error(&error);
        watching->has_failed |= view == NULL;
        PQclear(watching->views.items[i]);
        watching->views.items[i] = view;
    }
    draw(watching, has_changed);
}

static void on_tick(void *context, const int32_t *run_ids, size_t count, bool has_changed)
{
    const Loading *loading = context;

    show(loading->db, loading->context, run_ids, count, has_changed);
}

/* Someone else is following these. */
static bool watch_stored(const Args *args, Watching *watching, Error *error)
{
    Db *db = cli_open_warehouse(args, error);
    RunList runs = {0};
    ARRAY(int32_t) ids = {0};
    Buffer list = {0};
    char *seen = NULL;
    bool ok = db != NULL && runs_select(db, &args->operands, &runs, error), is_live = true;

    array_each(run, &runs) {
        array_push(&ids, run->run_id);
        buffer_printf(&list, "%d ", run->run_id);
    }
    while (ok && is_live && !watching->has_failed) {
        warehouse_sweep(db);

        PGresult *stamp = db_query(db, asset_text("cli/commands/watch_stamp.sql"),
                                   PARAMS({"ids", SQL_TEXT, buffer_text(&list)}), error);

        if ((ok = stamp != NULL)) {
            show(db, watching, ids.items, ids.count,
                 !seen || strcmp(seen, PQgetvalue(stamp, 0, 0)) != 0);
            free(seen);
            seen = xstrdup(PQgetvalue(stamp, 0, 0));
            is_live = db_int(stamp, 0, 1);
            clock_sleep(is_live ? 300 * MILLISECOND : 0);
        }
        PQclear(stamp);
    }
    free(seen);
    free(ids.items);
    buffer_free(&list);
    runs_free(&runs);
    db_close(db);
    return ok;
}

/* A path that is not there yet is told from a run's name by how it starts. */
static bool is_path(const char *word)
{
    return access(word, F_OK) == 0 || path_is_database(word) || word[0] == '/' ||
           span_starts_with(span_of(word), "./") || span_starts_with(span_of(word), "../");
}

static bool run(const Args *args, Error *error)
{
    Watching watching = {args_value(args, "like")};
    bool ok = is_path(args->operands.items[0])
                  ? loading_run(&(Loading){args, NULL, true, on_tick, &watching}, error)
                  : watch_stored(args, &watching, error);

    array_each(view, &watching.views)
        PQclear(*view);
    free(watching.views.items);
    buffer_free(&watching.shown);
    return ok && !watching.has_failed;
}

const Command watch_command = {
    .name = "watch",
    .summary = "follow a run, and show its progress in the terminal",
    .operands = "PATH|RUN",
    .fewest_operands = 1,
    .most_operands = 1,
    .description =
        "Follows the logs at PATH as `load --follow` does, and shows each run's progress, "
        "queues, failures and anomalies until it ends. Write a path that does not exist "
        "yet as ./PATH.\n\n"
        "With a RUN, it shows one that another command is following. " HELP_ON_RUN,
    .options = (const Option[]){{"like", 0, "NAME", "estimate the time left from this earlier run"},
                                OPTIONS_OF_LOADING,
                                OPTIONS_OF_PARSING,
                                OPTION_DB,
                                {0}},
    .examples = "  runsilo watch vine-run-info/most-recent\n"
                "  runsilo watch submit/run0002 --like run0001\n"
                "  runsilo watch postgresql://localhost/provenance\n",
    .run = run,
};
