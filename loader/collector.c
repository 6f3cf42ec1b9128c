#include "loader/collector.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "db/wait.h"
#include "db/warehouse.h"
#include "loader/derive.h"
#include "loader/event_json.h"
#include "loader/loader.h"
#include "loader/screen.h"
#include "parsers/common/tracer/ranks.h"

/* What launchers call a process's rank, and the number of ranks. */
static const char *const launcher_variables[][2] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

typedef struct {
    Db *db;
    const Source *source;
    const CollectOptions *options;
    Span launched_rank;
    int64_t launched_ranks;

    int32_t run_id, number;
    int64_t stored_calls, stored_problems, seen_problems;
    Buffer ids; /* the run's id for each of ours, with commas between */
    bool has_committed, has_kind[KIND_COUNT];

    /* What waits for the next batch, as the items of JSON arrays. */
    Buffer idents, events, problems;
    bool has_workers;
    bool reshapes; /* the run's entities and its own row must be derived again */
} Collector;

static Buffer *next_item(Buffer *items)
{
    if (items->length > 0)
        buffer_add_char(items, ',');
    return items;
}

/* ---- The sink's output ---- */

static bool add_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    Buffer *json = next_item(&((Collector *)context)->idents);

    (void)id;
    buffer_printf(json, "[\"%.*s\",", SPAN_ARGS(domain));
    text_add_json(json, value);
    buffer_add_char(json, ']');
    return interrupt_check(error);
}

static bool add_event(void *context, const Event *event, Error *error)
{
    Collector *collector = context;

    event_add_row(next_item(&collector->events), event);
    collector->has_workers |= event->kind == KIND_WORKER_DEF;
    collector->reshapes |= collector->has_workers || !collector->has_kind[event->kind];
    collector->has_kind[event->kind] = true;
    return interrupt_check(error);
}

static bool add_problem(void *context, const Problem *problem, Error *error)
{
    Collector *collector = context;

    if (++collector->seen_problems <= collector->stored_problems)
        return true;

    JsonWriter *json = json_writer_new(next_item(&collector->problems));
    json_open_array(json, NULL);
    json_put_span(json, NULL, problem->file);
    json_put_int(json, NULL, problem->line);
    json_put_span(json, NULL, problem->reason);
    json_put_span(json, NULL, problem->text);
    json_close_array(json);
    json_writer_free(json);
    return interrupt_check(error);
}

/* ---- Talking to the warehouse ---- */

static PGresult *ask(Collector *collector, const char *sql, const char *json, const char *bins,
                     const char *counts, Error *error)
{
    char *ids = xasprintf("{%s}", buffer_text(&collector->ids));
    PGresult *result = db_query(
        collector->db, sql,
        PARAMS({"run_id", SQL_INTEGER, INT_TEXT(collector->run_id)},
               {"number", SQL_INTEGER, INT_TEXT(collector->number)}, {"ids", SQL_TEXT, ids},
               {"name", SQL_TEXT, collector->options->name}, {"json", SQL_JSONB, json},
               {"bins", SQL_TEXT, bins}, {"counts", SQL_TEXT, counts}),
        error);

    free(ids);
    return result;
}

static bool call(Collector *collector, const char *sql, const char *json, Error *error)
{
    PGresult *result = ask(collector, sql, json, NULL, NULL, error);
    bool ok = result != NULL;

    PQclear(result);
    return ok;
}

static bool share_idents(Collector *collector, Error *error)
{
    if (collector->idents.length == 0)
        return true;

    char *json = xasprintf("[%s]", buffer_text(&collector->idents));
    PGresult *ids =
        ask(collector, "SELECT array_to_string(share_idents(:run_id, :number, :json), ',')", json,
            NULL, NULL, error);
    bool ok = ids != NULL;

    if (ok)
        buffer_add(next_item(&collector->ids), db_text(ids, 0, 0));
    collector->idents.length = 0;
    PQclear(ids);
    free(json);
    return ok;
}

static bool reshape(Collector *collector, Error *error)
{
    RunSpan span;

    return call(collector, "SELECT mark_collected_end(:run_id)", NULL, error) &&
           call(collector, "SELECT erase_run(:run_id, 'entities')", NULL, error) &&
           derive_entities(collector->db, collector->run_id, &span, error) &&
           derive_run_row(collector->db, &span, error) &&
           call(collector, "SELECT mark_collected_live(:run_id)", NULL, error);
}

static void describe_stream(const Collector *collector, uint64_t first_record, Span rank,
                            Buffer *out)
{
    const Source *source = collector->source;
    const char *name = source->files.items[0].name;
    char *stream = xasprintf("%016" PRIx64 " %.*s %s", first_record, SPAN_ARGS(rank), name);
    JsonWriter *json = json_writer_new(out);
    char host[256] = "";

    gethostname(host, sizeof(host) - 1);
    json_open_object(json, NULL);
    json_put_text(json, "stream", stream);
    json_put_text(json, "name", name);
    json_put_text(json, "host", host);
    if (!span_is_empty(rank))
        json_put_span(json, "rank", rank);
    if (collector->launched_ranks > 0 && span_same(rank, collector->launched_rank))
        json_put_int(json, "ranks", collector->launched_ranks);
    json_put_text(json, "system", source->system);
    json_put_text(json, "source", "collectors");
    json_put_text(json, "parser_version", parser_version);
    json_close_object(json);
    json_writer_free(json);
    free(stream);
}

static bool join(void *context, uint64_t first_record, Span rank, int64_t *calls, Error *error)
{
    Collector *collector = context;
    Db *db = collector->db;
    Buffer facts = {0};
    bool is_retagged;

    describe_stream(collector, first_record, rank, &facts);

    PGresult *joined = db_begin(db, DB_WRITE, error)
                           ? ask(collector, "SELECT * FROM join_run(:name, :json)",
                                 buffer_text(&facts), NULL, NULL, error)
                           : NULL;
    bool ok = joined != NULL;
    if (ok) {
        collector->run_id = (int32_t)db_int(joined, 0, 0);
        collector->number = (int32_t)db_int(joined, 0, 1);
        *calls = collector->stored_calls = db_int(joined, 0, 2);
        collector->stored_problems = db_int(joined, 0, 3);
    }
    /* Lines may have been skipped before the first record, and those are stored too. */
    if (collector->stored_problems > 0)
        collector->problems.length = 0;
    PQclear(joined);
    buffer_free(&facts);
    return db_end(
        db,
        ok && reshape(collector, error) &&
            tags_apply(db, collector->run_id, collector->options->tags, &is_retagged, error),
        error);
}

static bool fit(void *context, Sink *sink, Models *models, Error *error)
{
    Collector *collector = context;
    Buffer named = {0}, bins = {0}, counts = {0};

    array_each(model, models) {
        if (model->is_due)
            buffer_printf(next_item(&named), "{\"number\":%td,\"function\":%d,\"program\":%d}",
                          model - models->items + 1, sink_stored_ident(sink, model->function),
                          sink_stored_ident(sink, model->program));
    }
    screen_write_bins(models, &bins, &counts);

    char *json = xasprintf("[%s]", buffer_text(&named));
    bool ok =
        share_idents(collector, error) &&
        screen_take_fits(models, ask(collector,
                                     "SELECT * FROM share_models(:run_id, :number, "
                                     ":ids::integer[], :json, :bins::bigint[], :counts::bigint[])",
                                     json, sql_array_text(&bins), sql_array_text(&counts), error));
    free(json);
    buffer_free(&named);
    buffer_free(&bins);
    buffer_free(&counts);
    return ok;
}

static char *take_batch(Collector *collector, Standing standing)
{
    static const char *const states[] = {"collecting", "ended", "cut"};
    char *batch = xasprintf(
        "{\"events\":[%s],\"problems\":[%s],\"is_first\":%s,\"has_workers\":%s,\"first_ns\":"
        "%" PRId64 ",\"last_ns\":%" PRId64 ",\"calls\":%" PRId64 ",\"state\":\"%s\"}",
        buffer_text(&collector->events), buffer_text(&collector->problems),
        collector->has_committed ? "false" : "true", collector->has_workers ? "true" : "false",
        standing.first_ns, standing.last_ns, standing.calls, states[standing.state]);

    collector->events.length = collector->problems.length = 0;
    collector->has_committed = true;
    collector->has_workers = collector->reshapes = false;
    return batch;
}

static bool commit(void *context, Standing standing, Error *error)
{
    Collector *collector = context;
    Db *db = collector->db;
    bool reshapes = collector->reshapes || standing.state != STREAM_GOES_ON;

    if (standing.calls < collector->stored_calls)
        return fail(error,
                    "it ends after %" PRId64 " calls, and %" PRId64 " of it are stored already",
                    standing.calls, collector->stored_calls);

    /* Most batches are one statement, so that no collector holds the run's lock between two. */
    char *batch = take_batch(collector, standing);
    bool ok =
        (!reshapes || db_begin(db, DB_WRITE, error)) && share_idents(collector, error) &&
        call(collector, "SELECT add_batch(:run_id, :number, :ids::integer[], :json)", batch, error);

    free(batch);
    return reshapes ? db_end(db, ok && reshape(collector, error), error) : ok;
}

static void ask_launcher(Collector *collector)
{
    for (size_t i = 0; i < LENGTH(launcher_variables); i++) {
        Span rank = span_of(getenv(launcher_variables[i][0]));
        int64_t number;

        if (span_is_empty(collector->launched_rank) && span_to_int(rank, &number) &&
            span_to_int(span_of(getenv(launcher_variables[i][1])), &collector->launched_ranks))
            collector->launched_rank = rank;
    }
}

bool collect(Db *db, const Source *stream, const CollectOptions *options, Error *error)
{
    Collector collector = {db, stream, options};
    const SourceFile *file = stream->files.items;
    Feed feed = {&collector, rank_in(span_of(file->name)), options->idle_ns, join, commit};
    ParseOptions parse = options->parse;
    SinkTotals totals;

    ask_launcher(&collector);
    if (span_is_empty(feed.rank))
        feed.rank = collector.launched_rank;
    parse.screen = &(Screen){&collector, fit};
    parse.feed = &feed;

    /* Collectors queue for their run's lock, which one that is suspended must not hold for long. */
    bool ok =
        db_run(db, "SET idle_in_transaction_session_timeout = '20s'", NULL, error) &&
        expect_signs_of_life(db, error) && db_wait_patiently(db, error) &&
        parser_run(stream, &parse, (SinkOutput){&collector, add_ident, add_event, add_problem},
                   &totals, error);
    if (!ok) {
        interrupt_hold(true);
        db_run(db, "SELECT pg_advisory_unlock_all()", NULL, &(Error){0});
        warehouse_sweep(db);
        interrupt_hold(false);
    }
    buffer_free(&collector.ids);
    buffer_free(&collector.idents);
    buffer_free(&collector.events);
    buffer_free(&collector.problems);
    return ok && (collector.run_id != 0 || fail(error, "it has no calls"));
}
