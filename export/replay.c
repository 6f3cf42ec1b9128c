#include "export/replay.h"

#include "base/assets.h"
#include "export/cursor.h"

typedef struct Replay {
    SinkOutput output;
    bool (*pass)(struct Replay *, Error *);
    const PGresult *rows;
    int row;
    ARRAY(Attr) attrs;
    ARRAY(Pair) pairs;
} Replay;

static Span text_at(const Replay *replay, int column)
{
    return (Span){PQgetvalue(replay->rows, replay->row, column),
                  (size_t)PQgetlength(replay->rows, replay->row, column)};
}

static int64_t bigint_at(const Replay *replay, int column)
{
    int64_t number;
    return span_to_int(text_at(replay, column), &number) ? number : NONE;
}

static int32_t integer_at(const Replay *replay, int column)
{
    return (int32_t)db_int(replay->rows, replay->row, column);
}

static Span take_counted(Span *rest)
{
    int64_t length = 0;
    Span digits = {0};

    span_split(rest, ':', &digits);
    span_to_int(digits, &length);

    Span text = {rest->data, (size_t)length};
    *rest = span_from(*rest, text.length);
    return text;
}

/* See export_events.sql. */
static Attr take_attr(Span *rest)
{
    bool is_number = rest->data[0] == 'n';
    Attr attr = {.number = NAN};

    *rest = span_from(*rest, 1);
    attr.key = take_counted(rest);
    attr.text = take_counted(rest);
    if (is_number)
        span_to_double(attr.text, &attr.number);
    return attr;
}

static bool pass_event(Replay *replay, Error *error)
{
    static const Pair none[1];
    Event event =
        event_named(text_at(replay, 0), kind_labelled(text_at(replay, 1)), bigint_at(replay, 2),
                    (Place){integer_at(replay, 11), integer_at(replay, 12)});

    event.dur_ns = bigint_at(replay, 3);
    event.seq = bigint_at(replay, 4);
    event.ref = bigint_at(replay, 5);
    if (!span_to_double(text_at(replay, 6), &event.value))
        event.value = NAN;
    event.task = integer_at(replay, 7);
    event.worker = integer_at(replay, 8);
    event.data = integer_at(replay, 9);
    event.peer = integer_at(replay, 10);
    event.path = integer_at(replay, 15);

    replay->attrs.count = replay->pairs.count = 0;
    for (Span rest = text_at(replay, 13); !span_is_empty(rest);)
        array_push(&replay->attrs, take_attr(&rest));
    for (Span rest = text_at(replay, 14); !span_is_empty(rest);) {
        Attr pair = take_attr(&rest);
        array_push(&replay->pairs, (Pair){pair.key, pair.text});
    }
    event.attrs = replay->attrs.items;
    event.attr_count = replay->attrs.count;
    event.pair_count = replay->pairs.count;
    if (!PQgetisnull(replay->rows, replay->row, 14))
        event.pairs = event.pair_count ? replay->pairs.items : none;
    return replay->output.event(replay->output.context, &event, error);
}

static bool pass_ident(Replay *replay, Error *error)
{
    return replay->output.ident(replay->output.context, integer_at(replay, 0), text_at(replay, 1),
                                text_at(replay, 2), error);
}

static bool pass_problem(Replay *replay, Error *error)
{
    Problem problem = {text_at(replay, 0), integer_at(replay, 1), text_at(replay, 2),
                       text_at(replay, 3)};
    return replay->output.problem(replay->output.context, &problem, error);
}

static bool pass_row(void *context, const PGresult *rows, int row, Error *error)
{
    Replay *replay = context;

    replay->rows = rows;
    replay->row = row;
    return replay->pass(replay, error);
}

static bool pass_rows(Db *db, const char *sql, int32_t run_id, Replay *replay,
                      bool (*pass)(Replay *, Error *), Error *error)
{
    replay->pass = pass;
    return cursor_visit(db, sql, PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}), pass_row,
                        replay, error);
}

bool replay_run(Db *db, int32_t run_id, SinkOutput output, Error *error)
{
    Replay replay = {output};
    bool ok = db_guard_planner(db, error) &&
              pass_rows(db, "SELECT id, name, value FROM ident WHERE run_id = :run_id ORDER BY id",
                        run_id, &replay, pass_ident, error) &&
              pass_rows(db,
                        "SELECT file, line, reason, content"
                        " FROM load_problem WHERE run_id = :run_id ORDER BY file, line",
                        run_id, &replay, pass_problem, error) &&
              pass_rows(db, asset_text("export/replay.sql"), run_id, &replay, pass_event, error);

    free(replay.attrs.items);
    free(replay.pairs.items);
    return ok;
}
