#include "parsers/taskvine/early_records.h"

#include <inttypes.h>
#include <math.h>

#define MEBIBYTE (1024.0 * 1024.0)

/* "MB SECONDS" becomes "BYTES MICROSECONDS START". Some versions logged times that are negative. */
static bool add_movement(Buffer *out, Span stamp, Span name, Span megabytes, Span seconds)
{
    int64_t now_us;
    double size, length;

    if (!span_to_int(span_next_word(&stamp), &now_us) || !span_to_double(megabytes, &size) ||
        !span_to_double(seconds, &length) || !(size >= 0 && size < 1e12 && length < 1e9))
        return false;

    int64_t length_us = llround(fmax(0, length) * 1e6);
    buffer_printf(out, "%.*s %lld %" PRId64 " %" PRId64 "\n", SPAN_ARGS(name),
                  llround(size * MEBIBYTE), length_us, now_us - length_us);
    return true;
}

/*
 *     WORKER id address CONNECTION
 *     WORKER id address DISCONNECTION reason
 *     WORKER id CACHE-UPDATE file MB seconds [transfer's id]
 *     WORKER id TRANSFER INPUT|OUTPUT file MB seconds
 */
static bool respell_worker(Buffer *out, Span stamp, Span rest)
{
    Span id = span_next_word(&rest), first = span_next_word(&rest), second = span_next_word(&rest);

    if (span_equals(second, "CONNECTION")) {
        buffer_printf(out, "WORKER %.*s CONNECTION %.*s\n", SPAN_ARGS(id), SPAN_ARGS(first));
        return true;
    }
    if (span_equals(second, "DISCONNECTION")) {
        buffer_printf(out, "WORKER %.*s DISCONNECTION %.*s\n", SPAN_ARGS(first), SPAN_ARGS(rest));
        return true;
    }
    if (span_equals(first, "TRANSFER")) {
        Span seconds = span_last_word(&rest), megabytes = span_last_word(&rest);

        buffer_printf(out, "WORKER %.*s TRANSFER %.*s ", SPAN_ARGS(id), SPAN_ARGS(second));
        return span_contains(seconds, ".") &&
               add_movement(out, stamp, span_trim(rest), megabytes, seconds);
    }

    Span megabytes = span_next_word(&rest), seconds = span_next_word(&rest);
    buffer_printf(out, "WORKER %.*s CACHE_UPDATE ", SPAN_ARGS(id));
    return (span_equals(first, "CACHE-UPDATE") || span_equals(first, "CACHE_UPDATE")) &&
           span_contains(seconds, ".") && add_movement(out, stamp, second, megabytes, seconds);
}

/* TASK id WAITING category FIRST_RESOURCES [attempt] {resources} */
static bool respell_task(Buffer *out, Span rest)
{
    Span id = span_next_word(&rest), state = span_next_word(&rest),
         resources = span_last_word(&rest);
    bool has_attempt = !span_ends_with(span_trim(rest), "_RESOURCES");

    buffer_printf(out, "TASK %.*s READY %.*s%s %.*s\n", SPAN_ARGS(id), SPAN_ARGS(span_trim(rest)),
                  has_attempt ? "" : " 1", SPAN_ARGS(resources));
    return span_equals(state, "WAITING");
}

/* TRANSFER INPUT|OUTPUT task is_cached MB seconds file */
static bool hold_transfer(Buffer *waiting, Span stamp, Span rest)
{
    Span way = span_next_word(&rest);
    size_t before = waiting->length;

    span_next_word(&rest);
    span_next_word(&rest);

    Span megabytes = span_next_word(&rest), seconds = span_next_word(&rest);
    buffer_printf(waiting, "%.*s|TRANSFER %.*s ", SPAN_ARGS(stamp), SPAN_ARGS(way));
    if (add_movement(waiting, stamp, span_next_word(&rest), megabytes, seconds))
        return true;
    waiting->length = before;
    return false;
}

bool early_records_respell(EarlyRecords *early, Span record, Span *lines)
{
    Buffer *out = &early->respelled;
    Span rest = record;

    span_next_word(&rest);

    Span pid = span_next_word(&rest), stamp = {record.data, record.length - rest.length};
    Span type = span_next_word(&rest);
    bool is_early = true;

    *lines = (Span){0};
    if (span_equals(type, "TRANSFER"))
        return hold_transfer(&early->waiting, stamp, rest);
    out->length = 0;
    buffer_printf(out, "%.*s ", SPAN_ARGS(stamp));
    if (span_equals(type, "DUTY"))
        buffer_printf(out, "LIBRARY %.*s\n", SPAN_ARGS(rest));
    else if (span_equals(type, "MANAGER"))
        buffer_printf(out, "MANAGER %.*s %.*s\n", SPAN_ARGS(pid), SPAN_ARGS(rest));
    else if (span_equals(type, "WORKER"))
        is_early = respell_worker(out, stamp, rest);
    else
        is_early = span_equals(type, "TASK") && respell_task(out, rest);
    *lines = buffer_span(out);
    return is_early;
}

Span early_records_release(EarlyRecords *early, Span worker)
{
    Span rest = buffer_span(&early->waiting), stamp, line;

    early->respelled.length = early->waiting.length = 0;
    while (span_split(&rest, '|', &stamp) && span_next_line(&rest, &line))
        buffer_printf(&early->respelled, "%.*s WORKER %.*s %.*s\n", SPAN_ARGS(stamp),
                      SPAN_ARGS(worker), SPAN_ARGS(line));
    return buffer_span(&early->respelled);
}

void early_records_free(EarlyRecords *early)
{
    buffer_free(&early->respelled);
    buffer_free(&early->waiting);
}
