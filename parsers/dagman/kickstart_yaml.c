/* Kickstart's records from Pegasus 5.0 on. A field is known by its key and its indentation. */
#include "base/buffer.h"
#include "parsers/dagman/kickstart.h"

#define DEEPEST_KEY 3

typedef struct {
    Invocation *record;
    Span keys[DEEPEST_KEY]; /* at indents 2, 4 and 6 */
    Buffer standard_error;
} Fields;

static void read_outer(Invocation *record, Span key, Span value)
{
    const struct {
        const char *key;
        Span *field;
    } fields[] = {{"start", &record->start},
                  {"duration", &record->wrapper_duration},
                  {"transformation", &record->transformation},
                  {"derivation", &record->derivation},
                  {"resource", &record->site},
                  {"wf-label", &record->label},
                  {"hostname", &record->host},
                  {"user", &record->user}};

    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (span_equals(key, fields[i].key) && span_is_empty(*fields[i].field))
            *fields[i].field = value;
    }
}

static void read_main_job(Invocation *record, Span group, Span key, Span value)
{
    if (span_equals(group, "status")) {
        if (span_equals(key, "raw"))
            record->raw_status = value;
        else if (span_equals(key, "singalled_name") || span_equals(key, "signalled_name"))
            record->status_text = value; /* kickstart spells it the first way */
        else if (span_equals(key, "failure_error") && !span_is_empty(span_next_word(&value)))
            record->status_text = span_trim(value);
    } else if (span_equals(group, "usage")) {
        if (span_equals(key, "utime"))
            record->user_time = value;
        else if (span_equals(key, "stime"))
            record->system_time = value;
        else if (span_equals(key, "maxrss"))
            record->max_rss = value;
        else if (span_equals(key, "nsignals"))
            record->signals = value;
    }
}

static void read_field(Fields *fields, size_t depth, Span value)
{
    Invocation *record = fields->record;
    const Span *keys = fields->keys;

    if (depth == 0)
        read_outer(record, keys[0], value);
    else if (depth == 1 && span_equals(keys[0], "mainjob") && span_equals(keys[1], "duration"))
        record->duration = value;
    else if (depth == 1 && span_equals(keys[0], "jobids") && span_equals(keys[1], "condor"))
        record->job_id = value;
    else if (depth == 2 && span_equals(keys[0], "mainjob"))
        read_main_job(record, keys[1], keys[2], value);
    else if (depth == 2 && span_equals(keys[0], "files") && span_equals(keys[2], "error") &&
             !span_equals(value, "0"))
        array_push(&record->stat_errors, (StatError){span_unquoted(keys[1]), .error = value});
}

static void read_line(Fields *fields, Span line, size_t indent)
{
    const Span *keys = fields->keys;
    Span value = span_from(line, indent), key;
    size_t depth = indent / 2 - 1;

    if (depth >= DEEPEST_KEY) {
        if (span_equals(keys[2], "data") && span_equals(keys[1], "stderr"))
            buffer_printf(&fields->standard_error, "%.*s\n", SPAN_ARGS(span_from(line, 8)));
    } else if (indent % 2 == 0 && span_split(&value, ':', &key)) {
        fields->keys[depth] = key;
        for (size_t deeper = depth + 1; deeper < DEEPEST_KEY; deeper++)
            fields->keys[deeper] = (Span){0};
        read_field(fields, depth, span_unquoted(span_trim(value)));
    }
}

static bool ends_record(Span line)
{
    return span_starts_with(line, "- invocation:") || span_starts_with(line, "[cluster-") ||
           span_starts_with(line, "[seqexec-") || span_starts_with(line, "---") ||
           span_starts_with(line, "<?xml") || span_starts_with(line, "<invocation");
}

bool kickstart_read_yaml(Span *rest, Invocation *record, Arena *arena)
{
    Fields fields = {record};
    Span line;

    span_next_line(rest, &line);
    /* Other text in column 0 is noise, or an argument with a line break in it. */
    for (Span after = *rest; span_next_line(&after, &line) && !ends_record(line); *rest = after) {
        size_t indent = 0;

        while (indent < line.length && line.data[indent] == ' ')
            indent++;
        /* A line with no end may be cut short, and a number in it would be wrong. */
        if (indent >= 2 &&
            (after.length > 0 || after.data > line.data + line.length || indent >= 8))
            read_line(&fields, line, indent);
    }
    if (fields.standard_error.length > 0)
        record->standard_error = arena_span(arena, buffer_span(&fields.standard_error));
    buffer_free(&fields.standard_error);
    return !span_is_empty(*rest) || !span_is_empty(record->raw_status);
}
