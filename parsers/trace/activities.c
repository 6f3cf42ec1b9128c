/* Pairs starts with ends, lane by lane, and gives each span its ordinal and its caller's. */
#include "parsers/trace/tracer.h"

typedef struct {
    Record record;
    int64_t seq, caller;
} Opening;

typedef struct {
    ARRAY(Opening) open;
    int64_t entries;
} Stack;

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

static void emit_span(Tracer *tracer, const Opening *opening, int64_t dur_ns)
{
    Event event = tracer_event(tracer, &opening->record, KIND_SPAN);

    event.dur_ns = dur_ns;
    event.peer = opening->record.operator;
    event.seq = opening->seq;
    event.ref = opening->caller;
    sink_emit(tracer->sink, &event);
}

static void emit_instant(Tracer *tracer, const Record *record)
{
    bool is_counter = record->type == RECORD_COUNTER;
    Event event = tracer_event(tracer, record, is_counter ? KIND_COUNTER : KIND_MARK);

    event.peer = record->operator;
    event.value = is_counter ? record->value : NAN;
    sink_emit(tracer->sink, &event);
}

static void begin(Tracer *tracer, Stack *stack, const Record *record)
{
    for (; stack->open.count > 0; stack->open.count--) {
        const Record *top = &array_last(&stack->open)->record;

        if (top->type != RECORD_SLICE || top->time_ns + top->dur_ns > record->time_ns)
            break;
    }

    Opening opening = {*record, ++stack->entries,
                       stack->open.count ? array_last(&stack->open)->seq : NONE};
    array_push(&stack->open, opening);
    if (record->type == RECORD_SLICE)
        emit_span(tracer, &opening, record->dur_ns);
}

static Opening *opening_for(const Tracer *tracer, Stack *stack, const Record *end)
{
    Opening *same_name = NULL;

    for (size_t i = stack->open.count; i-- > 0;) {
        Opening *opening = &stack->open.items[i];
        const Record *start = &opening->record;

        if (start->type != RECORD_START || (tracer->ends_by_name && start->name != end->name))
            continue;
        if (!tracer->ends_by_name || start->operator== end->operator)
            return opening;
        same_name = same_name ? same_name : opening;
    }
    return same_name;
}

static void end(Tracer *tracer, Stack *stack, const Record *record)
{
    Opening *opening = opening_for(tracer, stack, record);

    if (opening == NULL) {
        tracer_fault(tracer, record, FAULT_END_ALONE);
        emit_instant(tracer, record);
        return;
    }
    emit_span(tracer, opening, record->time_ns - opening->record.time_ns);
    memmove(opening, opening + 1, (size_t)(array_last(&stack->open) - opening) * sizeof(*opening));
    stack->open.count--;
}

void activities_emit(Tracer *tracer)
{
    ARRAY(Stack) stacks = {0};

    for (Record record; sorter_next(tracer->activities, &record);) {
        while (stacks.items == NULL || stacks.count <= (size_t)record.lane)
            array_push(&stacks, (Stack){0});
        if (record.type == RECORD_START || record.type == RECORD_SLICE)
            begin(tracer, &stacks.items[record.lane], &record);
        else if (record.type == RECORD_END)
            end(tracer, &stacks.items[record.lane], &record);
        else
            emit_instant(tracer, &record);
    }
    array_each(stack, &stacks) {
        array_each(opening, &stack->open) {
            if (opening->record.type == RECORD_START)
                emit_span(tracer, opening, NONE);
        }
        free(stack->open.items);
    }
    free(stacks.items);
}
