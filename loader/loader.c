#include "loader/loader.h"

#include "base/message.h"
#include "base/text.h"
#include "loader/copy_output.h"
#include "loader/derive.h"

typedef struct {
    Db *db;
    const Source *source;
    const LoadOptions *options;
    LoadResult *result;
    int64_t stored_bytes;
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

enum {
    STORED_ID,
    STORED_NAME,
    STORED_BYTES,
    STORED_SKIPPED,
    STORED_UID,
    STORED_IS_PROVISIONAL,
    STORED_IS_REDUCED,
    STORED_FORMAT_ID,
};

static bool reduces(const Load *load)
{
    return load->options->reduces && load->source->parser->has_calls;
}

static PGresult *find_stored(Load *load, Error *error)
{
    const Source *source = load->source;

    return db_query(
        load->db, db_statement("find_stored_run"),
        PARAMS({"uid", SQL_TEXT, clean(load, source->uid)}, {"system", SQL_TEXT, source->system},
               {"given_name", SQL_TEXT, clean(load, load->options->name)},
               {"young_bytes", SQL_BIGINT,
                INT_TEXT(source->is_known_by_start ? LONE_FILE_KNOWN_BY : 0)},
               {"source", SQL_TEXT, source->is_alone ? clean(load, source->location) : NULL}),
        error);
}

static bool lock(Load *load, const char *uid, Error *error)
{
    return db_run(load->db, "SELECT lock_run(session_user, :uid)", PARAMS({"uid", SQL_TEXT, uid}),
                  error);
}

static LoadAction action_on(const Load *load, const PGresult *stored)
{
    const LoadOptions *options = load->options;
    int64_t growth = load->source->bytes - db_int(stored, 0, STORED_BYTES);

    if (growth > 0 || options->replaces || load->source->is_piped ||
        db_int(stored, 0, STORED_IS_PROVISIONAL))
        return LOAD_REPLACED;
    if (growth < 0)
        return LOAD_KEPT;
    if (load->source->format_id != NULL &&
        !span_equals(span_of(db_text(stored, 0, STORED_FORMAT_ID)), load->source->format_id))
        return LOAD_REPLACED;
    /* All the calls replace some of them, but not the other way round. */
    return db_int(stored, 0, STORED_IS_REDUCED) && !reduces(load) && load->source->parser->has_calls
               ? LOAD_REPLACED
               : LOAD_UNCHANGED;
}

static bool is_same_run(const Load *load, const PGresult *stored, const char *uid)
{
    const char *stored_uid = db_text(stored, 0, STORED_UID);

    return strcmp(stored_uid, uid) == 0 || db_int(stored, 0, STORED_IS_PROVISIONAL) ||
           lone_file_was(load->source, stored_uid, db_int(stored, 0, STORED_BYTES));
}

/* Takes the run's lock, and only then looks at what is stored. */
static bool choose_action(Load *load, Error *error)
{
    LoadResult *result = load->result;
    const char *uid = clean(load, load->source->uid);
    PGresult *stored = lock(load, uid, error) ? find_stored(load, error) : NULL;

    /* A young run may have been stored under another uid, and so under another lock. */
    if (PQntuples(stored) > 0 && strcmp(db_text(stored, 0, STORED_UID), uid) != 0) {
        bool is_locked = lock(load, db_text(stored, 0, STORED_UID), error);

        PQclear(stored);
        stored = is_locked ? find_stored(load, error) : NULL;
    }
    if (stored == NULL)
        return false;
    if (PQntuples(stored) > 0 && is_same_run(load, stored, uid)) {
        result->run_id = (int32_t)db_int(stored, 0, STORED_ID);
        result->name = xstrdup(db_text(stored, 0, STORED_NAME));
        result->skipped_lines = db_int(stored, 0, STORED_SKIPPED);
        result->action = action_on(load, stored);
        load->stored_bytes = db_int(stored, 0, STORED_BYTES);
        result->has_shrunk = result->action == LOAD_REPLACED && !load->source->is_piped &&
                             !load->options->replaces && load->source->bytes < load->stored_bytes;
    }
    PQclear(stored);
    return true;
}

static bool make_room(Load *load, Error *error)
{
    int64_t run_id;
    bool existed;

    if (load->result->action == LOAD_REPLACED)
        return erase(load->db, load->result->run_id, "contents", &existed, error);
    if (!db_ask(load->db, "SELECT nextval('run_id_seq')", NULL, &run_id, error))
        return false;
    load->result->run_id = (int32_t)run_id;
    return true;
}

/* This comes last, so that the lock on the owner's names is held only for a moment. */
static bool write_run_row(Load *load, const SinkTotals *totals, Error *error)
{
    const Source *source = load->source;
    LoadResult *result = load->result;
    const char *given_name = clean(load, load->options->name);
    const char *name = given_name ? given_name : clean(load, source->name);
    bool is_new = result->action == LOAD_ADDED;

    if (is_new && !db_run(load->db,
                          "SELECT pg_advisory_xact_lock("
                          "hashtextextended('runsilo names ' || session_user, 0))",
                          NULL, error))
        return false;

    PGresult *row =
        db_query(load->db, db_statement(is_new ? "add_run" : "replace_run"),
                 PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)}, {"name", SQL_TEXT, name},
                        {"given_name", SQL_TEXT, given_name}, {"system", SQL_TEXT, source->system},
                        {"uid", SQL_TEXT, clean(load, source->uid)},
                        {"source", SQL_TEXT, clean(load, source->location)},
                        {"log_bytes", SQL_BIGINT,
                         INT_TEXT(source->is_piped ? totals->bytes : source->bytes)},
                        {"events", SQL_INTEGER, INT_TEXT(totals->events)},
                        {"skipped_lines", SQL_BIGINT, INT_TEXT(totals->problems)}),
                 error);
    if (row == NULL)
        return false;
    if (is_new)
        result->name = xstrdup(db_text(row, 0, 0));
    result->is_renamed = is_new && strcmp(result->name, name) != 0;
    PQclear(row);
    return true;
}

static bool copy_in(Load *load, SinkTotals *totals, Error *error)
{
    ParseOptions options = load->options->parse;
    int32_t run_id = load->result->run_id;

    if (!reduces(load))
        return copy_tuples(load->db, run_id, load->source, options, false, totals, error);
    if (!db_run(load->db, "SAVEPOINT unsorted", NULL, error))
        return false;
    if (copy_tuples(load->db, run_id, load->source, options, true, totals, error))
        return true;
    options.sorts_first = true;
    return totals->needs_sorting && db_run(load->db, "ROLLBACK TO unsorted", NULL, error) &&
           copy_tuples(load->db, run_id, load->source, options, true, totals, error);
}

static bool store(Load *load, Error *error)
{
    SinkTotals totals;
    RunSpan span;

    if (!make_room(load, error) || !copy_in(load, &totals, error))
        return false;
    if (load->source->is_piped && totals.bytes < load->stored_bytes)
        return fail(error, "it is a shorter copy of the run %s, which is kept", load->result->name);
    load->result->events = totals.events;
    load->result->skipped_lines = totals.problems;

    char *status = xasprintf("deriving the entities of %s", load->source->name);
    status_show(status);
    free(status);
    return derive_entities(load->db, load->result->run_id, &span, error) &&
           write_run_row(load, &totals, error) && derive_run_row(load->db, &span, error);
}

static bool mark_live(Load *load, Error *error)
{
    LoadResult *result = load->result;
    int64_t end;
    bool ok = db_ask(load->db, db_statement("mark_live"),
                     PARAMS({"run_id", SQL_INTEGER, INT_TEXT(result->run_id)},
                            {"is_fresh", SQL_BOOLEAN, result->action <= LOAD_REPLACED ? "t" : "f"},
                            {"is_kept", SQL_BOOLEAN, result->action == LOAD_KEPT ? "t" : "f"}),
                     &end, error);

    result->end = (LogEnd)end;
    return ok;
}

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

bool load_run(Db *db, const Source *source, const LoadOptions *options, LoadResult *result,
              Error *error)
{
    Load load = {db, source, options, result};
    bool is_retagged = false;

    *result = (LoadResult){.action = LOAD_ADDED};
    bool ok = db_begin(db, DB_WRITE, error) && choose_action(&load, error);
    if (ok && (result->action == LOAD_ADDED || result->action == LOAD_REPLACED))
        ok = store(&load, error);
    else if (ok && result->action == LOAD_UNCHANGED)
        ok = parser_check_skipped(&options->parse, result->skipped_lines, error);
    if (options->is_followed)
        ok = ok && mark_live(&load, error);
    ok = db_end(db, ok && apply_tags(&load, &is_retagged, error), error);

    if (is_retagged && result->action == LOAD_UNCHANGED)
        result->action = LOAD_TAGGED;
    status_clear();
    strings_free(&load.texts);
    return ok;
}

bool settle_run(Db *db, int32_t run_id, Error *error)
{
    RunSpan span;

    return db_end(db,
                  db_begin(db, DB_WRITE, error) &&
                      db_run(db, "SELECT lock_run(owner, uid) FROM run WHERE run_id = :run_id",
                             PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), error) &&
                      db_guard_planner(db, error) && derive_span(db, run_id, &span, error) &&
                      derive_run_row(db, &span, error),
                  error);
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
        ok = derive_entities(db, run_id, &span, error) && derive_run_row(db, &span, error);
    return db_end(db, ok, error);
}
