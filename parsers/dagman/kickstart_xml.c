/* Kickstart's records up to Pegasus 4.9. Captured output is escaped, so it holds no tag. */
#include "base/buffer.h"
#include "parsers/dagman/kickstart.h"

static void add_entity(Buffer *out, Span name)
{
    static const char *const names[] = {"lt", "gt", "amp", "quot", "apos"};
    Span digits = name;

    for (size_t i = 0; i < LENGTH(names); i++) {
        if (span_equals(name, names[i])) {
            buffer_add_char(out, "<>&\"'"[i]);
            return;
        }
    }

    /* Kickstart writes a byte that XML forbids as U+E000 plus the byte. */
    bool is_hex = span_skip(&digits, "#x");
    long code = is_hex || span_skip(&digits, "#") ? strtol(digits.data, NULL, is_hex ? 16 : 10) : 0;
    if (code > 0 && (code < 0x100 || code >> 8 == 0xE0))
        buffer_add_char(out, (char)code);
    else
        buffer_printf(out, "&%.*s;", SPAN_ARGS(name));
}

static Span decoded(Span text, Arena *arena)
{
    Buffer out = {0};

    if (!span_contains(text, "&"))
        return text;
    for (Span plain, name; span_split(&text, '&', &plain);) {
        buffer_add_span(&out, plain);
        if (span_split(&text, ';', &name))
            add_entity(&out, name);
        else
            buffer_add_char(&out, '&');
    }
    buffer_add_span(&out, text);
    text = arena_span(arena, buffer_span(&out));
    buffer_free(&out);
    return text;
}

static Span attribute(Span tag, const char *name)
{
    for (Span before, value; span_split(&tag, '"', &before) && span_split(&tag, '"', &value);) {
        if (span_drop(&before, "=") && span_drop(&before, name) && before.length > 0 &&
            before.data[before.length - 1] <= ' ')
            return value;
    }
    return (Span){0};
}

/* Takes all up to the end of the first tag that starts with `opening`, and gives that tag. */
static bool take_tag(Span *rest, const char *opening, Span *tag)
{
    Span after = *rest;

    if (!span_skip_past(&after, opening) || !span_split(&after, '>', tag))
        return false;
    *rest = after;
    return true;
}

static Span first_tag(Span text, const char *opening)
{
    Span tag = {0};

    take_tag(&text, opening, &tag);
    return tag;
}

/* Takes all up to the end of `closing`, or else all, and gives what precedes it. */
static Span take_content(Span *rest, const char *closing)
{
    Span content = *rest;

    if (!span_split_at(rest, closing, &content))
        *rest = span_from(*rest, rest->length);
    return content;
}

static void read_main_job(Span *rest, Invocation *record, Arena *arena)
{
    Span tag, status;

    if (!take_tag(rest, "<mainjob", &tag))
        return;

    Span job = take_content(rest, "</mainjob>"), usage = first_tag(job, "<usage");
    record->duration = attribute(tag, "duration");
    record->user_time = attribute(usage, "utime");
    record->system_time = attribute(usage, "stime");
    record->max_rss = attribute(usage, "maxrss");
    record->signals = attribute(usage, "nsignals");
    if (take_tag(&job, "<status", &status))
        record->raw_status = attribute(status, "raw");
    /* <signalled signal="11">Segmentation fault</signalled> */
    if (take_tag(&job, "<", &status) && !span_ends_with(status, "/"))
        record->status_text = decoded(span_until(job, "<"), arena);
}

static void read_stat_calls(Span rest, Invocation *record, Arena *arena)
{
    for (Span tag, ignored; take_tag(&rest, "<statcall", &tag);) {
        Span call = span_ends_with(tag, "/") ? (Span){0} : take_content(&rest, "</statcall>");
        Span error = attribute(tag, "error"), id = attribute(tag, "id");

        if (!span_is_empty(error) && !span_equals(error, "0")) {
            Span info = first_tag(call, "<statinfo");

            array_push(&record->stat_errors,
                       (StatError){decoded(attribute(first_tag(call, "<file"), "name"), arena),
                                   attribute(info, "user"), attribute(info, "group"), error});
        }
        if (span_equals(id, "stderr") && take_tag(&call, "<data", &ignored))
            record->standard_error = decoded(take_content(&call, "</data>"), arena);
    }
}

bool kickstart_read_xml(Span *rest, Invocation *record, Arena *arena)
{
    Span all = span_from(*rest, 1), after = all, body = take_content(&after, "</invocation>");
    Span next = body, tag = {0};
    bool is_whole = body.length < all.length;

    /* A record that was cut short ends where the next one starts. */
    if (span_split_at(&next, "<invocation ", &body)) {
        after = span_from(all, body.length);
        is_whole = false;
    }
    *rest = after;
    span_split(&body, '>', &tag);
    record->start = attribute(tag, "start");
    record->wrapper_duration = attribute(tag, "duration");
    record->transformation = decoded(attribute(tag, "transformation"), arena);
    record->derivation = decoded(attribute(tag, "derivation"), arena);
    record->site = decoded(attribute(tag, "resource"), arena);
    record->label = decoded(attribute(tag, "wf-label"), arena);
    record->host = attribute(tag, "hostname");
    record->user = attribute(tag, "user");
    read_main_job(&body, record, arena);
    record->job_id = attribute(first_tag(body, "<jobids"), "condor");
    read_stat_calls(body, record, arena);
    return is_whole;
}
