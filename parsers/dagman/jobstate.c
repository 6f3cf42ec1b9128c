#include "parsers/dagman/jobstate.h"

#include <ctype.h>

#include "base/clock.h"

/* 1700000000 INTERNAL *** DAGMAN_FINISHED 0 *** */
static const char *read_own_line(Span rest, JobstateLine *line)
{
    int64_t code;

    line->word = span_next_word(&rest);
    line->change.node = (Span){0};
    line->change.state = job_state_named(line->word);
    if (span_ends_with(line->word, "_FINISHED") && span_to_int(span_next_word(&rest), &code))
        line->change.exit_code = code;
    return span_is_empty(line->word) ? "expected \"TIME INTERNAL *** WHAT ***\"" : NULL;
}

/* 1700000042 align_ID07 EXECUTE 311.0 local - 4 */
const char *jobstate_read_line(Span text, JobstateLine *line)
{
    Span stamp = span_next_word(&text), node = span_next_word(&text);
    JobChange *change = &line->change;
    int64_t seq;

    *line = (JobstateLine){change_new(0, JOB_OTHER, node), span_next_word(&text)};
    if (!span_to_scaled(stamp, 9, &change->time_ns) || change->time_ns < 0 ||
        change->time_ns >= LATEST_INSTANT)
        return "expected a time in seconds since 1970 first";
    if (span_equals(node, "INTERNAL") && span_equals(line->word, "***"))
        return read_own_line(text, line);

    line->id = span_next_word(&text);
    line->site = span_next_word(&text);
    if (span_is_empty(line->site) || !isalpha((uint8_t)line->word.data[0]))
        return "expected \"TIME NODE STATE ID SITE\"";
    change->state = job_state_named(line->word);
    change_read_id_or_code(change, line->id);
    if (!span_equals(line->site, "-"))
        change->site = line->site;
    span_next_word(&text);
    if (span_to_int(span_next_word(&text), &seq) && seq >= 0)
        change->seq = seq;
    return NULL;
}

void jobstate_add_name(Buffer *out, const JobstateLine *line)
{
    bool is_own = span_is_empty(line->change.node);
    Span word = line->word;
    const char *ending = is_own && span_drop(&word, "_STARTED")    ? ".start"
                         : is_own && span_drop(&word, "_FINISHED") ? ".end"
                                                                   : "";

    buffer_add(out, "pegasus.jobstate.");
    for (size_t i = 0; i < word.length; i++)
        buffer_add_char(out, isalnum((uint8_t)word.data[i]) ? tolower(word.data[i]) : '_');
    buffer_add(out, ending);
}

bool jobstate_recognises(Span head)
{
    JobstateLine line;
    Span text = {0};

    while (span_next_line(&head, &text) && span_is_empty(span_trim(text)))
        continue;
    return jobstate_read_line(text, &line) == NULL &&
           (line.change.state != JOB_OTHER || span_is_empty(line.change.node) ||
            span_equals(line.word, "UN_READY"));
}

static size_t count_words(Span text)
{
    size_t count = 0;

    while (!span_is_empty(span_next_word(&text)))
        count++;
    return count;
}

void jobstate_parse(Jobs *jobs, const SourceFile *file)
{
    Sink *sink = jobs->sink;
    Buffer name = {0};
    size_t fields = 0;

    sink_open(sink, file);
    for (Line text; sink_next_line(sink, &text);) {
        JobstateLine line;
        const char *mistake = jobstate_read_line(text.text, &line);
        bool is_own = span_is_empty(line.change.node);

        if (span_is_empty(span_trim(text.text)))
            continue;
        if (mistake == NULL && text.is_unterminated &&
            (is_own ? !span_ends_with(span_trim(text.text), "***")
                    : count_words(text.text) < fields))
            mistake = "the log ends in the middle of this line";
        if (mistake != NULL) {
            sink_reject(sink, "%s", mistake);
            continue;
        }
        if (!is_own && fields == 0)
            fields = count_words(text.text);
        /* A number that is cut short would name another attempt. */
        if (text.is_unterminated && jobs_find_attempt(jobs, &line.change) == NULL)
            line.change.seq = NONE;
        name.length = 0;
        jobstate_add_name(&name, &line);

        Event event =
            event_named(buffer_span(&name), KIND_NONE, line.change.time_ns, sink_place(sink));
        jobs_record(jobs, &line.change, &event);
        sink_text_if_any(sink, "condor.id", line.id);
        sink_text_if_any(sink, "site.id", line.change.site);
        sink_emit(sink, &event);
    }
    buffer_free(&name);
}
