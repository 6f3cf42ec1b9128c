#include "parsers/common/cctools.h"

#include "base/clock.h"

/* Takes `"key":[number,"unit"]` and the comma after it. A bare number is accepted as well. */
static bool next_member(Span *rest, Span *key, Span *number)
{
    Span unit;

    if (!span_skip(rest, "\"") || !span_split(rest, '"', key) || !span_skip(rest, ":"))
        return false;
    if (!span_skip(rest, "[")) {
        if (!span_split(rest, ',', number)) {
            *number = *rest;
            *rest = (Span){0};
        }
        return true;
    }
    return span_split(rest, ',', number) && span_split(rest, ']', &unit) &&
           (span_is_empty(*rest) || span_skip(rest, ","));
}

static bool take_braces(Span *text)
{
    return span_skip(text, "{") && span_drop(text, "}");
}

static double scaled(Span number, double scale)
{
    double value;
    return span_to_double(number, &value) && value >= 0 ? value * scale : NAN;
}

void allocation_set(Allocation *allocation, Span key, Span number)
{
    if (span_equals(key, "cores"))
        allocation->cores = scaled(number, 1);
    else if (span_equals(key, "gpus"))
        allocation->gpus = scaled(number, 1);
    else if (span_equals(key, "memory"))
        allocation->memory_bytes = scaled(number, MEBIBYTE);
    else if (span_equals(key, "disk"))
        allocation->disk_bytes = scaled(number, MEBIBYTE);
    else if (span_equals(key, "wall_time"))
        allocation->wall_s = scaled(number, 1);
}

static int64_t *instant_named(Resources *resources, Span key)
{
    return span_equals(key, "time_commit_start")   ? &resources->commit_start_ns
           : span_equals(key, "time_commit_end")   ? &resources->commit_end_ns
           : span_equals(key, "time_worker_start") ? &resources->worker_start_ns
           : span_equals(key, "time_worker_end")   ? &resources->worker_end_ns
                                                   : NULL;
}

bool microseconds_read(Span word, int64_t *ns)
{
    int64_t microseconds;

    if (!span_to_int(word, &microseconds) || microseconds < 0 ||
        microseconds >= LATEST_INSTANT / MICROSECOND)
        return false;
    *ns = microseconds * MICROSECOND;
    return true;
}

bool stamp_take(Span *line, int64_t *ns, int64_t *pid)
{
    return microseconds_read(span_next_word(line), ns) && *ns != 0 &&
           span_to_int(span_next_word(line), pid);
}

bool resources_read(Span text, Resources *resources)
{
    *resources = (Resources){.allocation = UNKNOWN_ALLOCATION, .monitor_start_s = NAN};
    if (!take_braces(&text))
        return false;
    while (!span_is_empty(text)) {
        Span key, number;
        int64_t microseconds;

        if (!next_member(&text, &key, &number))
            return false;

        int64_t *instant = instant_named(resources, key);
        if (instant == NULL) {
            allocation_set(&resources->allocation, key, number);
            if (span_equals(key, "start"))
                resources->monitor_start_s = scaled(number, 1);
            resources->is_measured = resources->is_measured || span_equals(key, "cpu_time");
        } else if (!span_to_scaled(number, 6, &microseconds)) {
            return false;
        } else if (microseconds > 0 && microseconds < LATEST_INSTANT / MICROSECOND) {
            *instant = microseconds * MICROSECOND;
        }
    }
    return true;
}

void allocation_add_attrs(Sink *sink, const Allocation *allocation)
{
    sink_number(sink, span_of("cores"), allocation->cores);
    sink_number(sink, span_of("gpus"), allocation->gpus > 0 ? allocation->gpus : NAN);
    sink_number(sink, span_of("memory_bytes"), allocation->memory_bytes);
    sink_number(sink, span_of("disk_bytes"), allocation->disk_bytes);
    sink_number(sink, span_of("wall_s"), allocation->wall_s);
}

void measurements_add_attrs(Sink *sink, Span text)
{
    static const struct {
        const char *theirs, *ours;
        double scale;
    } keys[] = {
        {"wall_time", "wall_s", 1},
        {"cpu_time", "cpu_s", 1},
        {"cores", "cores", 1},
        {"cores_avg", "mean_cores", 1},
        {"gpus", "gpus", 1},
        {"memory", "memory_bytes", MEBIBYTE},
        {"virtual_memory", "virtual_memory_bytes", MEBIBYTE},
        {"swap_memory", "swap_bytes", MEBIBYTE},
        {"disk", "disk_bytes", MEBIBYTE},
        {"bytes_read", "read_bytes", MEBIBYTE},
        {"bytes_written", "written_bytes", MEBIBYTE},
        {"bytes_received", "received_bytes", MEBIBYTE},
        {"bytes_sent", "sent_bytes", MEBIBYTE},
        {"context_switches", "context_switches", 1},
        {"total_processes", "processes", 1},
        {"max_concurrent_processes", "concurrent_processes", 1},
        {"total_files", "files", 1},
        {"machine_load", "machine_load", 1},
    };
    Span key, number;

    take_braces(&text);
    while (next_member(&text, &key, &number)) {
        for (size_t i = 0; i < LENGTH(keys); i++) {
            if (span_equals(key, keys[i].theirs))
                sink_number(sink, span_of(keys[i].ours), scaled(number, keys[i].scale));
        }
    }
}
