/* An actor is a worker, a firing is a span, and a token is a send and its receives. */
#include "parsers/kepler/kepler.h"

#include <inttypes.h>

#include "parsers/common/local_clock.h"

typedef struct {
    const Provenance *provenance;
    const Row *execution;
    Sink *sink;
    const SourceFile *file;
    LocalClock clock;
    Sequence firings, tokens;
    Dict declared; /* actors */
    Dict limits;   /* actors that have a firingCountLimit */
    ARRAY(double) limit_values;
} Run;

static Span text_of(const Run *run, Table table, int64_t key, int cell)
{
    return provenance_text(run->provenance, provenance_cell(run->provenance, table, key, cell));
}

static Span entity_name(const Run *run, int64_t id)
{
    Span name = text_of(run, TABLE_ENTITY, id, ENTITY_NAME);

    span_skip(&name, ".");
    return name;
}

static Span owner_of(Span name)
{
    const char *dot = name.length ? memrchr(name.data, '.', name.length) : NULL;
    return (Span){name.data, dot ? (size_t)(dot - name.data) : 0};
}

static Span workflow_name(const Run *run)
{
    return text_of(run, TABLE_WORKFLOW, run->execution->cells[EXECUTION_WORKFLOW], ONLY_VALUE);
}

static Event event_of(const Run *run, const char *name, Kind kind, const Row *row, int64_t time_ns)
{
    return event_new(name, kind, time_ns, sink_place_in(run->sink, run->file, row->line));
}

/* What has not ended has an end in 1970, or none. A change of the clocks explains an hour. */
static bool is_an_end(int64_t start_ns, int64_t end_ns)
{
    return end_ns > start_ns - HOUR;
}

typedef struct {
    int64_t start_ns, end_ns; /* the end is NONE if there is none */
} Interval;

static Interval interval_of(Run *run, Sequence *starts, int64_t start_ns, int64_t end_ns)
{
    LoggedTime stamps[] = {{start_ns, starts, NONE},
                           {is_an_end(start_ns, end_ns) ? end_ns : NONE, NULL, NONE}};

    local_clock_place(&run->clock, stamps, LENGTH(stamps));
    return (Interval){stamps[0].ns, stamps[1].ns < stamps[0].ns ? NONE : stamps[1].ns};
}

/* The workflow itself is the actor with no name. */
static Ident actor_named(Run *run, Span name, Span class)
{
    Event def = event_new("kepler.actor", KIND_WORKER_DEF, NONE, (Place){0});
    Span host = provenance_text(run->provenance, run->execution->cells[EXECUTION_HOST]);
    bool added;

    def.worker = sink_ident(run->sink, "worker", span_is_empty(name) ? workflow_name(run) : name);
    dict_add(&run->declared, name, &added);
    if (added) {
        int32_t limited = dict_find(&run->limits, name);

        def.data = span_is_empty(host) ? 0 : sink_ident(run->sink, "host", host);
        sink_text_if_any(run->sink, "class", class);
        sink_number(run->sink, span_of("firing_limit"),
                    limited ? run->limit_values.items[limited - 1] : NAN);
        sink_emit(run->sink, &def);
    }
    return def.worker;
}

/* Parameters may hold passwords, so only the two that say how long the run will be are stored. */
static void read_parameters(Run *run, Span director)
{
    Rows uses = provenance_rows(run->provenance, TABLE_PARAMETER_USE, run->execution->cells[KEY]);

    array_each(use, &uses) {
        Span name = entity_name(run, use->cells[ONLY_VALUE]);
        Span value = span_trim(text_of(run, TABLE_PARAMETER, use->cells[ONLY_VALUE], ONLY_VALUE));
        int64_t number;
        bool added = false;

        if (!span_to_int(value, &number) || number <= 0)
            continue;
        if (span_drop(&name, ".firingCountLimit"))
            dict_add(&run->limits, name, &added);
        else if (span_drop(&name, ".iterations") && span_same(name, director))
            sink_setting(run->sink, "iterations", value);
        if (added)
            array_push(&run->limit_values, (double)number);
    }
}

static bool is_of_workflow(const Run *run, int64_t entity)
{
    return provenance_cell(run->provenance, TABLE_ENTITY, entity, ENTITY_WORKFLOW) ==
           run->execution->cells[EXECUTION_WORKFLOW];
}

static bool is_used(const Run *run, Span director)
{
    Rows uses = provenance_rows(run->provenance, TABLE_PARAMETER_USE, run->execution->cells[KEY]);

    array_each(use, &uses) {
        if (span_same(owner_of(entity_name(run, use->cells[ONLY_VALUE])), director))
            return true;
    }
    return uses.count == 0;
}

/* A workflow that was edited has had several directors. The run's is the one whose settings it
 * used. */
static void emit_director(Run *run)
{
    Span name = {0}, class = {0};

    array_each(director, &run->provenance->tables[TABLE_DIRECTOR]) {
        Span own = entity_name(run, director->cells[KEY]);

        if (is_of_workflow(run, director->cells[KEY]) && span_is_empty(owner_of(own)) &&
            (span_is_empty(name) || is_used(run, own))) {
            name = own;
            class = provenance_text(run->provenance, director->cells[ONLY_VALUE]);
        }
    }
    class = span_after_last(class, ".");
    if (!span_is_empty(class))
        sink_setting(run->sink, "director", class);
    read_parameters(run, name);
}

static bool is_known(Run *run, const Row *row, int cell)
{
    bool answer = provenance_rows(run->provenance, TABLE_ENTITY, row->cells[cell]).count > 0;

    if (!answer)
        sink_reject_line(run->sink, run->file, (Line){.number = row->line},
                         "it refers to an actor or a port that is not in the table entity");
    return answer;
}

static void emit_firing(Run *run, const Row *row)
{
    Interval firing =
        interval_of(run, &run->firings, row->cells[FIRING_START], row->cells[FIRING_END]);
    Event event = event_of(run, "kepler.firing", KIND_SPAN, row, firing.start_ns);
    int64_t actor = row->cells[FIRING_ACTOR];

    event.worker =
        actor_named(run, entity_name(run, actor), text_of(run, TABLE_ACTOR, actor, ONLY_VALUE));
    event.data = sink_ident(run->sink, "activity", span_of("Firing"));
    event.seq = row->cells[FIRING_ORDINAL];
    event.dur_ns = firing.end_ns == NONE ? NONE : firing.end_ns - firing.start_ns;
    sink_emit(run->sink, &event);
}

static void emit_token(Run *run, const Row *row)
{
    bool is_write = row->cells[TOKEN_WRITE] == -1;
    Event event = event_of(run, is_write ? "kepler.write" : "kepler.read",
                           is_write ? KIND_SEND : KIND_RECEIVE, row,
                           local_clock_read(&run->clock, &run->tokens, row->cells[TOKEN_TIME]));
    Span port = entity_name(run, row->cells[TOKEN_PORT]);

    event.worker = actor_named(run, owner_of(port), (Span){0});
    event.data = sink_ident(run->sink, "port", port);
    event.seq = row->cells[is_write ? KEY : TOKEN_WRITE];
    event.ref = row->cells[TOKEN_FIRING];
    event.value = (double)row->cells[TOKEN_CHANNEL];
    sink_emit(run->sink, &event);
}

/* For each port of the wiring: 1 if it is written, 0 if read, -1 if tokens only pass through it. */
static int *directions_of(const Run *run, const Wiring *wiring)
{
    int *directions = xcalloc(wiring->ports.keys.count + 1, sizeof(int));
    Dict composites = {0};

    memset(directions, -1, (wiring->ports.keys.count + 1) * sizeof(int));
    array_each(port, &wiring->ports.keys)
        dict_add(&composites, owner_of(owner_of(*port)), NULL);
    array_each(port, &run->provenance->tables[TABLE_PORT]) {
        Span name = entity_name(run, port->cells[KEY]);

        if (is_of_workflow(run, port->cells[KEY]) && !dict_find(&composites, owner_of(name)))
            directions[dict_find(&wiring->ports, name)] = port->cells[ONLY_VALUE] == 1;
    }
    dict_free(&composites);
    return directions;
}

static void emit_link(Run *run, const Plug *from, const Plug *to)
{
    Event event = event_new("kepler.link", KIND_LINK, NONE, (Place){0});

    actor_named(run, owner_of(span_of(from->port)), (Span){0});
    event.worker = actor_named(run, owner_of(span_of(to->port)), (Span){0});
    event.data = sink_ident(run->sink, "port", span_of(to->port));
    event.peer = sink_ident(run->sink, "port", span_of(from->port));
    event.seq = to->channel;
    event.ref = from->channel;
    sink_emit(run->sink, &event);
}

static void emit_links(Run *run)
{
    Span model = text_of(run, TABLE_DATA, run->execution->cells[EXECUTION_MODEL], ONLY_VALUE);
    Wiring wiring = {0};

    if (span_is_empty(model) || !wiring_read(&wiring, model))
        sink_remark(
            run->sink, "links",
            "the workflow's MoML is missing or cut, so a link may show only once it is read");

    int *directions = directions_of(run, &wiring);
    array_each(from, &wiring.plugs) {
        array_each(to, &wiring.plugs) {
            if (from->relation == to->relation &&
                directions[dict_find(&wiring.ports, span_of(from->port))] == 1 &&
                directions[dict_find(&wiring.ports, span_of(to->port))] == 0)
                emit_link(run, from, to);
        }
    }
    free(directions);
    wiring_free(&wiring);
}

static bool has_ended(const Provenance *provenance, const Row *execution)
{
    return is_an_end(execution->cells[EXECUTION_START], execution->cells[EXECUTION_END]) &&
           !span_equals_nocase(provenance_text(provenance, execution->cells[EXECUTION_TYPE]),
                               "running");
}

static void emit_bounds(Run *run)
{
    const Row *execution = run->execution;
    Rows errors = provenance_rows(run->provenance, TABLE_ERROR, execution->cells[KEY]);
    Span type = provenance_text(run->provenance, execution->cells[EXECUTION_TYPE]);
    Interval bounds = interval_of(run, &run->firings, execution->cells[EXECUTION_START],
                                  execution->cells[EXECUTION_END]);
    Event event = event_of(run, "kepler.start", KIND_ENGINE_START, execution, bounds.start_ns);

    run->tokens = run->firings;
    sink_emit(run->sink, &event);
    if (has_ended(run->provenance, execution) && bounds.end_ns != NONE) {
        event = event_of(run, "kepler.stop", KIND_ENGINE_STOP, execution, bounds.end_ns);
        event.value = errors.count > 0 || span_equals_nocase(type, "error");
        sink_emit(run->sink, &event);
    }
    array_each(row, &errors) {
        Span where = entity_name(run, row->cells[ERROR_ENTITY]);
        char *topic = xasprintf("error %zu", (size_t)(row - errors.items) + 1);

        sink_note(run->sink, topic, "%.*s failed: %.*s",
                  SPAN_ARGS(span_is_empty(where) ? workflow_name(run) : where),
                  SPAN_ARGS(provenance_text(run->provenance, row->cells[ERROR_MESSAGE])));
        free(topic);
    }
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const Provenance *provenance = source->details;
    const SourceFile *file = source->files.items;
    Run run = {provenance,
               &provenance->tables[TABLE_EXECUTION].items[file->role],
               sink,
               file,
               {options->zone}};
    Rows firings = provenance_rows(provenance, TABLE_FIRING, run.execution->cells[KEY]);
    Rows tokens = provenance_rows(provenance, TABLE_TOKEN, run.execution->cells[KEY]);

    sink_setting(sink, "spans_are_firings", span_of("1"));
    sink_setting(sink, "application", workflow_name(&run));
    emit_bounds(&run);
    emit_director(&run);
    array_each(firing, &firings) {
        if (is_known(&run, firing, FIRING_ACTOR))
            emit_firing(&run, firing);
    }
    array_each(token, &tokens) {
        if (is_known(&run, token, TOKEN_PORT))
            emit_token(&run, token);
    }
    emit_links(&run);
    local_clock_tell(&run.clock, sink);
    array_each(row, &provenance->bad_rows)
        sink_reject_line(sink, file, (Line){.number = row->line}, row->reason);
    if (provenance->is_cut)
        sink_setting(sink, "log_stops_short", span_of("1"));
    dict_free(&run.declared);
    dict_free(&run.limits);
    free(run.limit_values.items);
}

/* Its own rows alone, so that it does not grow with other runs. An end adds a byte. */
static int64_t size_of(const Provenance *provenance, const Row *execution)
{
    Rows firings = provenance_rows(provenance, TABLE_FIRING, execution->cells[KEY]);
    size_t rows =
        1 + firings.count + provenance_rows(provenance, TABLE_TOKEN, execution->cells[KEY]).count;
    int64_t bytes = 64 * (int64_t)rows + has_ended(provenance, execution);

    array_each(firing, &firings)
        bytes += is_an_end(firing->cells[FIRING_START], firing->cells[FIRING_END]);
    return bytes;
}

void kepler_add_sources(Folder *folder, Provenance *provenance, Span name, const Site *site)
{
    bool has_several = provenance->tables[TABLE_EXECUTION].count > 1;
    int index = 0;

    provenance_index(provenance);
    array_each(execution, &provenance->tables[TABLE_EXECUTION]) {
        Source *source = folder_add_source(folder, &kepler_parser, name, site);
        const char *slash = strrchr(site->shown, '/');

        if (has_several) {
            free(source->name);
            source->name = xasprintf("%.*s/%" PRId64, SPAN_ARGS(name), execution->cells[KEY]);
            source->top_length = name.length;
        }
        source->uid = xasprintf("%" PRId64 "@%" PRId64, execution->cells[KEY],
                                execution->cells[EXECUTION_START] / MILLISECOND);
        source->bytes = size_of(provenance, execution);
        source->details = provenance;
        source->free_details = provenance_release;
        provenance->users++;
        /* The file's role says which execution it is. */
        array_push(&source->files,
                   (SourceFile){index++, xstrdup(site->path),
                                xstrdup(slash ? slash + 1 : site->shown), xstrdup(site->shown)});
    }
}

static bool wants(Span name, Span head)
{
    static const char *const signs[] = {
        "PostgreSQL database dump", "MySQL dump",    "MariaDB dump", "SET DATABASE ",
        "CREATE SCHEMA PUBLIC",     "CREATE TABLE ", "INSERT INTO "};

    (void)name;
    for (size_t i = 0; i < LENGTH(signs); i++) {
        if (span_contains(head, signs[i]))
            return true;
    }
    return span_starts_with(head, "COPY ");
}

static void find(Folder *folder)
{
    array_each(entry, &folder->entries) {
        if (!entry->is_file || entry->is_claimed || folder_is_owned(folder) ||
            !wants((Span){0}, folder_head(folder, entry)))
            continue;

        Provenance *provenance = provenance_new();
        Site site = site_inside(&folder->site, entry->name);
        size_t before = folder->sources.count;
        Error error;

        bool ok = dump_read(site.path, folder_head(folder, entry), provenance, &error);
        if (ok)
            kepler_add_sources(folder, provenance, name_stem(span_of(entry->name)), &site);
        if (ok && folder->sources.count == before && provenance->bad_rows.count > 0 &&
            provenance->tables[TABLE_FIRING].count > 0) {
            ok = fail(&error, "%s has Kepler's firings, but no row of workflow_exec", site.shown);
            error_hint(&error, "it may be cut short");
        }
        if (!ok)
            array_push(&folder->failures, error);
        entry->is_claimed = !ok || folder->sources.count > before;
        provenance_release(provenance);
        site_free(&site);
    }
}

static bool explain(Span name, Span head, Buffer *why)
{
    if (wants(name, head))
        buffer_add(why, "it is SQL, but has no rows of Kepler's table workflow_exec");
    return why->length > 0;
}

const Parser kepler_parser = {
    "kepler",
    "SQL dumps of Kepler's provenance database",
    wants,
    find,
    parse,
    .known_by = "the statements of an SQL dump, with rows of the table workflow_exec",
    .explain = explain,
};
