#include "loader/screen.h"

enum {
    FIT_MODEL,
    FIT_CALLS,
    FIT_MEDIAN,
    FIT_TAIL,
    FIT_CUT,
    FIT_BEYOND_CUT,
};

void screen_write_bins(const Models *models, Buffer *bins, Buffer *counts)
{
    array_each(model, models) {
        for (size_t i = 0; model->is_due && i < model->counts.count; i++) {
            if (model->counts.items[i] == 0)
                continue;
            sql_add_item(bins, (model - models->items + 1) << 16 | (model->first_bin + (int64_t)i));
            sql_add_item(counts, model->counts.items[i]);
        }
    }
}

bool screen_take_fits(Models *models, PGresult *rows)
{
    bool ok = rows != NULL;

    for (int row = 0; row < PQntuples(rows); row++) {
        Model *model = &models->items[db_int(rows, row, FIT_MODEL) - 1];

        model->calls = db_int(rows, row, FIT_CALLS);
        model->beyond_cut = db_int(rows, row, FIT_BEYOND_CUT);
        span_to_double(span_of(db_text(rows, row, FIT_MEDIAN)), &model->median_ns);
        span_to_double(span_of(db_text(rows, row, FIT_TAIL)), &model->tail_ns);
        if (!span_to_double(span_of(db_text(rows, row, FIT_CUT)), &model->cut_ns))
            model->cut_ns = INFINITY;
    }
    PQclear(rows);
    return ok;
}

static bool fit(void *context, Sink *sink, Models *models, Error *error)
{
    CopyStream *stream = context;
    Buffer bins = {0}, counts = {0};

    (void)sink;
    screen_write_bins(models, &bins, &counts);

    bool ok =
        copy_finish(stream, true, error) &&
        screen_take_fits(models,
                         db_query(stream->db,
                                  "SELECT * FROM binned_models(:bins::bigint[], :counts::bigint[])",
                                  PARAMS({"bins", SQL_TEXT, sql_array_text(&bins)},
                                         {"counts", SQL_TEXT, sql_array_text(&counts)}),
                                  error));
    buffer_free(&bins);
    buffer_free(&counts);
    return ok;
}

Screen screen_on(CopyStream *stream)
{
    return (Screen){stream, fit};
}
