#include "parsers/dagman/kickstart.h"

#include "base/date.h"

typedef enum {
    START_OF_NOTHING,
    START_OF_XML,
    START_OF_YAML,
    START_OF_SUMMARY,
} Start;

/* Moves `line` to where the record starts. */
static Start start_in(Span *line)
{
    Span rest = *line;

    if (span_starts_with(rest, "- invocation:"))
        return START_OF_YAML;
    if (span_starts_with(rest, "[cluster-summary ") || span_starts_with(rest, "[seqexec-summary "))
        return START_OF_SUMMARY;
    if (!span_skip_past(&rest, "<invocation") || !(span_is_empty(rest) || is_blank(rest.data[0])))
        return START_OF_NOTHING;
    *line = span_from(*line, line->length - rest.length - strlen("<invocation"));
    return START_OF_XML;
}

bool kickstart_recognises(Span head)
{
    for (Span line; span_next_line(&head, &line);) {
        Start start = start_in(&line);

        if (start == START_OF_YAML || (start == START_OF_XML && span_contains(line, " start=\"")))
            return true;
    }
    return false;
}

/* [cluster-summary stat="ok", tasks=3, duration=5.039, start="2012-04-23T11:20:22.463-07:00"] */
static void read_summary(Span line, Invocation *record)
{
    Span start = line, duration = line;

    record->is_cluster = true;
    record->status = !span_contains(line, " stat=\"ok\"") ||
                     (span_contains(line, " failed=") && !span_contains(line, " failed=0"));
    if (span_skip_past(&start, " start=\""))
        record->start = span_until(start, "\"");
    if (span_skip_past(&duration, " duration="))
        record->duration = span_until(duration, ",] ");
}

static const char *read_numbers(Invocation *record)
{
    Span *names[] = {&record->transformation, &record->derivation, &record->site, &record->label,
                     &record->host};

    for (size_t i = 0; i < LENGTH(names); i++) {
        if (span_equals(*names[i], "null"))
            *names[i] = (Span){0};
    }
    if (!date_read_instant(record->start, &record->start_ns))
        return "the kickstart record has no start time with a zone";
    if (!span_to_scaled(record->duration, 9, &record->duration_ns) || record->duration_ns < 0 ||
        record->duration_ns >= LATEST_INSTANT)
        return "the kickstart record has no duration of its main job";
    if (!record->is_cluster && (!span_to_int(record->raw_status, &record->status) ||
                                record->status != (int32_t)record->status))
        return "the kickstart record has no status of its main job";
    return NULL;
}

static int32_t count_lines(Span text)
{
    int32_t count = 0;

    for (Span line; span_split(&text, '\n', &line);)
        count++;
    return count;
}

const Invocation *kickstart_next(KickstartScanner *scanner)
{
    Invocation *record = &scanner->record;
    Span before = scanner->rest, line;

    for (; span_next_line(&scanner->rest, &line); before = scanner->rest) {
        Start start = start_in(&line);

        scanner->lines_before++;
        if (start == START_OF_NOTHING)
            continue;
        free(record->stat_errors.items);
        *record = (Invocation){scanner->lines_before, span_until(line, ">")};

        bool is_whole = true;
        if (start == START_OF_SUMMARY) {
            read_summary(line, record);
        } else {
            Span from = span_from(before, (size_t)(line.data - before.data));

            scanner->rest = from;
            is_whole = (start == START_OF_XML ? kickstart_read_xml : kickstart_read_yaml)(
                &scanner->rest, record, &scanner->arena);
            /* Counting would cost as much as reading, and most files end with their one record. */
            if (scanner->rest.length > 1)
                scanner->lines_before +=
                    count_lines((Span){from.data, from.length - scanner->rest.length}) - 1;
        }
        record->mistake = read_numbers(record);
        if (record->mistake != NULL && !is_whole)
            record->mistake = "the kickstart record is cut short";
        return record;
    }
    return NULL;
}

void kickstart_free(KickstartScanner *scanner)
{
    free(scanner->record.stat_errors.items);
    arena_free(&scanner->arena);
}
