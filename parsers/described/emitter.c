#include "parsers/described/emitter.h"

#include "parsers/described/row_times.h"

/* What is known so far of a task and its latest attempt, or of a worker. */
struct Subject {
    bool is_task, is_worker, is_declared;
    int32_t try;
    int64_t ordinal;
    Kind step; /* the furthest, from KIND_ATTEMPT_PREPARE to KIND_ATTEMPT_DONE */
    bool is_dispatched, has_started, has_succeeded, is_continued;
    Ident category;
    int64_t start_ns, last_ns;
    double exit_code, memory_bytes, memory_at_most_bytes;
    Place place;
};

typedef struct {
    Emitter *emitter;
    const Matcher *matcher;
    const Fact *fact;
    Place place;
    Ident task, worker;
} Telling;

static bool has_reached(Kind step, Kind goal)
{
    return kind_step(step) >= kind_step(goal);
}

static Subject *subject_of(Emitter *emitter, Ident ident)
{
    array_reach(&emitter->subjects, ident, (Subject){0});
    return &emitter->subjects.items[ident];
}

static Ident ident_in(const Telling *telling, Slot slot, const char *domain)
{
    Span text = telling->fact->slots[slot].text;
    return span_is_empty(text) ? 0 : sink_ident(telling->emitter->sink, domain, text);
}

static Ident declare_task(Emitter *emitter, Ident task, Place place)
{
    Subject *own = subject_of(emitter, task);

    if (task != 0 && !own->is_task)
        *own = (Subject){.is_task = true, .ordinal = ++emitter->tasks, .place = place};
    return task;
}

static int64_t ns_in(const Telling *telling, Slot slot)
{
    return telling->fact->slots[slot].ns;
}

static double number_in(const Telling *telling, Slot slot)
{
    return telling->fact->slots[slot].number;
}

/* False if the fact has none of that group. */
static bool add_attrs(const Telling *telling, AttrGroup group)
{
    const EventSpec *spec = telling->fact->spec;
    Subject *task = subject_of(telling->emitter, telling->task);
    bool has_any = false;

    for (size_t i = 0; i < spec->attrs.count; i++) {
        const Value *value = &telling->matcher->attrs.items[telling->fact->first_attr + i];
        Span key = span_of(spec->attrs.items[i].key);

        if (spec->attrs.items[i].group != group || span_is_empty(value->text))
            continue;
        /* Of several readings of one attempt's memory, the highest counts. */
        double *highest = span_equals(key, "memory_bytes")           ? &task->memory_bytes
                          : span_equals(key, "memory_at_most_bytes") ? &task->memory_at_most_bytes
                                                                     : NULL;
        if (group == GROUP_USAGE && highest != NULL) {
            if (value->number < *highest)
                continue;
            *highest = value->number;
        }
        if (isnan(value->number))
            sink_text(telling->emitter->sink, key, value->text);
        else
            sink_number(telling->emitter->sink, key, value->number);
        has_any = true;
    }
    return has_any;
}

static Event inferred(Emitter *emitter, Ident task, Kind kind, int64_t time_ns)
{
    const Subject *own = subject_of(emitter, task);
    Event event = event_new("runsilo.inferred", kind, time_ns, own->place);

    event.task = task;
    event.seq = own->try;
    return event;
}

static void emit_done(Emitter *emitter, Event *event, const char *outcome)
{
    Subject *task = subject_of(emitter, event->task);

    if (!isnan(event->value))
        task->exit_code = event->value;
    if (outcome == NULL)
        outcome = task->step == KIND_ATTEMPT_ABORT ? "cancelled"
                  : fabs(task->exit_code) > 0      ? "failed"
                                                   : "succeeded";
    task->step = KIND_ATTEMPT_DONE;
    task->has_succeeded = strcmp(outcome, "succeeded") == 0;
    event->data = sink_ident(emitter->sink, "outcome", span_of(outcome));
    sink_emit(emitter->sink, event);
}

/* An attempt that has ended is done. One that has not is lost, if another takes its place. */
static void close_attempt(Emitter *emitter, Ident task, int64_t replaced_ns)
{
    const Subject *own = subject_of(emitter, task);
    bool has_ended = has_reached(own->step, KIND_ATTEMPT_END);

    if (own->try == 0 || own->step == KIND_ATTEMPT_DONE || (!has_ended && replaced_ns == NONE))
        return;

    Event event = inferred(emitter, task, KIND_ATTEMPT_DONE,
                           has_ended ? own->last_ns : later(own->last_ns, replaced_ns));
    emit_done(emitter, &event, has_ended ? NULL : "lost");
}

static void begin_attempt(Emitter *emitter, Ident task, int64_t time_ns)
{
    Subject *own = subject_of(emitter, task);

    close_attempt(emitter, task, time_ns);
    own->try++;
    own->step = KIND_NONE;
    own->is_dispatched = own->has_started = false;
    own->last_ns = NONE;
    own->exit_code = NAN;
    own->memory_bytes = own->memory_at_most_bytes = 0;
}

static void emit_timeless(const Telling *telling, Kind kind, AttrGroup group)
{
    Event event = event_named(telling->fact->slots[SLOT_NAME].text, kind, NONE, telling->place);

    event.task = telling->task;
    event.seq = subject_of(telling->emitter, telling->task)->try;
    if (event.seq > 0 && add_attrs(telling, group))
        sink_emit(telling->emitter->sink, &event);
}

static Ident reason_of(const Telling *telling)
{
    const Fact *fact = telling->fact;
    Ident reason = ident_in(telling, SLOT_REASON, "reason");

    if (reason != 0 || fact->outcome == NULL || strcmp(fact->outcome, "succeeded") == 0)
        return reason;
    return ident_in(telling, SLOT_OUTCOME, "reason");
}

static void emit_step(const Telling *telling, Kind kind, int64_t time_ns)
{
    Emitter *emitter = telling->emitter;
    Subject *task = subject_of(emitter, telling->task);

    if (kind == KIND_ATTEMPT_START && !task->is_dispatched)
        emit_step(telling, KIND_ATTEMPT_DISPATCH, time_ns);
    if (kind == KIND_ATTEMPT_DONE && task->has_started &&
        !has_reached(task->step, KIND_ATTEMPT_END))
        emit_step(telling, KIND_ATTEMPT_END, time_ns);

    Event event = event_named(telling->fact->slots[SLOT_NAME].text, kind, time_ns, telling->place);
    event.task = telling->task;
    event.worker = kind == KIND_ATTEMPT_READY ? 0 : telling->worker;
    event.seq = task->try;
    task->last_ns = later(task->last_ns, time_ns);
    task->place = telling->place;
    task->is_dispatched |= kind == KIND_ATTEMPT_DISPATCH;
    task->has_started |= kind == KIND_ATTEMPT_START;
    task->start_ns = kind == KIND_ATTEMPT_START ? time_ns : task->start_ns;
    if (kind == KIND_ATTEMPT_READY || kind == KIND_ATTEMPT_DISPATCH)
        add_attrs(telling, GROUP_REQUEST);
    if (kind == KIND_ATTEMPT_DISPATCH)
        event.value = number_in(telling, SLOT_CORES);
    if (kind == KIND_ATTEMPT_ABORT)
        event.data = reason_of(telling);
    if (kind == KIND_ATTEMPT_END)
        task->exit_code = event.value = number_in(telling, SLOT_EXIT_CODE);
    if (kind == KIND_ATTEMPT_DONE) {
        event.value = number_in(telling, SLOT_EXIT_CODE);
        event.peer = reason_of(telling);
        emit_done(emitter, &event, telling->fact->outcome);
    } else {
        task->step = kind == KIND_ATTEMPT_REQUEUE ? KIND_ATTEMPT_DISPATCH : kind;
        sink_emit(emitter->sink, &event);
    }
}

/* The number that a row gives its attempt, or 0. */
static int32_t try_of(const Fact *fact)
{
    double try = fact->slots[SLOT_TRY].number;
    return try >= 1 && try < INT32_MAX ? (int32_t)
    try:
        0;
}

/* Where a format numbers its tries, a name may be that of several tasks at once. */
static bool shares_names(const Fact *fact)
{
    return fact->spec->slots[SLOT_TRY].count > 0;
}

static Ident task_of_row(Emitter *emitter, const Fact *fact, Ident name)
{
    Namesakes *namesakes = &emitter->namesakes;
    Ident task = namesakes_latest(namesakes, name);

    if (shares_names(fact))
        task = fact->spec->shape != SHAPE_ATTEMPT
                   ? 0
                   : namesakes_take_retried(namesakes, name, try_of(fact),
                                            row_times_of(fact).first_ns);
    /* A task does not run again once it has succeeded, so a further row of its name is another's.
     */
    if (task == 0)
        task = namesakes_add(namesakes, emitter->sink, name);
    while (subject_of(emitter, task)->has_succeeded)
        task = namesakes_add(namesakes, emitter->sink, name);
    return task;
}

static void await_retry(const Telling *telling, const RowTimes *times)
{
    /* An end that is worked out from a rounded duration may be a little late. */
    int64_t slack_ns = earlier(SECOND, (times->last_ns - times->first_ns) / 50);

    namesakes_await_retry(&telling->emitter->namesakes, ident_in(telling, SLOT_TASK, "task"),
                          try_of(telling->fact),
                          (Failure){telling->task, times->last_ns - slack_ns,
                                    !isnan(number_in(telling, SLOT_EXIT_CODE))});
}

static void end_attempt(const Telling *telling, const RowTimes *times)
{
    Emitter *emitter = telling->emitter;
    Subject *task = subject_of(emitter, telling->task);

    if (times->paused_ns > 0) {
        Event usage = inferred(emitter, telling->task, KIND_ATTEMPT_USAGE, NONE);

        sink_number(emitter->sink, span_of("execution_s"),
                    (double)(times->end_ns - task->start_ns - times->paused_ns) / SECOND);
        sink_emit(emitter->sink, &usage);
    }
    /* With no end, how long it ran is unknown. */
    task->has_started &= times->end_ns != NONE;
    emit_step(telling, KIND_ATTEMPT_DONE, later(times->last_ns, task->last_ns));
    if (shares_names(telling->fact) && !subject_of(emitter, telling->task)->has_succeeded)
        await_retry(telling, times);
}

/* A row with an outcome and no time still says what became of its task. */
static void tell_timeless_attempt(const Telling *telling)
{
    Event event = inferred(telling->emitter, telling->task, KIND_TASK_DEF, NONE);
    const char *outcome = telling->fact->outcome;

    event.seq = NONE;
    sink_text_if_any(telling->emitter->sink, "state",
                     span_of(outcome && strcmp(outcome, "lost") == 0 ? "failed" : outcome));
    sink_emit(telling->emitter->sink, &event);
}

static const char *tell_attempt(const Telling *telling)
{
    RowTimes times = row_times_of(telling->fact);
    Subject *task = subject_of(telling->emitter, telling->task);
    bool is_continued = task->is_continued;

    task->is_continued = telling->fact->is_continued;
    if (times.first_ns == NONE && task->try == 0) {
        tell_timeless_attempt(telling);
        return NULL;
    }
    if (times.first_ns == NONE)
        times.ready_ns = times.first_ns = times.last_ns = task->last_ns;
    if (!is_continued) {
        begin_attempt(telling->emitter, telling->task, times.first_ns);
        if (times.ready_ns != NONE)
            emit_step(telling, KIND_ATTEMPT_READY, times.ready_ns);
        if (times.dispatch_ns != NONE)
            emit_step(telling, KIND_ATTEMPT_DISPATCH, times.dispatch_ns);
        if (times.start_ns != NONE)
            emit_step(telling, KIND_ATTEMPT_START, times.start_ns);
    }
    if (!times.is_open)
        end_attempt(telling, &times);
    return times.had_early_end ? "the attempt's end lies before its start" : NULL;
}

static void tell_step(const Telling *telling, int64_t time_ns)
{
    const Subject *task = subject_of(telling->emitter, telling->task);
    Kind kind = telling->fact->spec->kind;
    int64_t length = ns_in(telling, SLOT_DURATION);
    bool is_again = has_reached(task->step, kind) && kind != KIND_ATTEMPT_DONE &&
                    kind != KIND_ATTEMPT_REQUEUE &&
                    (kind == KIND_ATTEMPT_START || has_reached(task->step, KIND_ATTEMPT_START));

    if (task->try == 0 || is_again || task->step == KIND_ATTEMPT_DONE)
        begin_attempt(telling->emitter, telling->task, time_ns);
    if (has_reached(kind, KIND_ATTEMPT_END) && length != NONE && !task->has_started)
        emit_step(telling, KIND_ATTEMPT_START, time_ns - length);
    emit_step(telling, kind, time_ns);
    if (kind == KIND_ATTEMPT_START && length != NONE)
        emit_step(telling, KIND_ATTEMPT_END, time_ns + length);
    if (kind == KIND_ATTEMPT_END && telling->fact->outcome != NULL)
        emit_step(telling, KIND_ATTEMPT_DONE, time_ns);
}

static void tell_span(const Telling *telling, const Event *event)
{
    Emitter *emitter = telling->emitter;
    const EventSpec *spec = telling->fact->spec;
    Record record = {.type = spec->shape == SHAPE_SPAN_END ? RECORD_END
                             : event->dur_ns == NONE       ? RECORD_START
                                                           : RECORD_SLICE,
                     .lane = event->worker ? event->worker
                                           : sink_ident(emitter->sink, "worker", span_of("main")),
                     .time_ns = event->time_ns,
                     .dur_ns = event->dur_ns == NONE ? 0 : event->dur_ns,
                     .name = event->data,
                     .group = event->peer,
                     .place = event->place};

    if (emitter->tracer.sink == NULL) {
        emitter->tracer = (Tracer){emitter->sink, telling->matcher->format->name};
        tracer_start(&emitter->tracer);
    }
    tracer_add(&emitter->tracer, record);
}

static void fill_idents(const Telling *telling, Event *event)
{
    static const struct {
        Slot slot;
        const char *domain;
    } data[] = {{SLOT_FILE, "file"},       {SLOT_FUNCTION, "function"}, {SLOT_ACTIVITY, "activity"},
                {SLOT_COUNTER, "counter"}, {SLOT_KEY, "key"},           {SLOT_REASON, "reason"}};
    Kind kind = event->kind;
    bool is_of_stage = kind_has(kind, OF_STAGE);

    for (size_t i = 0; i < LENGTH(data) && event->data == 0; i++)
        event->data = ident_in(telling, data[i].slot, data[i].domain);
    if (is_of_stage || kind == KIND_WORKER_DEF)
        event->data = is_of_stage ? ident_in(telling, SLOT_STAGE, "stage")
                                  : ident_in(telling, SLOT_HOST, "host");
    if (kind == KIND_TASK_EDGE)
        event->peer =
            declare_task(telling->emitter, ident_in(telling, SLOT_PARENT, "task"), telling->place);
    else if (kind == KIND_TASK_DEF || kind == KIND_STAGE_EDGE)
        event->peer = ident_in(telling, kind == KIND_TASK_DEF ? SLOT_STAGE : SLOT_PARENT, "stage");
    else if (kind == KIND_SPAN)
        event->peer = ident_in(telling, SLOT_OPERATOR, "operator");
    else
        event->peer = ident_in(telling, SLOT_FROM, "worker");
}

static void tell_other(const Telling *telling, int64_t time_ns)
{
    static const Slot values[] = {SLOT_VALUE, SLOT_BYTES, SLOT_CORES, SLOT_EXIT_CODE};
    Emitter *emitter = telling->emitter;
    const Fact *fact = telling->fact;
    Kind kind = fact->spec->kind;
    Event event =
        event_named(fact->slots[SLOT_NAME].text, kind,
                    kind_has(kind, IS_TIMED) || kind == KIND_NONE ? time_ns : NONE, telling->place);

    event.task = telling->task;
    event.worker = telling->worker;
    event.dur_ns =
        known(ns_in(telling, SLOT_DURATION), shifted(ns_in(telling, SLOT_END), time_ns, -1));
    if (!isnan(number_in(telling, SLOT_SEQ)))
        event.seq = (int64_t)number_in(telling, SLOT_SEQ);
    for (size_t i = 0; i < LENGTH(values) && isnan(event.value); i++)
        event.value = number_in(telling, values[i]);
    fill_idents(telling, &event);
    if (kind == KIND_SPAN) {
        tell_span(telling, &event);
    } else if (kind != KIND_TASK_EDGE || (event.peer != 0 && event.peer != event.task)) {
        if (kind == KIND_TASK_DEF && event.seq != NONE)
            subject_of(emitter, event.task)->ordinal = event.seq;
        subject_of(emitter, event.worker)->is_declared |= kind == KIND_WORKER_DEF && event.data;
        emitter->has_edges |= kind == KIND_TASK_EDGE || kind == KIND_TASK_READS;
        emitter->has_engine |= kind == KIND_ENGINE_START || kind == KIND_ENGINE_STOP;
        if (kind_has(kind, OF_KEY))
            sink_text(emitter->sink, span_of("value"), fact->slots[SLOT_VALUE].text);
        add_attrs(telling, GROUP_ATTRS);
        sink_emit(emitter->sink, &event);
    }
}

static int64_t time_of(const Fact *fact)
{
    return known(fact->slots[SLOT_TIME].ns, fact->slots[SLOT_START].ns);
}

const char *emitter_objection(const Fact *fact)
{
    Kind kind = fact->spec->kind;
    int64_t end_ns = fact->slots[SLOT_END].ns;

    if (span_is_empty(fact->slots[SLOT_TASK].text) &&
        (kind_has(kind, OF_TASK) || kind == KIND_TASK_RUNS))
        return "it names no task";
    if (fact->spec->shape == SHAPE_ATTEMPT) {
        bool has_outcome = !span_is_empty(fact->slots[SLOT_OUTCOME].text) && !fact->is_outcome_odd;
        return has_outcome || row_times_of(fact).first_ns != NONE ? NULL
                                                                  : "the attempt has no time";
    }
    if (time_of(fact) == NONE && kind_has(kind, IS_TIMED))
        return "it has no time";
    if (kind_step(kind) == 0 && fact->slots[SLOT_DURATION].ns == NONE && end_ns != NONE &&
        end_ns < time_of(fact))
        return "it ends before it starts";
    return NULL;
}

const char *emitter_add(Emitter *emitter, const Matcher *matcher, const Fact *fact, Place place)
{
    Telling telling = {emitter, matcher, fact, place};
    Kind kind = fact->spec->kind;
    Ident name = ident_in(&telling, SLOT_TASK, "task");
    bool is_detail = kind == KIND_ATTEMPT_INFO || kind == KIND_ATTEMPT_USAGE;
    const char *objection = NULL;

    if (name != 0 && (fact->spec->shape == SHAPE_ATTEMPT || shares_names(fact)))
        telling.task = task_of_row(emitter, fact, name);
    else
        telling.task = namesakes_latest(&emitter->namesakes, name);
    if (telling.task == 0)
        telling.task = name;
    /* A detail of an attempt makes no task where there is no attempt. */
    if (!is_detail)
        declare_task(emitter, telling.task, place);
    telling.worker = ident_in(&telling, SLOT_WORKER, "worker");
    subject_of(emitter, telling.worker)->is_worker = true;

    Ident category = ident_in(&telling, SLOT_CATEGORY, "category");
    if (category != 0)
        subject_of(emitter, telling.task)->category = category;
    if (fact->spec->shape == SHAPE_ATTEMPT)
        objection = tell_attempt(&telling);
    else if (kind_step(kind) > 0)
        tell_step(&telling, time_of(fact));
    else if (!is_detail)
        tell_other(&telling, time_of(fact));
    if ((is_detail || kind_step(kind) > 0) && fact->spec->attrs.count > 0) {
        emit_timeless(&telling, KIND_ATTEMPT_USAGE, GROUP_USAGE);
        emit_timeless(&telling, KIND_ATTEMPT_INFO, GROUP_ATTRS);
    }
    return objection;
}

void emitter_finish(Emitter *emitter)
{
    Sink *sink = emitter->sink;
    bool has_open_attempts = false;

    for (Ident ident = 1; (size_t)ident < emitter->subjects.count; ident++) {
        const Subject *own = &emitter->subjects.items[ident];
        Event event = event_new("runsilo.inferred", own->is_task ? KIND_TASK_DEF : KIND_WORKER_DEF,
                                NONE, own->place);

        if (own->is_task) {
            close_attempt(emitter, ident, NONE);
            has_open_attempts |= own->try > 0 && own->step != KIND_ATTEMPT_DONE;
            event.task = ident, event.data = own->category, event.seq = own->ordinal;
            if (!emitter->has_edges)
                sink_number(sink, span_of("parents_known"), 0);
            sink_emit(sink, &event);
        } else if (own->is_worker && !own->is_declared) {
            char *host = xstrdup(sink_ident_value(sink, ident).data);

            event.worker = ident, event.data = sink_ident(sink, "host", span_of(host));
            sink_emit(sink, &event);
            free(host);
        }
    }
    if (emitter->tasks > 0 && !emitter->has_edges)
        sink_remark(sink, "edges", "the log does not say which tasks depend on which");
    if (has_open_attempts && !emitter->has_engine)
        sink_setting(sink, "log_stops_short", span_of("1"));
    if (emitter->tracer.sink != NULL)
        tracer_finish(&emitter->tracer);
    free(emitter->subjects.items);
    namesakes_free(&emitter->namesakes);
}
