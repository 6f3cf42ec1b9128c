#include "parsers/common/bp/line.h"

#include "base/block.h"
#include "base/date.h"
#include "input/unpack.h"

/* For a byte or a block of them. */
#define IS_IN_KEY(c)                                   \
    (((((c) | 0x20) >= 'a') & (((c) | 0x20) <= 'z')) | \
     (((c) >= '-') & ((c) <= '9') & ((c) != '/')) | ((c) == '_'))

static inline const char *end_of_key(const char *at, const char *end)
{
    for (int length; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        Block block = block_at(at);

        if ((length = block_first(~IS_IN_KEY(block))) < BLOCK_BYTES)
            return at + length;
    }
    while (at < end && IS_IN_KEY(*at))
        at++;
    return at;
}

static inline const char *end_of_word(const char *at, const char *end)
{
    for (int length; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        Block block = block_at(at);

        if ((length = block_first((block == ' ') | (block == '\t'))) < BLOCK_BYTES)
            return at + length;
    }
    while (at < end && !is_blank(*at))
        at++;
    return at;
}

bool bp_is_key(Span key)
{
    return key.length > 0 && end_of_key(key.data, key.data + key.length) == key.data + key.length;
}

/*
 * The quote that closes a value, or null. The only escape is \", and a backslash is never doubled,
 * so a value that ends in one looks open. It is closed there if no later quote can close it.
 */
static const char *closing_quote(const char *at, const char *end, bool *has_escapes)
{
    const char *doubtful = NULL;

    for (; (at = memchr(at, '"', (size_t)(end - at))) != NULL; at++) {
        bool is_at_edge = at + 1 == end || is_blank(at[1]);

        if (at[-1] != '\\')
            return is_at_edge || doubtful == NULL ? at : doubtful;
        *has_escapes = true;
        doubtful = is_at_edge ? at : doubtful;
    }
    return doubtful;
}

static Span unescaped(BpLine *line, Span value)
{
    Buffer *out = &line->unescaped;
    size_t start = out->length;

    for (size_t i = 0; i < value.length; i++) {
        if (value.data[i] != '\\' || i + 1 == value.length || value.data[i + 1] != '"')
            buffer_add_char(out, value.data[i]);
    }
    return (Span){out->data + start, out->length - start};
}

__attribute__((always_inline)) static inline void add_pair(BpLine *line, Pair pair)
{
    if (span_equals(pair.key, "ts")) {
        line->ts = pair.value;
    } else if (span_equals(pair.key, "event")) {
        line->name = pair.value;
    } else {
        line->has_own |= span_starts_with(pair.key, "rs.") && !span_equals(pair.key, "rs.file") &&
                         !span_equals(pair.key, "rs.line");
        if (line->pairs.count == line->pairs.capacity)
            array_push(&line->pairs, pair);
        else
            line->pairs.items[line->pairs.count++] = pair;
    }
}

static const char *split_pairs(BpLine *line, const char *at, const char *end)
{
    for (const char *start; at < end; at++) {
        if (is_blank(*at))
            continue;
        start = at;
        at = end_of_key(at, end);

        Pair pair = {{start, (size_t)(at - start)}};
        if (at == start || at == end || *at != '=') {
            at = end_of_word(at, end);
            buffer_printf(&line->stray, " %.*s", (int)(at - start), start);
            continue;
        }

        bool has_escapes = false;
        pair.is_quoted = ++at < end && *at == '"';
        start = at + pair.is_quoted;
        at = pair.is_quoted ? closing_quote(start, end, &has_escapes) : end_of_word(at, end);
        if (at == NULL)
            return "a quoted value is not closed";
        pair.value = (Span){start, (size_t)(at - start)};
        if (has_escapes)
            pair.value = unescaped(line, pair.value);
        add_pair(line, pair);
    }
    return NULL;
}

const char *bp_split(BpLine *line, Span text)
{
    line->ts = line->name = (Span){0};
    line->pairs.count = line->unescaped.length = line->stray.length = 0;
    line->has_own = false;
    /* So that it does not move while values point into it. */
    if (line->unescaped.capacity <= text.length)
        buffer_grow(&line->unescaped, text.length);

    const char *mistake =
        text.length ? split_pairs(line, text.data, text.data + text.length) : NULL;
    if (mistake != NULL)
        return mistake;
    if (span_is_empty(line->ts) || span_is_empty(line->name))
        return "expected KEY=VALUE pairs, with ts and event among them";
    if (line->stray.length > 0)
        add_pair(line, (Pair){span_of("_text"), span_from(buffer_span(&line->stray), 1)});
    return NULL;
}

/* Pegasus's planner writes its uptime as a local date, which west of Greenwich is in 1969. */
static bool read_eve_of_1970(Span text, int64_t *ns)
{
    Date date;

    if (!span_starts_with(text, "1969-12-31") || !date_take(&text, &date) || !date.has_zone)
        return false;
    *ns = (date.civil.hour - 24) * HOUR + date.civil.minute * MINUTE + date.civil.second * SECOND +
          date.fraction_ns - date.offset_ns;
    return true;
}

static bool read_local_time(BpLine *line)
{
    Span text = line->ts;
    Date date;

    if (!date_take(&text, &date) || !span_is_empty(text) || date.has_zone ||
        !date_local_ns(&date, &line->last_ns))
        return false;
    line->last_ns = local_clock_read(&line->clock, &line->lines, line->last_ns);
    return true;
}

const char *bp_read(BpLine *line, Span text, int64_t *time_ns)
{
    const char *mistake = bp_split(line, text);

    if (mistake != NULL)
        return mistake;
    if (!span_same(line->ts, buffer_span(&line->last_ts))) {
        line->last_ts.length = 0;
        if (!date_read_instant(line->ts, &line->last_ns) &&
            !read_eve_of_1970(line->ts, &line->last_ns) && !read_local_time(line))
            return "ts must be seconds since 1970, or a date such as 2024-05-06T12:00:00Z";
        buffer_add_span(&line->last_ts, line->ts);
    }
    *time_ns = line->last_ns;
    return NULL;
}

/* The next = that may end a key which bp_glance() wants, or start a quoted value. */
static inline const char *next_of_interest(const char *at, const char *end)
{
    for (int length; end - at > BLOCK_BYTES; at += BLOCK_BYTES) {
        Block fourth = block_at(at - 4);
        Block marks =
            (fourth == 'p') | (fourth == 'f') | (fourth == 'v') | (block_at(at + 1) == '"');

        if ((length = block_first(marks & (block_at(at) == '='))) < BLOCK_BYTES)
            return at + length;
    }
    while (at < end && *at != '=')
        at++;
    return at;
}

BpGlance bp_glance(Span text)
{
    BpGlance glance = {0};
    bool ignored;

    if (!span_starts_with(text, "ts=") || text.length < 4)
        return glance;
    for (const char *at = text.data + 4, *end = text.data + text.length;
         (at = next_of_interest(at, end)) < end;) {
        Span before = {text.data, (size_t)(at++ - text.data)};
        Span *field = span_ends_with(before, " event")    ? &glance.name
                      : span_ends_with(before, " p.id")   ? &glance.partition
                      : span_ends_with(before, " xwf.id") ? &glance.workflow
                                                          : NULL;

        if (field != NULL)
            *field = (Span){at, (size_t)(end_of_word(at, end) - at)};
        if (at < end && *at == '"' && (at = closing_quote(at + 1, end, &ignored)) == NULL)
            break;
    }
    return glance;
}

void bp_add_pair(Buffer *out, Span key, Span value, bool is_quoted)
{
    bool has_quote = false;

    for (size_t i = 0; i < value.length; i++) {
        has_quote |= value.data[i] == '"';
        is_quoted |= is_blank(value.data[i]) || value.data[i] == '=';
    }
    is_quoted |= has_quote || span_is_empty(value);
    buffer_add_char(out, ' ');
    buffer_add_span(out, key);
    buffer_add(out, is_quoted ? "=\"" : "=");
    for (Span plain; has_quote && span_split(&value, '"', &plain);) {
        buffer_add_span(out, plain);
        buffer_add(out, "\\\"");
    }
    buffer_add_span(out, value);
    if (is_quoted)
        buffer_add_char(out, '"');
}

bool bp_recognises(Span head)
{
    BpLine line = {0};
    size_t good = 0, bad = 0;

    if (!span_contains(head, "event=") || unpack_recognises(head))
        return false;
    /* A line may be longer than the head, and so end inside a quoted value. */
    for (Span text; span_next_line(&head, &text);) {
        bp_split(&line, text);
        if (!span_is_empty(line.ts) && !span_is_empty(line.name))
            good++;
        else if (!span_is_empty(span_trim(text)) && text.data[0] != '#')
            bad++;
    }
    bp_line_free(&line);
    return good > 0 && good * 4 >= bad;
}

void bp_line_free(BpLine *line)
{
    free(line->pairs.items);
    buffer_free(&line->unescaped);
    buffer_free(&line->stray);
    buffer_free(&line->last_ts);
}

static Span copied(char **room, Span span)
{
    Span copy = {*room, span.length};

    if (span.length > 0)
        memcpy(*room, span.data, span.length);
    *room += span.length;
    return copy;
}

Event event_held(const Event *event)
{
    size_t size = (event->pair_count + 1) * sizeof(Pair) + event->name.length;
    Event held = *event;

    for (size_t i = 0; i < event->pair_count; i++)
        size += event->pairs[i].key.length + event->pairs[i].value.length;

    Pair *pairs = xrealloc(NULL, size);
    char *room = (char *)(pairs + event->pair_count + 1);
    for (size_t i = 0; i < event->pair_count; i++)
        pairs[i] = (Pair){copied(&room, event->pairs[i].key), copied(&room, event->pairs[i].value),
                          event->pairs[i].is_quoted};
    held.name = copied(&room, event->name);
    held.pairs = pairs;
    return held;
}
