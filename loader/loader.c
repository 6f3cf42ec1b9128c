#include "loader/loader.h"

#include "base/assets.h"
#include "base/message.h"
#include "base/text.h"
#include "loader/amend.h"
#include "loader/copy_output.h"
#include "loader/log_digests.h"
#include "loader/newcomer.h"
#include "loader/old_tuples.h"

typedef struct {
    Db *db;
    const Source *source;
    const LoadOptions *options;
    LoadResult *result;
    const char *zone; /* the user's, or else the one that the stored run was loaded with */
    bool reduces;
    Tracking *tracking;    /* null unless it is followed */
    Ledger *ledger;        /* of that */
    DigestMemory *digests; /* likewise */
    bool amends; /* the stored run is as the ledger has it, and only the difference is stored */
    char *logs;  /* their digests */
    Buffer known_as;
    Strings texts; /* paths and names, made valid UTF-8 */
} Load;

bool loader_admit(Db *db, Error *error)
{
    return db_run(
        db, "SELECT allow_loading(session_user) WHERE NOT has_table_privilege('run', 'INSERT')",
        NULL, error);
}

static const char *clean(Load *load, const char *text)
{
    Buffer buffer = {0};

    if (text == NULL)
        return NULL;
    text_add_clean(&buffer, span_of(text));
    array_push(&load->texts, buffer_take(&buffer));
    return *array_last(&load->texts);
}

static bool erase(Db *db, int32_t run_id, const char *part, bool *existed, Error *error)
{
    int64_t answer;
    bool ok = db_ask(db, "SELECT erase_run(:run_id, :part)",
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}, {"part", SQL_TEXT, part}),
                     &answer, error);

    *existed = answer != 0;
    return ok;
}

/* Runs a statement that may use any fact about the source. `totals` is null before parsing. */
static PGresult *query_on_source(Load *load, const char *statement, const SinkTotals *totals,
                                 Error *error)
{
    const Source *source = load->source;
    const char *location = clean(load, source->location);
    SinkTotals counted = totals ? *totals : (SinkTotals){0};

    return db_query(
        load->db, asset_text(statement),
        PARAMS(
            {"run_id", SQL_INTEGER, INT_TEXT(load->result->run_id)},
            {"given_name", SQL_TEXT, clean(load, load->options->name)},
            {"system", SQL_TEXT, source->system}, {"uid", SQL_TEXT, clean(load, source->uid)},
            {"known_as", SQL_TEXT, buffer_text(&load->known_as)}, {"source", SQL_TEXT, location},
            {"own_source", SQL_TEXT, source->is_alone ? location : NULL},
            {"logs", SQL_JSONB, load->logs},
            {"log_bytes", SQL_BIGINT, INT_TEXT(source->is_piped ? counted.bytes : source->bytes)},
            {"events", SQL_INTEGER, INT_TEXT(counted.events)},
            {"skipped_lines", SQL_BIGINT, INT_TEXT(counted.problems)},
            {"parser", SQL_TEXT, source->parser->name ? source->parser->name : source->system},
            {"parser_version", SQL_TEXT, parser_version},
            {"format_id", SQL_TEXT, source->format_id}, {"zone", SQL_TEXT, load->zone},
            {"keep", SQL_TEXT, load->reduces ? "anomalies" : NULL}),
        error);
}

/* ---- Recognising a stored run by its logs, without parsing them ---- */

/* The columns of find_stored_run.sql. */
enum {
    STORED_ID,
    STORED_NAME,
    STORED_UID,
    STORED_LOGS,
    STORED_BYTES,
    STORED_SKIPPED,
    STORED_ZONE,
    STORED_IS_REDUCED,
    STORED_IS_PROVEN,
    STORED_IS_STALE,
};

static LogChange change_since(const Load *load, const PGresult *stored, int row)
{
    const Source *source = load->source;
    LogChange change =
        log_digests_compare(load->digests, source, load->logs, db_text(stored, row, STORED_LOGS));
    int64_t growth = source->bytes - db_int(stored, row, STORED_BYTES);

    if (load->options->extends_stored && db_int(stored, row, STORED_IS_PROVEN))
        return LOGS_GROWN;
    /* Files that are read on demand have no digest, and count only in the size. */
    if (change == LOGS_DIFFER || growth < 0)
        return LOGS_DIFFER;
    if (growth > 0 || change == LOGS_GROWN)
        return LOGS_GROWN;
    /* With the same logs and another uid, a file that only names the run has come or gone. */
    return strcmp(db_text(stored, row, STORED_UID), source->uid) == 0 ? LOGS_SAME : LOGS_DIFFER;
}

static void adopt(Load *load, const PGresult *stored, int row, LogChange change)
{
    const LoadOptions *options = load->options;
    const char *stored_zone = db_text(stored, row, STORED_ZONE);
    bool was_reduced = db_int(stored, row, STORED_IS_REDUCED);
    bool has_new_zone = load->zone != NULL && !span_equals(span_of(stored_zone), load->zone);
    bool wants_all_calls = was_reduced && !load->reduces && load->source->parser->has_calls;
    bool is_due = change == LOGS_GROWN || options->is_forced || has_new_zone || wants_all_calls ||
                  db_int(stored, row, STORED_IS_STALE);

    load->result->run_id = (int32_t)db_int(stored, row, STORED_ID);
    load->result->name = xstrdup(db_text(stored, row, STORED_NAME));
    load->result->skipped_lines = db_int(stored, row, STORED_SKIPPED);
    load->result->action = is_due ? LOAD_REPLACED : LOAD_UNCHANGED;
    if (load->zone == NULL)
        load->zone = clean(load, stored_zone);
    /* All the calls replace some of them, but not the other way round. */
    if (change == LOGS_SAME && !was_reduced && !options->is_forced)
        load->reduces = false;
}

/*
 * Looks for a stored run whose logs are these or their start, and takes its lock. If there is none,
 * the action stays LOAD_ADDED.
 */
static bool recognise(Load *load, const char *uid, Error *error)
{
    if (!db_run(load->db, "SELECT lock_run(session_user, :uid)", PARAMS({"uid", SQL_TEXT, uid}),
                error))
        return false;

    PGresult *stored = query_on_source(load, "loader/find_stored_run.sql", NULL, error);
    LogChange change = LOGS_DIFFER;
    int row = 0;

    while (row < PQntuples(stored) && (change = change_since(load, stored, row)) == LOGS_DIFFER)
        row++;

    bool ok = stored != NULL;
    /* It may be stored under another uid, and so under another lock. Once that is held, look again.
     */
    if (change != LOGS_DIFFER && strcmp(db_text(stored, row, STORED_UID), uid) != 0)
        ok = recognise(load, db_text(stored, row, STORED_UID), error);
    else if (change != LOGS_DIFFER)
        adopt(load, stored, row, change);
    PQclear(stored);
    return ok;
}

/* ---- Storing ---- */

/* The ledger has forgotten what a resumed parse had settled, so all of the run is stored anew. */
static bool start_over(Load *load, Error *error)
{
    bool existed;

    ledger_free(load->ledger);
    load->amends = false;
    return db_run(load->db, "ROLLBACK TO unparsed", NULL, error) &&
           erase(load->db, load->result->run_id, "contents", &existed, error) &&
           db_run(load->db, "SAVEPOINT unparsed", NULL, error);
}

static bool check_logs_unchanged(void *context, Error *error)
{
    const Load *load = context;

    return log_digests_check(load->digests, load->source, load->logs, error);
}

/* What shows only at the end of a parse, such as an absurd time, takes another to put right. */
static bool copy_in(Load *load, SinkTotals *totals, Error *error)
{
    ParseOptions options = load->options->parse;
    CopyTarget target = {load->result->run_id, load->reduces, load->tracking, check_logs_unchanged,
                         load};

    options.zone = load->zone;
    if (!db_run(load->db, "SAVEPOINT unparsed", NULL, error))
        return false;
    do {
        bool ok = copy_tuples(load->db, target, load->source, options, totals, error);

        if (totals->must_start_over && load->ledger != NULL) {
            if (load->ledger->is_resumed && !start_over(load, error))
                return false;
        } else if (!ok && totals->needs_sorting && !options.sorts_first) {
            options.sorts_first = true;
        } else if (ok && totals->era.is_bounded && !options.era.is_bounded &&
                   !load->source->is_piped) {
            options.era = totals->era;
        } else {
            return ok && db_run(load->db, "RELEASE unparsed", NULL, error);
        }
    } while (db_run(load->db, "ROLLBACK TO unparsed", NULL, error));
    return false;
}

/* Parses the source into the result's run_id, whose row the named statement then writes. */
static bool store(Load *load, const char *row_statement, Error *error)
{
    SinkTotals totals;
    RunSpan span;
    OldTuples old = {.run_id = load->result->run_id,
                     .system = load->source->system,
                     .format = load->source->tuples_format};

    if (!old_tuples_begin(load->db, &old, error) || !copy_in(load, &totals, error) ||
        !old_tuples_end(load->db, &old, error))
        return false;
    totals.events += old.added_events;
    load->result->events = totals.events;
    load->result->skipped_lines = totals.problems;

    char *status = xasprintf("deriving the entities of %s", load->source->name);
    status_show(status);
    free(status);
    if (!(load->amends ? amend_entities(load->db, load->ledger, &span, error)
                       : derive_entities(load->db, load->result->run_id, &span, error)))
        return false;

    PGresult *written = query_on_source(load, row_statement, &totals, error);
    bool ok = written != NULL;
    PQclear(written);
    return ok && derive_run_row(load->db, &span, error);
}

static bool replace(Load *load, Error *error)
{
    int32_t run_id = load->result->run_id;
    bool existed;

    if (load->ledger != NULL &&
        !amend_is_possible(load->db, load->ledger, run_id, &load->amends, error))
        return false;

    /* A parse that is resumed does not repeat its problems. */
    bool keeps_problems = load->amends && load->ledger != NULL && load->ledger->is_resumed;
    const char *outdated = keeps_problems ? "summaries" : load->amends ? "problems" : "contents";
    return erase(load->db, run_id, outdated, &existed, error) &&
           store(load, "loader/replace_run.sql", error) &&
           (load->amends ? link_run : complete_run)(load->db, run_id, error);
}

static bool add_newcomer(Load *load, Error *error)
{
    const Source *source = load->source;
    LoadResult *result = load->result;
    int64_t run_id;

    if (!db_ask(load->db, "SELECT draw_run_id()", NULL, &run_id, error))
        return false;
    result->run_id = (int32_t)run_id;
    if (load->ledger != NULL)
        ledger_free(load->ledger);

    Newcomer newcomer = {
        .run_id = result->run_id,
        .name = clean(load, load->options->name ? load->options->name : source->name),
        .shares_source = !source->is_alone,
        .is_forced = load->options->is_forced,
    };
    bool ok = newcomer_begin(load->db, error) && store(load, "loader/add_run.sql", error) &&
              newcomer_settle(load->db, &newcomer, result, error);

    result->is_renamed =
        ok && result->action == LOAD_ADDED && strcmp(result->name, newcomer.name) != 0;
    /* A run keeps the zone that it was loaded with, which is known only now that the run is. */
    if (ok && result->action == LOAD_REPLACED && load->zone == NULL && !source->is_piped &&
        newcomer.stored_zone[0] != '\0') {
        load->zone = clean(load, newcomer.stored_zone);
        ok = replace(load, error);
    }
    return ok;
}

/* ---- Following ---- */

static bool mark_live(Load *load, Error *error)
{
    LoadResult *result = load->result;
    int64_t end = 0;
    bool ok = db_run(load->db, "SELECT pg_try_advisory_lock_shared(follower_lock_key(:run_id))",
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)}), error) &&
              db_ask(load->db, asset_text("loader/mark_live.sql"),
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)},
                            {"is_fresh", SQL_BOOLEAN, result->action <= LOAD_REPLACED ? "t" : "f"},
                            {"is_kept", SQL_BOOLEAN, result->action == LOAD_KEPT ? "t" : "f"}),
                     &end, error) &&
              db_run(load->db, asset_text("loader/advance_clocks.sql"),
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)}), error);

    result->end = (LogEnd)end;
    return ok;
}

static bool rederive_run_row(Db *db, int32_t run_id, Error *error)
{
    RunSpan span;

    return db_run(db, "SELECT lock_run(owner, uid) FROM run WHERE run_id = :run_id",
                  PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), error) &&
           db_guard_planner(db, error) && derive_span(db, run_id, NULL, &span, error) &&
           derive_run_row(db, &span, error);
}

/* A run that was live at this path, and was not replaced, has no logs there any more. */
static bool end_displaced_runs(Load *load, Error *error)
{
    LoadResult *result = load->result;
    PGresult *live = query_on_source(load, "loader/live_runs_at_source.sql", NULL, error);
    bool ok = live != NULL;

    for (int row = 0; ok && row < PQntuples(live); row++) {
        ok = rederive_run_row(load->db, (int32_t)db_int(live, row, 0), error);
        snprintf(result->displaced, sizeof(result->displaced), "%s", db_text(live, row, 1));
    }
    PQclear(live);
    return ok;
}

/* ---- A whole load ---- */

static bool apply_tags(Load *load, bool *changed, Error *error)
{
    const Strings *own = &load->source->tags;
    TagChanges tags = {0};

    /* Those that the logs imply are set once, so that the user can change them. */
    for (size_t i = 0; i + 1 < own->count && load->result->action == LOAD_ADDED; i += 2)
        tags_set(&tags, span_of(own->items[i]), span_of(own->items[i + 1]));
    tags_add_all(&tags, load->options->tags);

    bool ok = tags_apply(load->db, load->result->run_id, &tags, changed, error);
    tags_free(&tags);
    return ok;
}

static bool load_in_transaction(Load *load, Error *error)
{
    const LoadOptions *options = load->options;
    LoadResult *result = load->result;
    bool is_retagged = false;

    *result = (LoadResult){.action = LOAD_ADDED};
    load->zone = options->parse.zone;
    load->amends = false;
    load->tracking = load->source->tuples_format == 0 ? options->tracking : NULL;
    load->ledger = load->tracking ? &load->tracking->ledger : NULL;
    load->reduces = options->reduces && load->source->parser->has_calls;

    bool ok = db_begin(load->db, DB_WRITE, error) && db_guard_planner(load->db, error) &&
              recognise(load, clean(load, load->source->uid), error);
    if (ok && result->action == LOAD_ADDED)
        ok = add_newcomer(load, error) && end_displaced_runs(load, error);
    else if (ok && result->action == LOAD_REPLACED)
        ok = replace(load, error);
    else if (ok)
        ok = parser_check_skipped(&options->parse, result->skipped_lines, error);
    if (options->tracking != NULL)
        ok = ok && mark_live(load, error);
    if (load->ledger != NULL && result->action <= LOAD_REPLACED)
        ok = ok && amend_remember(load->db, load->ledger, result->run_id, error);
    ok = db_end(load->db, ok && apply_tags(load, &is_retagged, error), error);
    if (!ok && load->ledger != NULL)
        ledger_free(load->ledger);

    if (is_retagged && result->action == LOAD_UNCHANGED)
        result->action = LOAD_TAGGED;
    return ok;
}

bool load_run(Db *db, const Source *source, const LoadOptions *options, LoadResult *result,
              Error *error)
{
    Load load = {.db = db,
                 .source = source,
                 .options = options,
                 .result = result,
                 .digests = options->tracking ? &options->tracking->digests : NULL};

    *result = (LoadResult){0};
    array_each(uid, &source->known_as)
        clean(&load, *uid);
    sql_add_array(&load.known_as, (const char *const *)load.texts.items, load.texts.count);

    bool ok = log_digests_take(load.digests, source, &load.logs, error) &&
              load_in_transaction(&load, error);
    /* Two accounts of one run that are loaded at once can each hold a lock that the other needs. */
    if (!ok && strcmp(error->sqlstate, DEADLOCK_DETECTED) == 0 && !source->is_piped) {
        free(result->name);
        ok = load_in_transaction(&load, error);
    }
    /* Until it knows of so many rows, the planner gives a report only one core. */
    if (ok && result->action <= LOAD_REPLACED && !load.amends)
        db_run(db, "SELECT freshen_statistics() WHERE is_large_run(:run_id)",
               PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)}), &(Error){0});
    status_clear();
    free(load.logs);
    buffer_free(&load.known_as);
    strings_free(&load.texts);
    return ok;
}

bool settle_run(Db *db, int32_t run_id, Error *error)
{
    return db_end(db, db_begin(db, DB_WRITE, error) && rederive_run_row(db, run_id, error), error);
}

bool expect_signs_of_life(Db *db, Error *error)
{
    return db_run(db,
                  "SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; "
                  "SET tcp_keepalives_count = 4",
                  NULL, error);
}

bool remove_run(Db *db, int32_t run_id, bool *existed, Error *error)
{
    return db_end(db, db_begin(db, DB_WRITE, error) && erase(db, run_id, "all", existed, error),
                  error);
}

bool rebuild_run(Db *db, int32_t run_id, bool *existed, Error *error)
{
    RunSpan span;
    bool ok = db_begin(db, DB_WRITE, error) && erase(db, run_id, "entities", existed, error);

    if (ok && *existed)
        ok = derive_entities(db, run_id, &span, error) && derive_run_row(db, &span, error) &&
             complete_run(db, run_id, error);
    return db_end(db, ok, error);
}
