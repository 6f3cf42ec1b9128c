#include "parsers/chrome/tensorflow_ops.h"

/* Keep these messages apart from each other, and from flows. */
enum {
    SCOPE_INPUT = 1,
    SCOPE_LAUNCH
};

bool ops_is_op(const Json *event)
{
    return span_equals(json_text(event, "cat"), "Op") &&
           json_member(json_member(event, "args"), "op");
}

/* The length of a final separator and digits, or 0. */
static size_t numbered_end(Span name, char separator)
{
    size_t at = name.length;

    while (at > 0 && is_digit(name.data[at - 1]))
        at--;
    return at > 0 && at < name.length && name.data[at - 1] == separator ? name.length - at + 1 : 0;
}

void ops_add(Ops *ops, Tracer *tracer, const Json *event, Record *slice)
{
    Sink *sink = tracer->sink;
    const Json *args = json_member(event, "args");

    slice->name = tracer->screen ? sink_ident(sink, "function", json_text(args, "op"))
                                 : sink_ident(sink, "activity", span_of("Processing"));
    slice->group = sink_ident(sink, "operator", json_text(args, "op"));
    array_push(&ops->uses, (OpUse){*slice, dict_add(&ops->nodes, json_text(args, "name"), NULL)});
    json_each(arg, args) {
        Span input = arg->text;
        bool is_control = span_skip(&input, "^");

        input.length -= numbered_end(input, ':');
        if (span_starts_with(arg->key, "input"))
            array_push(&ops->uses,
                       (OpUse){*slice, dict_add(&ops->nodes, input, NULL), true, is_control});
    }
}

/* The optimiser renames an op by putting _N after a part of its path. 0 unless one op fits. */
static int32_t renamed_node(const Ops *ops, const bool *has_run, Span name)
{
    Buffer form = {0};
    int32_t found = 0, fits = 0;

    for (size_t end = 1; end <= name.length; end++) {
        size_t cut = end == name.length || name.data[end] == '/'
                         ? numbered_end((Span){name.data, end}, '_')
                         : 0;

        form.length = 0;
        buffer_add_bytes(&form, name.data, end - cut);
        buffer_add_span(&form, span_from(name, end));

        int32_t node = cut ? dict_find(&ops->nodes, buffer_span(&form)) : 0;
        if (has_run[node])
            found = node, fits++;
    }
    buffer_free(&form);
    return fits == 1 ? found : 0;
}

static Span process_name(const Lanes *lanes, Lane lane)
{
    return lanes->processes.items[lanes->threads.items[lane - 1].process - 1].name;
}

/* A GPU's work is listed under its own stream, and again under stream:all. */
static void mark_repeats(Lanes *lanes, Sink *sink)
{
    bool has_streams = false;

    array_each(process, &lanes->processes)
        has_streams |= process->is_used && span_contains(process->name, "/stream:") &&
                       !span_contains(process->name, "/stream:all");
    array_each(process, &lanes->processes) {
        process->only_repeats =
            has_streams && process->is_used && span_contains(process->name, "/stream:all");
        if (process->only_repeats)
            sink_note(
                sink, "repeats",
                "%.*s repeats the GPU's streams, so its events are kept but count as no activity",
                SPAN_ARGS(process->name));
    }
}

static void add_half(Tracer *tracer, const OpUse *use, RecordType type, int64_t time_ns, Lane scope,
                     int32_t node)
{
    const char *name = scope == SCOPE_LAUNCH || use->is_control ? "ControlMessage" : "DataMessage";

    tracer_add(tracer, (Record){type, use->slice.lane, time_ns, .key = node, .scope = scope,
                                .place = use->slice.place,
                                .name = type == RECORD_RECEIVE
                                            ? sink_ident(tracer->sink, "activity", span_of(name))
                                            : 0});
}

void ops_finish(Ops *ops, Lanes *lanes, Tracer *tracer)
{
    bool *has_run = xcalloc(ops->nodes.keys.count + 1, sizeof(bool));

    mark_repeats(lanes, tracer->sink);
    if (ops->uses.count > 0 && tracer->screen == NULL)
        sink_setting(tracer->sink, "operators_are_functions", span_of("1"));
    array_each(use, &ops->uses) {
        Span device = process_name(lanes, use->slice.lane);

        has_run[use->node] |= !use->is_input && !span_contains(device, "/stream:") &&
                              !span_contains(device, "/memcpy");
    }
    array_each(use, &ops->uses) {
        Span device = process_name(lanes, use->slice.lane);
        int64_t start_ns = use->slice.time_ns;
        int32_t node = has_run[use->node] ? use->node : 0;

        if (use->is_input && node == 0 && !use->is_control)
            node = renamed_node(ops, has_run, dict_key(&ops->nodes, use->node));
        if (node == 0)
            continue;
        if (use->is_input) {
            add_half(tracer, use, RECORD_RECEIVE, start_ns, SCOPE_INPUT, node);
        } else if (span_contains(device, "/stream:") || span_contains(device, "/memcpy")) {
            /* A kernel may start before the op that launched it has returned. */
            add_half(tracer, use, RECORD_RECEIVE, start_ns, SCOPE_LAUNCH, node);
        } else {
            add_half(tracer, use, RECORD_OFFER, start_ns, SCOPE_LAUNCH, node);
            add_half(tracer, use, RECORD_OFFER, start_ns + use->slice.dur_ns, SCOPE_INPUT, node);
        }
    }
    free(has_run);
    free(ops->uses.items);
    dict_free(&ops->nodes);
}
