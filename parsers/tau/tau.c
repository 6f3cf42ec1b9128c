/* What TAU's three formats share: ranks, threads and metadata. */
#include "parsers/tau/tau.h"

#include <stdio.h>

static Span pid_of(Tau *tau, TauThread thread)
{
    char rank[16];

    snprintf(rank, sizeof(rank), "%d", thread.rank);
    tau->pid.length = 0;
    buffer_printf(&tau->pid, "%s:%d", rank, thread.program);
    if (span_is_empty(lanes_process(&tau->lanes, buffer_span(&tau->pid))->rank)) {
        lanes_rank_process(&tau->lanes, buffer_span(&tau->pid), span_of(rank), thread.program);
        lanes_name_process(&tau->lanes, buffer_span(&tau->pid), span_of(rank));
    }
    return buffer_span(&tau->pid);
}

Lane tau_lane(Tau *tau, TauThread thread)
{
    bool added;
    Lane lane = dict_add(&tau->threads, DICT_KEY(thread), &added);

    if (added) {
        char *tid = thread.context ? xasprintf("%d.%d", thread.context, thread.thread)
                                   : xasprintf("%d", thread.thread);

        lanes_thread(&tau->lanes, pid_of(tau, thread), span_of(tid));
        free(tid);
    }
    return lane;
}

void tau_add_metadata(Tau *tau, TauThread thread, Span key, Span value)
{
    static const char *const facts[][2] = {{"Hostname", "host"},       {"CPU Type", "cpu"},
                                           {"CPU Cores", "cpu_cores"}, {"CPU MHz", "cpu_mhz"},
                                           {"Memory Size", "memory"},  {"OS Name", "os"},
                                           {"OS Release", "release"},  {"OS Machine", "machine"}};

    for (size_t i = 0; i < LENGTH(facts); i++) {
        if (span_equals(key, facts[i][0]))
            lanes_add_fact(&tau->lanes, pid_of(tau, thread), facts[i][1], value);
    }
    if (span_equals(key, "TAU Version") && !tau->has_version) {
        sink_setting(tau->sink, "version", value);
        tau->has_version = true;
    }
}

bool tau_take_metadata(Tau *tau, TauThread thread, Span name)
{
    Span value = name;

    if (!span_skip_past(&value, " |") || (value.length > 0 && value.data[0] != ' '))
        return false;
    tau_add_metadata(tau, thread, (Span){name.data, name.length - value.length - 2},
                     span_trim(value));
    return true;
}

void tau_name_programs(Tau *tau)
{
    Lanes *lanes = &tau->lanes;
    bool has_several = false;

    array_each(process, &lanes->processes)
        has_several |= process->program != lanes->processes.items[0].program;
    array_each(process, &lanes->processes) {
        Span program = process->program && has_several
                           ? sink_ident_value(tau->sink, process->program)
                           : (Span){0};

        program = span_after_last(program, "/");

        char *name = xasprintf("%.*s%s%.*s", SPAN_ARGS(program), program.length ? " " : "",
                               SPAN_ARGS(process->rank));
        process->name = arena_span(&lanes->arena, span_of(name));
        free(name);
    }
    lanes->is_changed |= has_several;
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Tau tau = {sink,
               {sink, "tau", .is_whole_run = true, .lanes = &tau.lanes, .screen = options->screen,
                .feed = options->feed, .order = ORDER_BY_LANE}};

    if (source_file(source, TAU_PROFILE) != NULL) {
        tau_read_profiles(&tau, source);
    } else {
        tracer_start(&tau.tracer);
        (source_file(source, TAU_TRACE) ? tau_read_traces : tau_read_streams)(&tau, source);
        tau_name_programs(&tau);
        tracer_finish(&tau.tracer);
    }
    dict_free(&tau.threads);
    buffer_free(&tau.pid);
}

static bool feeds(Span name, Span head, int *role)
{
    (void)head;
    *role = span_ends_with(name, ".trc") ? TAU_TRACE : TAU_STREAM;
    return *role == TAU_TRACE || span_ends_with(name, ".bp") || span_ends_with(name, ".sst");
}

const Parser tau_parser = {
    "tau",
    "TAU's profiles, traces and ADIOS2 streams",
    tau_wants,
    tau_find,
    parse,
    .feeds = feeds,
    .has_calls = true,
    .known_by = "the names profile.N.C.T, *.trc beside *.edf, or *.bp",
};
