/* What Pegasus's planner leaves beside the DAG. */
#include "parsers/common/bp/line.h"
#include "parsers/common/bp/stampede.h"
#include "parsers/dagman/workflow.h"

/* wf_uuid 71620ebe-..., or wf_uuid: "71620ebe-..." */
Span braindump_value(const Buffer *braindump, const char *key)
{
    for (Span rest = buffer_span(braindump), line; span_next_line(&rest, &line);) {
        Span word = span_next_word(&line);

        span_drop(&word, ":");
        if (span_equals(word, key) && !span_equals(span_trim(line), "null"))
            return span_unquoted(span_trim(line));
    }
    return (Span){0};
}

static void read_static(Jobs *jobs, const SourceFile *file, bool wants_edges)
{
    BpLine line = {0};

    sink_open(jobs->sink, file);
    for (Line text; sink_next_line(jobs->sink, &text);) {
        const char *mistake = bp_split(&line, text.text);
        Event event = event_new("pegasus.job.edge", KIND_NONE, NONE, sink_place(jobs->sink));
        Span name = line.name;

        span_skip(&name, "stampede.");
        if (mistake != NULL && !span_is_empty(span_trim(text.text)))
            sink_reject(jobs->sink, "%s", mistake);
        else if (mistake == NULL && (wants_edges || !span_equals(name, "job.edge")) &&
                 stampede_read_plan(jobs, name, &line, &event) && event.kind == KIND_TASK_EDGE)
            sink_emit(jobs->sink, &event);
    }
    bp_line_free(&line);
}

void pegasus_describe(Jobs *jobs, const Source *source)
{
    static const struct {
        const char *theirs, *ours;
    } keys[] = {{"planner_version", "version"},
                {"dax_label", "label"},
                {"wf_uuid", "wf_uuid"},
                {"root_wf_uuid", "root_wf_uuid"},
                {"user", "user"},
                {"submit_hostname", "submit_host"}};
    const Workflow *workflow = source->details;
    const SourceFile *file = source_file(source, FILE_STATIC);

    for (size_t i = 0; i < LENGTH(keys); i++) {
        Span value = braindump_value(&workflow->braindump, keys[i].theirs);

        if (!span_is_empty(value))
            sink_setting(jobs->sink, keys[i].ours, value);
    }
    if (file != NULL)
        read_static(jobs, file, !jobs->has_graph);
}
