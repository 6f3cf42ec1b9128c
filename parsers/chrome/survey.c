/* When a Chrome trace ran and which rank it says it is, from a scan that is far quicker than a
 * parse. */
#include "base/clock.h"
#include "input/reader.h"
#include "parsers/chrome/chrome.h"

/* A key and its number are far shorter than this. */
#define OVERLAP 4096

/* The number that follows the next `key` in `rest`, times 10^scale. NONE if there is no more. */
static int64_t next_number(Span *rest, const char *key, int scale)
{
    while (span_skip_past(rest, key)) {
        Span digits = *rest;
        size_t length = 0;
        int64_t number;

        while (span_skip(&digits, ":") || span_skip(&digits, " ") || span_skip(&digits, "\""))
            continue;
        while (length < digits.length && digits.data[length] != '\0' &&
               strchr("0123456789.eE+-", digits.data[length]) != NULL)
            length++;
        /* One at the very end may be cut short, and is met again with the next block. */
        if (length < digits.length && span_to_scaled((Span){digits.data, length}, scale, &number) &&
            number >= -LATEST_INSTANT && number <= LATEST_INSTANT)
            return number;
    }
    return NONE;
}

typedef struct {
    RankContent content;
    int64_t base_ns, longest_ns;
} Survey;

static void scan(Survey *survey, Span block)
{
    RankContent *content = &survey->content;
    Span rest = block;

    /* Metadata has the time 0, whenever the trace ran. */
    for (int64_t ns; (ns = next_number(&rest, "\"ts\"", 3)) != NONE;) {
        if (ns != 0 && (content->first_ns == NONE || ns < content->first_ns))
            content->first_ns = ns;
        content->last_ns = later(content->last_ns, ns);
    }
    rest = block;
    for (int64_t ns; (ns = next_number(&rest, "\"dur\"", 3)) != NONE;)
        survey->longest_ns = later(survey->longest_ns, ns);
    rest = block;
    survey->base_ns = later(survey->base_ns, next_number(&rest, "\"baseTimeNanoseconds\"", 0));
    rest = block;
    if (content->stated_rank == NONE && span_skip_past(&rest, "\"distributedInfo\""))
        content->stated_rank = next_number(&rest, "\"rank\"", 0);
}

RankContent chrome_survey(const SourceFile *file)
{
    Survey survey = {.content = {.first_ns = NONE, .last_ns = NONE, .stated_rank = NONE}};
    RankContent *content = &survey.content;
    Error ignored; /* the parser meets it again */
    Reader *reader = reader_open(file->path, &ignored);

    for (Span rest = {0}; reader != NULL && reader_more_bytes(reader, &rest);) {
        scan(&survey, rest);
        rest = span_from(rest, rest.length > OVERLAP ? rest.length - OVERLAP : 0);
    }
    if (reader != NULL)
        reader_close(reader, &ignored);
    if (content->last_ns == NONE)
        return *content;

    /* Some writers give a base, and then count from 1970 all the same. */
    int64_t base_ns = content->last_ns > LATEST_INSTANT / 4 ? 0 : survey.base_ns;
    int64_t first_ns = content->first_ns == NONE ? 0 : content->first_ns;

    /* The longest slice is the outermost, which starts first. */
    content->first_ns = base_ns + first_ns;
    content->last_ns =
        base_ns + later(content->last_ns, earlier(first_ns + survey.longest_ns, LATEST_INSTANT));
    return *content;
}
