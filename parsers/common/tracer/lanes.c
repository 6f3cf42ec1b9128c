#include "parsers/common/tracer/lanes.h"

#include "parsers/api/feed.h"

TracedProcess *lanes_process(Lanes *lanes, Span pid)
{
    bool added;
    int32_t number = dict_add(&lanes->process_ids, pid, &added);

    if (added)
        array_push(&lanes->processes, (TracedProcess){0});
    return &lanes->processes.items[number - 1];
}

static Span key_of(Lanes *lanes, Span pid, Span tid)
{
    lanes->key.length = 0;
    buffer_add_span(&lanes->key, pid);
    buffer_add_char(&lanes->key, '\0');
    buffer_add_span(&lanes->key, tid);
    return buffer_span(&lanes->key);
}

Lane lanes_thread(Lanes *lanes, Span pid, Span tid)
{
    bool added;
    Lane lane = dict_add(&lanes->thread_ids, key_of(lanes, pid, tid), &added);

    if (added) {
        lanes_process(lanes, pid)->is_used = lanes->is_changed = true;
        array_push(&lanes->threads,
                   (Thread){dict_find(&lanes->process_ids, pid), arena_span(&lanes->arena, tid)});
    }
    return lane;
}

void lanes_name_process(Lanes *lanes, Span pid, Span name)
{
    lanes_process(lanes, pid)->name = arena_span(&lanes->arena, name);
    lanes->is_changed = true;
}

void lanes_rank_process(Lanes *lanes, Span pid, Span rank, Ident program)
{
    TracedProcess *process = lanes_process(lanes, pid);

    process->rank = arena_span(&lanes->arena, rank);
    process->program = program;
}

void lanes_add_fact(Lanes *lanes, Span pid, const char *key, Span value)
{
    TracedProcess *process = lanes_process(lanes, pid);

    lanes->is_changed = true;
    if (strcmp(key, "host") == 0) {
        process->host = arena_span(&lanes->arena, value);
        return;
    }
    array_each(fact, &process->facts) {
        if (span_equals(fact->key, key))
            return;
    }
    array_push(&process->facts, (Pair){span_of(key), arena_span(&lanes->arena, value)});
}

Ident lanes_program(const Lanes *lanes, Lane lane)
{
    return lanes->processes.items[lanes->threads.items[lane - 1].process - 1].program;
}

/* A thread that has a name and no event is no lane. */
void lanes_name_thread(Lanes *lanes, Span pid, Span tid, Span name)
{
    bool added;
    int32_t number = dict_add(&lanes->name_keys, key_of(lanes, pid, tid), &added);

    if (added)
        array_push(&lanes->thread_names, (Span){0});
    lanes->thread_names.items[number - 1] = arena_span(&lanes->arena, name);
    lanes->is_changed = true;
}

/* How often each label is used. */
typedef struct {
    Dict labels;
    ARRAY(int) uses;
    Buffer key;
} Census;

static int *uses_of(Census *census, int32_t scope, Span id, Span name)
{
    bool added;

    census->key.length = 0;
    buffer_add_span(&census->key, DICT_KEY(scope));
    buffer_add_span(&census->key, span_is_empty(name) ? id : name);

    int32_t number = dict_add(&census->labels, buffer_span(&census->key), &added);
    if (added)
        array_push(&census->uses, 0);
    return &census->uses.items[number - 1];
}

static void add_label(Buffer *out, Census *census, int32_t scope, Span id, Span name)
{
    buffer_add_span(out, !span_is_empty(name) ? name
                         : !span_is_empty(id) ? id
                                              : span_of("unknown"));
    if (!span_is_empty(name) && *uses_of(census, scope, id, name) > 1)
        buffer_printf(out, " (%.*s)", SPAN_ARGS(id));
}

static size_t count_labels(Lanes *lanes, Census *census)
{
    size_t processes = 0;

    for (size_t i = 0; i < lanes->processes.count; i++) {
        const TracedProcess *process = &lanes->processes.items[i];

        *uses_of(census, 0, lanes->process_ids.keys.items[i], process->name) += process->is_used;
        processes += process->is_used;
    }
    for (size_t i = 0; i < lanes->threads.count; i++) {
        Thread *thread = &lanes->threads.items[i];
        int32_t named = dict_find(&lanes->name_keys, lanes->thread_ids.keys.items[i]);

        thread->name = named ? span_trim(lanes->thread_names.items[named - 1]) : (Span){0};
        ++*uses_of(census, thread->process, thread->id, thread->name);
    }
    return processes;
}

static void describe(Sink *sink, const TracedProcess *process, Span pid, Event *def)
{
    if (span_is_empty(process->rank))
        sink_text_if_any(sink, "pid", pid);
    sink_text_if_any(sink, "rank", process->rank);
    sink_text_if_any(sink, "process", process->name);
    if (process->program != 0)
        sink_text_if_any(sink, "program", sink_ident_value(sink, process->program));
    array_each(fact, &process->facts)
        sink_text(sink, fact->key, fact->value);
    if (!span_is_empty(process->host))
        def->data = sink_ident(sink, "host", process->host);
}

static Ident worker_of_feed(Sink *sink, int64_t slot, Span label)
{
    sink_text(sink, span_of("label"), label);
    return sink_numbered(sink, "worker", slot);
}

static void declare(Lanes *lanes, Sink *sink, bool is_fed)
{
    Census census = {0};
    Buffer *name = &lanes->key;
    bool names_processes = count_labels(lanes, &census) > 1 || is_fed;

    lanes->workers.count = 0;
    array_each(thread, &lanes->threads) {
        const TracedProcess *process = &lanes->processes.items[thread->process - 1];
        Span pid = dict_key(&lanes->process_ids, thread->process);
        Event def = event_new("runsilo.thread", KIND_WORKER_DEF, NONE, (Place){0});

        name->length = 0;
        if (names_processes) {
            add_label(name, &census, 0, pid, process->name);
            buffer_add_char(name, '/');
        }
        add_label(name, &census, thread->process, thread->id, thread->name);
        if (!process->only_repeats) {
            def.slot = feed_slot(SLOT_OF_LANE, (int64_t)lanes->workers.count);
            def.worker = is_fed ? worker_of_feed(sink, def.slot, buffer_span(name))
                                : sink_ident(sink, "worker", buffer_span(name));
            describe(sink, process, pid, &def);
            sink_text_if_any(sink, "tid", thread->id);
            sink_emit(sink, &def);
        }
        array_push(&lanes->workers, def.worker);
    }
    dict_free(&census.labels);
    free(census.uses.items);
    buffer_free(&census.key);
}

void lanes_declare(Lanes *lanes, Sink *sink)
{
    declare(lanes, sink, false);
}

void lanes_declare_so_far(Lanes *lanes, Sink *sink)
{
    if (lanes->is_changed)
        declare(lanes, sink, true);
    lanes->is_changed = false;
}

void lanes_free(Lanes *lanes)
{
    array_each(process, &lanes->processes)
        free(process->facts.items);
    dict_free(&lanes->process_ids);
    dict_free(&lanes->thread_ids);
    dict_free(&lanes->name_keys);
    free(lanes->processes.items);
    free(lanes->threads.items);
    free(lanes->workers.items);
    free(lanes->thread_names.items);
    arena_free(&lanes->arena);
    buffer_free(&lanes->key);
}
