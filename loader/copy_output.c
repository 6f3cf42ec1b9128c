#include "loader/copy_output.h"

#include "base/interrupt.h"
#include "db/copy.h"
#include "loader/event_json.h"
#include "loader/screen.h"

/*
 * Events go in small batches, so that the server stores one while the parser makes the next. A
 * batch is of one kind, so that a query on a kind reads no pages of the others.
 */
#define EVENT_BATCH ((size_t)64 << 10)

/* The others wait longer, since each batch of them interrupts the events' COPY. */
#define OTHER_BATCH ((size_t)4 << 20)

static const char event_target[] =
    "event (run_id, time_ns, dur_ns, seq, ref, value, kind,"
    " task, worker, data, peer, file, line, name, attrs, pairs, path, id, slot)";

typedef struct {
    CopyStream stream;
    int32_t run_id;
    int32_t event_count;
    Ledger *ledger;
    CopyTable events[KIND_COUNT], idents, problems;
    Buffer json;
} Copier;

static bool send_if_full(Copier *copier, CopyTable *table, size_t batch, Error *error)
{
    return table->rows.length < batch ||
           (interrupt_check(error) && copy_send(&copier->stream, table, error));
}

static bool copy_ident(Copier *copier, Ident id, Span domain, Span value, Error *error)
{
    CopyTable *table = &copier->idents;

    copy_row(table, 4);
    copy_integer(table, copier->run_id);
    copy_integer(table, id);
    copy_bytes(table, domain);
    copy_bytes(table, value);
    return send_if_full(copier, table, OTHER_BATCH, error);
}

static bool use_ident(Copier *copier, Ident *ident, bool is_settled, Error *error)
{
    Span value = ledger_use_ident(copier->ledger, ident, is_settled), domain;

    return !span_split(&value, ' ', &domain) || copy_ident(copier, *ident, domain, value, error);
}

static bool add_ident(void *context, Ident id, Span domain, Span value, Error *error)
{
    Copier *copier = context;

    if (copier->ledger == NULL)
        return copy_ident(copier, id, domain, value, error);
    ledger_add_ident(copier->ledger, domain, value);
    return use_ident(copier, &id, false, error);
}

static bool add_problem(void *context, const Problem *problem, Error *error)
{
    Copier *copier = context;
    CopyTable *table = &copier->problems;

    copy_row(table, 5);
    copy_integer(table, copier->run_id);
    copy_bytes(table, problem->file);
    copy_integer(table, problem->line);
    copy_bytes(table, problem->reason);
    copy_bytes(table, problem->text);
    return send_if_full(copier, table, OTHER_BATCH, error);
}

static void add_optional_bigint(CopyTable *table, int64_t value)
{
    if (value == NONE)
        copy_null(table);
    else
        copy_bigint(table, value);
}

static void add_optional_integer(CopyTable *table, int32_t value)
{
    if (value == 0)
        copy_null(table);
    else
        copy_integer(table, value);
}

static void add_attrs(CopyTable *table, const Event *event, Buffer *json)
{
    if (event->attr_count == 0) {
        copy_null(table);
        return;
    }
    json->length = 0;
    event_add_attrs(json, event);
    copy_jsonb(table, buffer_span(json));
}

static void add_pairs(CopyTable *table, const Event *event, Buffer *json)
{
    if (event->pairs == NULL) {
        copy_null(table);
        return;
    }
    json->length = 0;
    event_add_pairs(json, event);
    copy_jsonb(table, buffer_span(json));
}

/* All the fields that the logs decide. */
static void add_content(Copier *copier, CopyTable *table, const Event *event)
{
    add_optional_bigint(table, event->time_ns);
    add_optional_bigint(table, event->dur_ns);
    add_optional_bigint(table, event->seq);
    add_optional_bigint(table, event->ref);
    if (isnan(event->value))
        copy_null(table);
    else
        copy_double(table, event->value);
    if (event->kind == KIND_NONE)
        copy_null(table);
    else
        copy_bytes(table, kind_label(event->kind));
    add_optional_integer(table, event->task);
    add_optional_integer(table, event->worker);
    add_optional_integer(table, event->data);
    add_optional_integer(table, event->peer);
    add_optional_integer(table, event->place.file);
    add_optional_integer(table, event->place.line);
    copy_bytes(table, event->name);
    add_attrs(table, event, &copier->json);
    add_pairs(table, event, &copier->json);
    add_optional_integer(table, event->path);
}

static bool add_event(void *context, const Event *given, Error *error)
{
    Copier *copier = context;
    Ledger *ledger = copier->ledger;
    Event event = *given;
    CopyTable *table = &copier->events[event.kind];
    size_t row_start = table->rows.length;
    Ident *idents[] = {&event.task, &event.worker, &event.data, &event.peer, &event.place.file};

    for (size_t i = 0; ledger != NULL && i < LENGTH(idents); i++) {
        if (!use_ident(copier, idents[i], event.is_settled, error))
            return false;
    }
    copy_row(table, 19);
    copy_integer(table, copier->run_id);

    size_t start = table->rows.length;
    add_content(copier, table, &event);

    Span content = span_from(buffer_span(&table->rows), start);
    int32_t id = ledger ? ledger_add_event(ledger, &event, content) : ++copier->event_count;
    if (id == 0) {
        table->rows.length = row_start;
        return true;
    }
    copy_integer(table, id);
    add_optional_bigint(table, ledger && ledger_gives_slot(ledger, &event) ? id : NONE);
    return send_if_full(copier, table, EVENT_BATCH, error);
}

static bool send_rest(Copier *copier, CopyTable *table, bool ok, Error *error)
{
    ok = ok && copy_send(&copier->stream, table, error);
    buffer_free(&table->rows);
    return ok;
}

bool copy_tuples(Db *db, CopyTarget target, const Source *source, ParseOptions options,
                 SinkTotals *totals, Error *error)
{
    Copier copier = {
        .stream = {db},
        .run_id = target.run_id,
        .ledger = target.tracking ? &target.tracking->ledger : NULL,
        .idents = {"ident (run_id, id, name, value)"},
        .problems = {"load_problem (run_id, file, line, reason, content)"},
    };
    SinkOutput output = {&copier, add_ident, add_event, add_problem};
    Screen screen = screen_on(&copier.stream);

    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        copier.events[kind].target = event_target;
    options.screen = target.reduces ? &screen : NULL;

    bool ok = target.tracking
                  ? tracking_parse(target.tracking, source, &options, output, totals, error)
                  : parser_run(source, &options, output, totals, error);
    ok = ok && target.check(target.context, error);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        ok = send_rest(&copier, &copier.events[kind], ok, error);
    ok = send_rest(&copier, &copier.idents, ok, error);
    ok = send_rest(&copier, &copier.problems, ok, error);
    buffer_free(&copier.json);
    return copy_finish(&copier.stream, ok, error);
}
