#include "parsers/chrome/dialects.h"

/* -ftime-trace ends with a row for each name, from time 0, on a thread that does not exist. */
static bool is_clangs_total(const Json *event)
{
    return span_starts_with(json_text(event, "name"), "Total ") &&
           json_member(json_member(event, "args"), "avg ms") != NULL;
}

/* PyTorch's profiler marks the window in which it recorded. */
static bool is_kinetos_window(const Json *event)
{
    Span process = json_text(event, "pid");
    return span_equals(process, "Spans") || span_equals(process, "Traces");
}

/* Bazel lists the actions of its critical path a second time. */
static bool is_bazels_path(const Json *event)
{
    return span_equals(json_text(event, "cat"), "critical path component");
}

bool dialect_is_summary(const Json *event)
{
    return is_clangs_total(event) || is_kinetos_window(event) || is_bazels_path(event);
}

/* From version 19, clang writes the parsing of each header so. */
bool dialect_is_call(const Json *event)
{
    return span_equals(json_text(event, "cat"), "Source") &&
           span_equals(json_text(event, "name"), "Source") &&
           span_equals(json_text(event, "id"), "0");
}
