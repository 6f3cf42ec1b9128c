#include "loader/screen.h"

#include "base/clock.h"

#define BATCH 100000

/* Its running state goes to the server with each batch, and is nothing that C looks into. */
enum {
    STATE_BINS,
    STATE_COUNTS,
    STATE_SHOWN,
    ANSWER_KEPT,
    ANSWER_SIZE,
};

typedef struct {
    Screen screen;
    CopyStream *stream;
    PGresult *state;
    bool is_asking;
    Buffer models, times;
} Screening;

static const char *state(const Screening *screening, int column)
{
    return screening->state ? PQgetvalue(screening->state, 0, column) : "{}";
}

static void write_arrays(Screening *screening, const Samples *samples)
{
    screening->models.length = screening->times.length = 0;
    array_each(sample, samples) {
        buffer_add_char(&screening->models, sample == samples->items ? '{' : ',');
        buffer_add_int(&screening->models, sample->model);
        buffer_add_char(&screening->times, sample == samples->items ? '{' : ',');
        buffer_add_int(&screening->times, sample->exclusive_ns);
    }
    buffer_add_char(&screening->models, '}');
    buffer_add_char(&screening->times, '}');
}

static bool ask(Screening *screening, const char *sql, Error *error)
{
    return copy_finish(screening->stream, true, error) &&
           db_send(screening->stream->db, sql,
                   PARAMS({"models", SQL_TEXT, buffer_text(&screening->models)},
                          {"times", SQL_TEXT, buffer_text(&screening->times)},
                          {"bins", SQL_TEXT, state(screening, STATE_BINS)},
                          {"counts", SQL_TEXT, state(screening, STATE_COUNTS)},
                          {"shown", SQL_TEXT, state(screening, STATE_SHOWN)}),
                   error);
}

static bool submit(void *context, const Samples *samples, Error *error)
{
    Screening *screening = context;

    write_arrays(screening, samples);
    screening->is_asking =
        ask(screening,
            "SELECT bins, counts, shown, array_to_string(kept, ' '), cardinality(bins)"
            " FROM screen_calls(:models::integer[], :times::bigint[],"
            " :bins::bigint[], :counts::bigint[], :shown::integer[])",
            error);
    return screening->is_asking;
}

bool screen_wait(Screen *screen, Error *error)
{
    Screening *screening = screen ? screen->context : NULL;

    if (screening == NULL || !screening->is_asking)
        return true;
    PQclear(screening->state);
    screening->state = db_receive(screening->stream->db, error);
    screening->is_asking = false;
    return screening->state != NULL;
}

static bool collect(void *context, Positions *kept, Error *error)
{
    Screening *screening = context;
    int64_t position;

    if (!screen_wait(&screening->screen, error))
        return false;
    for (Span rest = span_of(state(screening, ANSWER_KEPT));
         span_to_int(span_next_word(&rest), &position);)
        array_push(kept, (size_t)position - 1);
    /* With very many functions, the state would cost more to send than the calls. */
    screening->screen.batch = (size_t)later(BATCH, 3 * db_int(screening->state, 0, ANSWER_SIZE));
    return true;
}

static bool list(void *context, Models *models, Error *error)
{
    Screening *screening = context;
    PGresult *rows =
        ask(screening, "SELECT * FROM binned_models(:bins::bigint[], :counts::bigint[])", error)
            ? db_receive(screening->stream->db, error)
            : NULL;
    bool ok = rows != NULL;

    for (int row = 0; row < PQntuples(rows); row++) {
        Model model = {(int32_t)db_int(rows, row, 0), db_int(rows, row, 1)};

        span_to_double(span_of(PQgetvalue(rows, row, 2)), &model.median_ns);
        span_to_double(span_of(PQgetvalue(rows, row, 3)), &model.tail_ns);
        array_push(models, model);
    }
    PQclear(rows);
    return ok;
}

Screen *screen_new(CopyStream *stream)
{
    Screening *screening = xcalloc(1, sizeof(*screening));

    *screening = (Screening){{screening, BATCH, submit, collect, list}, stream};
    return &screening->screen;
}

void screen_free(Screen *screen)
{
    Screening *screening = screen ? screen->context : NULL;

    if (screening == NULL)
        return;
    screen_wait(screen, &(Error){0});
    PQclear(screening->state);
    buffer_free(&screening->models);
    buffer_free(&screening->times);
    free(screening);
}
