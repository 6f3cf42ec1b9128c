/*
 * Pairs starts with ends, lane by lane, and gives each span its ordinal and its caller's. Where
 * spans are calls, it also states what their nesting shows: each one's path and exclusive time.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "parsers/common/tracer/tracer.h"

#define OPEN_NAMED 5

/*
 * Where nearly every call has a path of its own, stating them would double a trace. Past this many,
 * a new path has only its function, and SQL works the call tree out from the nesting.
 */
#define MOST_WHOLE_PATHS 50000
#define CALLER_UNSTATED (-1)

typedef struct {
    Record record;
    int64_t seq, caller;
    int64_t end_arguments;
    int32_t path;
    double inner_ns; /* in the calls that it has made */
} Opening;

typedef struct {
    int32_t caller;
    Ident function;
    int32_t is_recursive;
} Path;

struct Stack {
    ARRAY(Opening) open;
    int64_t entries, now_ns;
    Dict functions;
    ARRAY(int32_t) calls; /* by function */
};

/* Of slices that start together, the longer holds the shorter. All else keeps its order. */
int activities_compare(const void *a, const void *b)
{
    const Record *x = a, *y = b;
    int64_t x_ns = x->type == RECORD_SLICE ? x->dur_ns : INT64_MAX;
    int64_t y_ns = y->type == RECORD_SLICE ? y->dur_ns : INT64_MAX;

    return x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns)
           : x_ns != y_ns           ? COMPARE(y_ns, x_ns)
                                    : COMPARE(x->order, y->order);
}

static bool has_calls(const Tracer *tracer)
{
    return tracer->lanes != NULL && !tracer->overlaps && tracer->reducer == NULL;
}

/* Whether a call of the same function is under way. A slice may have ended below a longer one. */
static bool is_recursive(const Stack *stack, const Record *call)
{
    for (size_t i = stack->open.count; i-- > 0;) {
        const Record *outer = &stack->open.items[i].record;

        if (outer->name == call->name &&
            (outer->type != RECORD_SLICE || outer->time_ns + outer->dur_ns > call->time_ns))
            return true;
    }
    return false;
}

/* How many calls of its function are on the stack. With none, a deep stack needs no search. */
static int32_t *stacked_calls(Stack *stack, const Record *call)
{
    int32_t number = dict_add(&stack->functions, DICT_KEY(call->name), NULL);

    array_reach(&stack->calls, number, 0);
    return &stack->calls.items[number];
}

static int32_t enter_path(Tracer *tracer, Stack *stack, const Record *call)
{
    Path key = {stack->open.count ? array_last(&stack->open)->path : 0, call->name,
                (*stacked_calls(stack, call))++ > 0 && is_recursive(stack, call)};

    if (tracer->paths.keys.count >= MOST_WHOLE_PATHS && !dict_find(&tracer->paths, DICT_KEY(key)))
        key.caller = CALLER_UNSTATED;
    return dict_add(&tracer->paths, DICT_KEY(key), NULL);
}

/* A path is declared with the first of its calls to leave. */
static void declare_path(Tracer *tracer, const Event *call)
{
    Event event = event_new("runsilo.span.path", KIND_SPAN_PATH, NONE, (Place){0});
    Path path;

    array_reach(&tracer->is_path_declared, call->path, false);
    if (tracer->is_path_declared.items[call->path])
        return;
    tracer->is_path_declared.items[call->path] = true;
    memcpy(&path, dict_key(&tracer->paths, call->path).data, sizeof(path));
    event.seq = call->path;
    event.ref = path.caller ? path.caller : NONE;
    event.data = path.function;
    event.value = path.is_recursive;
    if (call->dur_ns != NONE) {
        sink_number(tracer->sink, span_of("first_inclusive"), (double)call->dur_ns);
        sink_number(tracer->sink, span_of("first_exclusive"), call->value);
    }
    sink_emit(tracer->sink, &event);
}

static void emit_span(Tracer *tracer, const Opening *opening, int64_t dur_ns)
{
    Event event = tracer_event(tracer, &opening->record, KIND_SPAN);

    event.dur_ns = dur_ns;
    event.peer = opening->record.group;
    event.seq = opening->seq;
    event.ref = opening->caller;
    event.path = opening->path;
    if (opening->path != 0 && dur_ns != NONE)
        event.value = fmax(0, (double)dur_ns - opening->inner_ns);
    if (opening->path != 0)
        declare_path(tracer, &event);
    arguments_give(&tracer->arguments, opening->record.arguments, tracer->sink);
    arguments_give(&tracer->arguments, opening->end_arguments, tracer->sink);
    sink_emit(tracer->sink, &event);
}

static void count_open(Tracer *tracer, const Record *record)
{
    Span name = record->name ? sink_ident_value(tracer->sink, record->name) : span_of("unnamed");

    if (++tracer->open_count <= OPEN_NAMED)
        buffer_printf(&tracer->open_names, "%s%.*s", tracer->open_count > 1 ? ", " : "",
                      SPAN_ARGS(name));
    else if (tracer->open_count == OPEN_NAMED + 1)
        buffer_add(&tracer->open_names, ", ...");
}

/* `end_ns` is NONE for a slice, whose end is known, and for a start that has no end. */
static void leave(Tracer *tracer, Opening *opening, int64_t end_ns)
{
    const Record *record = &opening->record;
    int64_t dur_ns = record->type == RECORD_SLICE ? record->dur_ns
                     : end_ns == NONE             ? NONE
                                                  : end_ns - record->time_ns;

    if (opening->path != 0)
        --*stacked_calls(&tracer->stacks.items[record->lane], record);
    if (dur_ns == NONE)
        count_open(tracer, record);
    else if (opening->path != 0 && opening->caller != NONE)
        opening[-1].inner_ns += (double)dur_ns;
    if (tracer->reducer != NULL)
        reducer_leave(tracer->reducer, record->lane, opening->seq, dur_ns);
    else
        emit_span(tracer, opening, dur_ns);
}

static void leave_slices(Tracer *tracer, Stack *stack, int64_t now_ns)
{
    for (; stack->open.count > 0; stack->open.count--) {
        Opening *top = array_last(&stack->open);

        if (top->record.type != RECORD_SLICE || top->record.time_ns + top->record.dur_ns > now_ns)
            break;
        leave(tracer, top, NONE);
    }
}

static void begin(Tracer *tracer, Stack *stack, const Record *record)
{
    leave_slices(tracer, stack, record->time_ns);

    Opening opening = {*record, ++stack->entries,
                       stack->open.count ? array_last(&stack->open)->seq : NONE};
    if (has_calls(tracer))
        opening.path = enter_path(tracer, stack, record);
    array_push(&stack->open, opening);
    if (tracer->renames_ends && record->type == RECORD_START) {
        array_reach(&tracer->is_start_name, record->name, false);
        tracer->is_start_name.items[record->name] = true;
    }
    if (tracer->reducer != NULL)
        reducer_enter(tracer->reducer, record, opening.seq, opening.caller);
}

/* The latest start of its name, and where activities overlap, of its operator if there is one. */
static Opening *opening_for(const Tracer *tracer, Stack *stack, const Record *end)
{
    Opening *same_name = NULL;
    bool is_known =
        (size_t)end->name < tracer->is_start_name.count && tracer->is_start_name.items[end->name];
    Ident name = tracer->renames_ends && !is_known ? 0 : end->name;

    for (size_t i = stack->open.count; i-- > 0;) {
        Opening *opening = &stack->open.items[i];
        const Record *start = &opening->record;

        if (start->type != RECORD_START || (name && start->name && start->name != name))
            continue;
        if (!tracer->overlaps || start->group == end->group)
            return opening;
        same_name = same_name ? same_name : opening;
    }
    return same_name;
}

static void end(Tracer *tracer, Stack *stack, const Record *record)
{
    leave_slices(tracer, stack, record->time_ns);

    Opening *opening = opening_for(tracer, stack, record);
    if (opening == NULL) {
        tracer_fault(tracer, record, FAULT_END_ALONE);
        tracer_take_instant(tracer, record);
        return;
    }
    /* Calls nest, so any that are still open inside this one have lost their exits. */
    for (; !tracer->overlaps && array_last(&stack->open) > opening; stack->open.count--)
        leave(tracer, array_last(&stack->open), NONE);
    opening->end_arguments = record->arguments;
    leave(tracer, opening, record->time_ns);
    memmove(opening, opening + 1, (size_t)(array_last(&stack->open) - opening) * sizeof(*opening));
    stack->open.count--;
}

/* Whether a record belongs before some that the lane has had. */
static bool is_late(const Stack *stack, const Record *record)
{
    const Record *top = stack->open.count ? &array_last(&stack->open)->record : NULL;

    return record->time_ns < stack->now_ns ||
           (top != NULL && top->type == RECORD_SLICE && record->type == RECORD_SLICE &&
            record->time_ns == top->time_ns && record->dur_ns > top->dur_ns);
}

/* A slice that was written when it ended becomes the caller of the calls that came before it. */
static bool begin_late(Tracer *tracer, Stack *stack, const Record *slice)
{
    if (slice->type != RECORD_SLICE || tracer->reducer == NULL)
        return false;
    for (; stack->open.count > 0 && array_last(&stack->open)->record.time_ns >= slice->time_ns;
         stack->open.count--) {
        const Record *top = &array_last(&stack->open)->record;

        if (top->time_ns == slice->time_ns &&
            (top->type != RECORD_SLICE || top->dur_ns >= slice->dur_ns))
            break;
        if (top->type != RECORD_SLICE ||
            top->time_ns + top->dur_ns > slice->time_ns + slice->dur_ns)
            return false;
        leave(tracer, array_last(&stack->open), NONE);
    }
    if (!reducer_can_place(tracer->reducer, slice))
        return false;
    begin(tracer, stack, slice);
    reducer_adopt(tracer->reducer, slice->lane);
    return true;
}

static void add_late(Tracer *tracer, Stack *stack, const Record *record)
{
    if (sink_is_resumed(tracer->sink))
        sink_start_over(tracer->sink);
    else if (tracer->order == ORDER_HOPED)
        sink_fail_unsorted(tracer->sink);
    else if (!begin_late(tracer, stack, record))
        sink_reject_at(tracer->sink, record->place,
                       "it comes too far out of order for a stream; load the trace from a file");
}

void activities_add(Tracer *tracer, const Record *record)
{
    if (!tracer_keeps(tracer, record))
        return;
    if (record->type < RECORD_START || record->type > RECORD_SLICE) {
        tracer_take_instant(tracer, record);
        return;
    }
    array_reach(&tracer->stacks, record->lane, (Stack){.now_ns = INT64_MIN});

    Stack *stack = &tracer->stacks.items[record->lane];
    if ((tracer->reducer != NULL || sink_is_resumed(tracer->sink)) && is_late(stack, record))
        add_late(tracer, stack, record);
    else if (record->type == RECORD_END)
        end(tracer, stack, record);
    else
        begin(tracer, stack, record);
    stack->now_ns = later(stack->now_ns, record->time_ns);
}

void activities_close(Tracer *tracer)
{
    array_each(stack, &tracer->stacks) {
        for (; stack->open.count > 0; stack->open.count--)
            leave(tracer, array_last(&stack->open), NONE);
    }
    if (tracer->open_count > 0 && tracer->lanes != NULL)
        sink_note(tracer->sink, "open", "%" PRId64 " %s open, and in no statistic: %s",
                  tracer->open_count, tracer->open_count == 1 ? "entry is" : "entries are",
                  buffer_text(&tracer->open_names));
}

void activities_free(Tracer *tracer)
{
    array_each(stack, &tracer->stacks) {
        free(stack->open.items);
        dict_free(&stack->functions);
        free(stack->calls.items);
    }
    buffer_free(&tracer->open_names);
    free(tracer->stacks.items);
    dict_free(&tracer->paths);
    free(tracer->is_path_declared.items);
}

/* ---- Going back, after drafts ---- */

/* The dictionaries only grow, and so need no saving. */
struct SavedActivities {
    ARRAY(Stack) stacks;
    ARRAY(bool) is_path_declared;
    int64_t open_count;
    size_t open_names;
};

SavedActivities *activities_save(const Tracer *tracer)
{
    SavedActivities *saved = xcalloc(1, sizeof(*saved));

    saved->open_count = tracer->open_count;
    saved->open_names = tracer->open_names.length;
    array_each(is_declared, &tracer->is_path_declared)
        array_push(&saved->is_path_declared, *is_declared);
    array_each(stack, &tracer->stacks) {
        Stack copy = {.entries = stack->entries, .now_ns = stack->now_ns};

        array_each(opening, &stack->open)
            array_push(&copy.open, *opening);
        array_push(&saved->stacks, copy);
    }
    return saved;
}

/* The stack is empty, as activities_close() has left it. */
static void restore_stack(Stack *stack, Stack *copy)
{
    stack->entries = copy->entries;
    stack->now_ns = copy->now_ns;
    array_each(opening, &copy->open) {
        array_push(&stack->open, *opening);
        if (opening->path != 0)
            ++*stacked_calls(stack, &opening->record);
    }
    free(copy->open.items);
}

void activities_restore(Tracer *tracer, SavedActivities *saved)
{
    tracer->open_count = saved->open_count;
    tracer->open_names.length = saved->open_names;
    tracer->is_path_declared.count = 0;
    array_each(is_declared, &saved->is_path_declared)
        array_push(&tracer->is_path_declared, *is_declared);
    for (size_t lane = 0; lane < tracer->stacks.count; lane++) {
        array_reach(&saved->stacks, lane, (Stack){.now_ns = INT64_MIN});
        restore_stack(&tracer->stacks.items[lane], &saved->stacks.items[lane]);
    }
    free(saved->stacks.items);
    free(saved->is_path_declared.items);
    free(saved);
}
