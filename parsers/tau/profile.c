/* TAU's profiles: a text file for each thread and metric, with totals and no times. */
#include "base/clock.h"
#include "parsers/tau/tau.h"

#define HEADER "templated_functions"

typedef struct {
    Tau *tau;
    TauThread thread;
    Ident worker, metric, sampled_metric, counters_metric;
    bool is_time;
    int64_t start_ns, longest_ns;
} Profile;

static TauThread thread_of(const SourceFile *file)
{
    const char *slash = strrchr(file->name, '/');
    int64_t numbers[3] = {0};

    tau_numbers_in(span_of(slash ? slash + 1 : file->name), "profile.", numbers);
    return (TauThread){0, (int32_t)numbers[0], (int32_t)numbers[1], (int32_t)numbers[2]};
}

static void read_metadata(Profile *profile, const SourceFile *file)
{
    Sink *sink = profile->tau->sink;
    Line line;
    int64_t ns;

    tau_lane(profile->tau, thread_of(file));
    sink_open(sink, file);
    while (sink_next_line(sink, &line) && !span_starts_with(line.text, "\"")) {
        for (Span rest = line.text; span_skip_past(&rest, "<name>");) {
            Span key = span_until(rest, "<");
            Span value = span_skip_past(&rest, "<value>") ? span_until(rest, "<") : (Span){0};

            tau_add_metadata(profile->tau, thread_of(file), key, value);
            if (span_equals(key, "Starting Timestamp") && span_to_scaled(value, 3, &ns) && ns > 0 &&
                ns < LATEST_INSTANT)
                profile->start_ns = earlier(profile->start_ns, ns);
        }
    }
}

/* "NAME" and then numbers. A name may hold quotes of its own. */
static bool split_row(Span row, Span *name, double *numbers, size_t count)
{
    Span group = row;

    span_split_at(&group, " GROUP=\"", &row);

    const char *close = row.length > 1 ? memrchr(row.data + 1, '"', row.length - 1) : NULL;
    if (close == NULL)
        return false;
    *name = span_trim((Span){row.data + 1, (size_t)(close - row.data) - 1});
    row = span_from(row, (size_t)(close - row.data) + 1);
    for (size_t i = 0; i < count; i++) {
        if (!span_to_double(span_next_word(&row), &numbers[i]) || !isfinite(numbers[i]))
            return false;
    }
    return numbers[0] >= 0 && numbers[0] < 1e18;
}

/* Spaces around a path's arrows vary with those that end its names. */
static Ident path_ident(Sink *sink, Span path)
{
    Buffer tidy = {0};

    for (Span rest = path; span_skip_past(&rest, "=>"); path = rest)
        buffer_printf(&tidy, "%.*s => ",
                      SPAN_ARGS(span_trim((Span){path.data, path.length - rest.length - 2})));
    buffer_add_span(&tidy, span_trim(path));

    Ident ident = sink_ident(sink, "path", buffer_span(&tidy));
    buffer_free(&tidy);
    return ident;
}

/* With sampling on, rows such as "[SAMPLE] solve" divide up the time of their timer once more. */
static bool is_sampled(Span name)
{
    return span_contains(name, "[CONTEXT] ") || span_contains(name, "[SAMPLE] ") ||
           span_contains(name, "[UNWIND] ");
}

static bool add_function(Profile *profile, Span row)
{
    Sink *sink = profile->tau->sink;
    Event event = event_new("tau.function", KIND_SPAN_TOTAL, NONE, sink_place(sink));
    double numbers[4], scale = profile->is_time ? 1000 : 1;
    Span name;

    if (!split_row(row, &name, numbers, LENGTH(numbers)))
        return false;
    event.worker = profile->worker;
    event.data =
        span_contains(name, " => ") ? path_ident(sink, name) : sink_ident(sink, "function", name);
    event.peer = is_sampled(name) ? profile->sampled_metric : profile->metric;
    event.seq = (int64_t)numbers[0];
    event.value = numbers[2] * scale;
    sink_number(sink, span_of("inclusive"), numbers[3] * scale);
    sink_number(sink, span_of("children"), numbers[1]);
    sink_number(sink, span_of("is_count"), profile->is_time ? NAN : 1);
    sink_emit(sink, &event);
    if (profile->is_time && !is_sampled(name) && fabs(numbers[3] * scale) < (double)LATEST_INSTANT)
        profile->longest_ns = later(profile->longest_ns, (int64_t)(numbers[3] * scale));
    return true;
}

static bool add_counter(Profile *profile, Span row)
{
    Sink *sink = profile->tau->sink;
    Event event = event_new("tau.counter", KIND_COUNTER_TOTAL, NONE, sink_place(sink));
    double numbers[5];
    Span name;

    if (!split_row(row, &name, numbers, LENGTH(numbers)))
        return false;
    /* Each metric's file repeats the counters. */
    if (profile->metric != profile->counters_metric || numbers[0] == 0 ||
        span_starts_with(name, "[GROUP=M") ||
        tau_take_metadata(profile->tau, profile->thread, name))
        return true;
    event.worker = profile->worker;
    event.data = sink_ident(sink, "counter", name);
    event.seq = (int64_t)numbers[0];
    event.value = numbers[0] * numbers[3];
    sink_number(sink, span_of("max"), numbers[1]);
    sink_number(sink, span_of("min"), numbers[2]);
    sink_number(sink, span_of("m2"), fmax(0, numbers[4] - event.value * numbers[3]));
    sink_emit(sink, &event);
    return true;
}

static void set_metric(Profile *profile, Span name)
{
    span_skip(&name, "_MULTI");
    span_skip(&name, "_");
    name = span_is_empty(name) ? span_of("TIME") : name;
    profile->metric = sink_ident(profile->tau->sink, "metric", name);

    char *sampled = xasprintf("%.*s_SAMPLED", SPAN_ARGS(name));
    profile->sampled_metric = sink_ident(profile->tau->sink, "metric", span_of(sampled));
    free(sampled);
    profile->counters_metric =
        profile->counters_metric ? profile->counters_metric : profile->metric;
    profile->is_time = span_contains(name, "TIME");
}

static void read_rows(Profile *profile, const SourceFile *file)
{
    Sink *sink = profile->tau->sink;
    bool (*add)(Profile *, Span) = NULL;
    int64_t rows_due = 0, count;
    bool is_cut = false;

    profile->thread = thread_of(file);
    profile->worker =
        profile->tau->lanes.workers.items[tau_lane(profile->tau, profile->thread) - 1];
    sink_open(sink, file);
    for (Line line; sink_next_line(sink, &line);) {
        Span text = span_trim(line.text), rest = text;
        bool is_heading = span_to_int(span_next_word(&rest), &count) && count >= 0;

        rest = span_trim(rest);
        if (span_starts_with(text, "\"") && add != NULL) {
            rows_due--;
            if (!add(profile, text))
                sink_reject(sink, "expected a name in quotes, and then its numbers");
        } else if (is_heading && span_skip(&rest, HEADER)) {
            set_metric(profile, rest);
            add = add_function;
            rows_due = count;
        } else if (is_heading && add != NULL) {
            is_cut |= rows_due > 0;
            add = add_counter;
            rows_due = span_equals(rest, "userevents") ? count : 0;
        } else if (!span_is_empty(text) && text.data[0] != '#') {
            sink_reject(sink, add ? "expected a row in quotes" : "expected N " HEADER " first");
        }
    }
    if (is_cut || rows_due > 0 || add == NULL) {
        sink_setting(sink, "log_stops_short", span_of("1"));
        sink_note(sink, "cut", "%s has fewer rows than it announces", file->name);
    }
}

void tau_read_profiles(Tau *tau, const Source *source)
{
    Profile profile = {tau, .start_ns = INT64_MAX};

    array_each(file, &source->files)
        read_metadata(&profile, file);
    tau_name_programs(tau);
    lanes_declare(&tau->lanes, tau->sink);
    array_each(file, &source->files)
        read_rows(&profile, file);
    sink_remark(tau->sink, "profile", "a profile has totals, and no single calls");
    if (profile.longest_ns > 0) {
        int64_t start_ns = profile.start_ns == INT64_MAX ? 0 : profile.start_ns;
        Event start = event_new("tau.profile.start", KIND_ENGINE_START, start_ns, (Place){0});
        Event stop = event_new("tau.profile.stop", KIND_ENGINE_STOP, start_ns + profile.longest_ns,
                               (Place){0});

        sink_emit(tau->sink, &start);
        sink_emit(tau->sink, &stop);
        if (start_ns == 0)
            sink_setting(tau->sink, "clock", span_of("relative"));
    }
    lanes_free(&tau->lanes);
}
