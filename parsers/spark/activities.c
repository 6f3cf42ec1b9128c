/*
 * Lays an application out as activities and messages. The log names no thread and gives a task's
 * phases only as lengths, so this follows SnailTrail's model: docs/spark.md describes it.
 */
#include "base/clock.h"
#include "parsers/spark/spark.h"
#include "parsers/trace/tracer.h"

/* Of the scheduler delay, the part that is taken to pass before the task starts. */
#define DELAY_BEFORE_PERCENT 33

typedef struct {
    Lane lane;
    int64_t free_ns;
} Core;

typedef ARRAY(Core) Cores;

/* Something that happens at the driver, which names the stretch before it. */
typedef struct {
    int64_t time_ns;
    size_t order;
    const char *activity;
    Ident group;
    Place place;
} Instant;

typedef struct {
    Application *app;
    Tracer tracer;
    Lane driver;
    Cores *cores; /* by executor */
    ARRAY(Instant) instants;
    int64_t messages;
} Layout;

static Ident activity(Layout *layout, const char *name)
{
    return sink_ident(layout->app->sink, "activity", span_of(name));
}

/* Of those that are free, the one that was freed last. */
static Core *take_core(Layout *layout, int32_t executor, int64_t start_ns)
{
    Cores *cores = &layout->cores[executor - 1];
    Buffer *name = &layout->app->scratch;
    Core *chosen = NULL;

    array_each(core, cores) {
        if (core->free_ns < start_ns && (chosen == NULL || core->free_ns >= chosen->free_ns))
            chosen = core;
    }
    if (chosen != NULL)
        return chosen;
    name->length = 0;
    buffer_printf(name, "%s/%zu", dict_key(&layout->app->executor_ids, executor).data,
                  cores->count + 1);
    array_push(cores, (Core){sink_ident(layout->app->sink, "lane", buffer_span(name))});
    return array_last(cores);
}

static void add_message(Layout *layout, Record from, Lane receiver, int64_t arrival_ns)
{
    from = (Record){RECORD_SEND,
                    from.lane,
                    from.time_ns,
                    .key = ++layout->messages,
                    .name = activity(layout, "ControlMessage"),
                    .place = from.place};
    tracer_add(&layout->tracer, from);
    from.type = RECORD_RECEIVE;
    from.lane = receiver;
    from.time_ns = arrival_ns;
    tracer_add(&layout->tracer, from);
}

static void add_instant(Layout *layout, const Record *of, int64_t time_ns, const char *name)
{
    array_push(&layout->instants,
               (Instant){time_ns, layout->instants.count, name, of->group, of->place});
}

static int64_t metric(const TaskRun *run, MetricIndex index)
{
    return run->finish_ns == NONE ? 0 : later(0, run->metrics[index]);
}

/* Moves `record` to their end, which is never after `until_ns`. */
static void add_phases(Layout *layout, const TaskRun *run, Record *record, int64_t until_ns)
{
    int64_t shuffle_ns = metric(run, METRIC_FETCH_WAIT) + metric(run, METRIC_SHUFFLE_WRITE);
    const struct {
        const char *name;
        int64_t dur_ns;
    } phases[] = {{"Deserialization", metric(run, METRIC_DESERIALIZE)},
                  {"Buffer", metric(run, METRIC_FETCH_WAIT)},
                  {"Processing", run->metrics[METRIC_RUN] == NONE
                                     ? INT64_MAX
                                     : metric(run, METRIC_RUN) - shuffle_ns},
                  {"Buffer", metric(run, METRIC_SHUFFLE_WRITE)},
                  {"Serialization", metric(run, METRIC_SERIALIZE)}};

    for (size_t i = 0; i < LENGTH(phases); i++) {
        record->name = activity(layout, phases[i].name);
        record->dur_ns = earlier(phases[i].dur_ns, until_ns - record->time_ns);
        if (record->dur_ns > 0) {
            tracer_add(&layout->tracer, *record);
            record->time_ns += record->dur_ns;
        }
    }
}

static void add_task(Layout *layout, const TaskRun *run)
{
    Application *app = layout->app;
    int64_t arrival_ns = run->fetch_ns != NONE ? run->fetch_ns : run->finish_ns, delay_ns = 0;

    if (arrival_ns != NONE && run->metrics[METRIC_RUN] != NONE)
        delay_ns = later(0, arrival_ns - run->launch_ns - metric(run, METRIC_DESERIALIZE) -
                                metric(run, METRIC_RUN) - metric(run, METRIC_SERIALIZE));

    int64_t start_ns = run->launch_ns + delay_ns / 100 * DELAY_BEFORE_PERCENT;
    Core *core = take_core(layout, run->executor, start_ns);
    Record record = {
        RECORD_SLICE, core->lane, start_ns, .place = run->start_place,
        .group = application_stage(app, "operator", app->stage_runs.items[run->stage_run - 1].id)};

    add_instant(layout, &record, run->launch_ns, "Scheduling");
    add_message(layout,
                (Record){.lane = layout->driver, .time_ns = run->launch_ns, .place = record.place},
                core->lane, start_ns);
    if (arrival_ns == NONE) {
        record.type = RECORD_START;
        record.name = activity(layout, "Processing");
        tracer_add(&layout->tracer, record);
        core->free_ns = INT64_MAX;
        return;
    }
    record.place = run->end_place;
    add_phases(layout, run, &record, arrival_ns);
    core->free_ns = record.time_ns;
    add_message(layout, record, layout->driver, arrival_ns);
    add_instant(layout, &record, arrival_ns, "Waiting");
    if (run->fetch_ns != NONE)
        add_instant(layout, &record, run->finish_ns, "Buffer");
}

static int compare_by_launch(const void *a, const void *b)
{
    const TaskRun *x = a, *y = b;

    return x->launch_ns != y->launch_ns   ? COMPARE(x->launch_ns, y->launch_ns)
           : x->end_order != y->end_order ? COMPARE(x->end_order, y->end_order)
                                          : COMPARE(x->id, y->id);
}

static int compare_instants(const void *a, const void *b)
{
    const Instant *x = a, *y = b;
    return x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns) : COMPARE(x->order, y->order);
}

static void add_driver(Layout *layout)
{
    const Instant *instants = layout->instants.items;

    qsort(layout->instants.items, layout->instants.count, sizeof(Instant), compare_instants);
    for (size_t i = 1; i < layout->instants.count; i++) {
        Record record = {RECORD_SLICE,
                         layout->driver,
                         instants[i - 1].time_ns,
                         .dur_ns = instants[i].time_ns - instants[i - 1].time_ns,
                         .name = activity(layout, instants[i].activity),
                         .group = instants[i].group,
                         .place = instants[i].place};

        if (record.dur_ns > 0)
            tracer_add(&layout->tracer, record);
    }
}

void application_emit_activities(Application *app)
{
    if (app->task_runs.count == 0)
        return;

    Layout layout = {app,
                     {app->sink, "runsilo"},
                     sink_ident(app->sink, "lane", span_of("scheduler")),
                     xcalloc(app->executors.count, sizeof(Cores))};

    tracer_start(&layout.tracer);
    qsort(app->task_runs.items, app->task_runs.count, sizeof(TaskRun), compare_by_launch);
    array_each(run, &app->task_runs)
        add_task(&layout, run);
    add_driver(&layout);
    tracer_finish(&layout.tracer);
    for (size_t i = 0; i < app->executors.count; i++)
        free(layout.cores[i].items);
    free(layout.cores);
    free(layout.instants.items);
}
