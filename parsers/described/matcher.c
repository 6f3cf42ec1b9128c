#include "parsers/described/matcher.h"

#include <stdarg.h>
#include <stdio.h>

#include "input/reader.h"

/* Working out how near a line came is slow, and after so many it tells nothing new. */
#define UNMATCHED_EXPLAINED 100

#define MOST_ITEMS 1000000

/* A spreadsheet holds the years 2000 to 2099 as these numbers of days. */
#define FIRST_SHEET_DAY 36526
#define LAST_SHEET_DAY 73050

static bool complain(Matcher *matcher, const char *format, ...) PRINTF_LIKE(2, 3);

static bool complain(Matcher *matcher, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(matcher->fault, sizeof(matcher->fault), format, args);
    va_end(args);
    return false;
}

void matcher_start(Matcher *matcher)
{
    array_reach(&matcher->fields, matcher->format->fields.keys.count, (Span){0});
    memset(matcher->fields.items, 0, matcher->fields.count * sizeof(Span));
    matcher->facts.count = matcher->attrs.count = 0;
    if (matcher->texts.blocks.count > 1)
        arena_free(&matcher->texts);
}

/* A line also matches if it would without the blanks at its end. */
static Match match_line(Pattern *pattern, Span line)
{
    Match match = pattern_match(pattern, line, 0);
    Span bare = match == MATCH_NO ? span_trim_end(line) : line;

    return bare.length < line.length ? pattern_match(pattern, bare, 0) : match;
}

static Match passes(Matcher *matcher, const Test *test, Span line)
{
    Span *fields = matcher->fields.items;
    Match match = test->subject ? pattern_match(test->pattern, fields[test->subject], 0)
                                : match_line(test->pattern, line);

    for (size_t i = 0; match == MATCH_YES && i < test->captures.count; i++) {
        Span group = pattern_group(test->pattern, i);

        if (group.data != NULL)
            fields[test->captures.items[i]] = group;
    }
    if (match == MATCH_RUNAWAY)
        complain(matcher, "the pattern at %s:%d ran away, and was stopped after %d steps",
                 matcher->format->path, test->line, PATTERN_MATCH_LIMIT);
    return match;
}

static Match find_rule(Matcher *matcher, Span line, const Rule **found)
{
    array_each(rule, &matcher->format->rules) {
        Match match = MATCH_YES;

        for (size_t i = 0; match == MATCH_YES && i < rule->tests.count; i++)
            match = passes(matcher, &rule->tests.items[i], line);
        *found = rule;
        if (match != MATCH_NO)
            return match;
    }
    return MATCH_NO;
}

static void explain_mismatch(Matcher *matcher, Span line)
{
    const Test *nearest = NULL;
    size_t furthest = 0;

    complain(matcher, "no rule of %s matches it", matcher->format->name);
    if (++matcher->unmatched > UNMATCHED_EXPLAINED || line.length > 10000)
        return;
    array_each(rule, &matcher->format->rules) {
        const Test *test = rule->tests.items;
        size_t reach = test && !test->subject ? pattern_reach(test->pattern, line) : 0;

        if (reach > furthest)
            nearest = test, furthest = reach;
    }

    Span rest = span_from(line, furthest);
    rest.length = rest.length < 30 ? rest.length : 30;
    if (nearest != NULL)
        complain(matcher, "no rule matches it: the nearest, at %s:%d, fits up to %s%.*s%s",
                 matcher->format->path, nearest->line, rest.length ? "\"" : "its end",
                 SPAN_ARGS(rest), rest.length ? "\"" : "");
}

static Span value_of_first(const Matcher *matcher, const Piece *piece)
{
    array_each(field, &piece->fields) {
        Span value = span_trim(matcher->fields.items[*field]);

        array_each(word, &matcher->format->missing) {
            if (span_equals_nocase(value, *word))
                value.length = 0;
        }
        if (!span_is_empty(value))
            return value;
    }
    return (Span){0};
}

/* Empty if any of its fields is. */
static Span filled(Matcher *matcher, const Template *template)
{
    const Piece *first = template->items;
    Buffer joined = {0};

    if (template->count == 1 && (first->fields.count == 0 || span_is_empty(first->text)))
        return first->fields.count ? value_of_first(matcher, first) : first->text;
    array_each(piece, template) {
        Span value = value_of_first(matcher, piece);

        if (piece->fields.count > 0 && span_is_empty(value)) {
            joined.length = 0;
            break;
        }
        buffer_add_span(&joined, piece->text);
        buffer_add_span(&joined, value);
    }

    Span text = arena_span(&matcher->texts, buffer_span(&joined));
    buffer_free(&joined);
    return text;
}

static DayOrder day_order_of_log(const char *path)
{
    Error ignored; /* the parser meets it too */
    Reader *reader = path ? reader_open(path, &ignored) : NULL;
    DayOrder order = DAY_ORDER_UNKNOWN;

    for (Line line; reader != NULL && !order && reader_next_line(reader, &line);)
        order = day_order_in(line.text);
    if (reader != NULL)
        reader_close(reader, &ignored);
    return order;
}

static bool read_date(Matcher *matcher, Span text, Date *date)
{
    const LogFormat *format = matcher->format;
    bool needs_order;

    if (format->time_format != NULL && formatted_date(text, format->time_format, date))
        return true;
    if (format->day_order != DAY_ORDER_UNKNOWN)
        matcher->day_order = format->day_order;
    if (!spelled_date(text, matcher->day_order, date, &needs_order))
        return false;
    if (!needs_order || matcher->day_order != DAY_ORDER_UNKNOWN)
        return true;
    matcher->day_order = day_order_of_log(matcher->path);
    matcher->lacked_order = matcher->day_order == DAY_ORDER_UNKNOWN;
    if (matcher->lacked_order)
        matcher->day_order = MONTH_FIRST;
    return read_date(matcher, text, date);
}

static bool read_count(Matcher *matcher, Span text, double number, int64_t *ns)
{
    int64_t unit_ns = matcher->format->time_unit_ns;
    int scale = 0;

    if (unit_ns == 0) {
        unit_ns = number < 1e11 ? SECOND : number < 1e14 ? MILLISECOND : number < 1e17 ? 1000 : 1;
        matcher->bare_times++;
        matcher->day_like_times += number >= FIRST_SHEET_DAY && number < LAST_SHEET_DAY + 1;
    }
    for (int64_t rest = unit_ns; rest % 10 == 0; rest /= 10)
        scale++;
    if ((unit_ns > SECOND || !span_to_scaled(text, scale, ns)) &&
        !spelled_duration(text, unit_ns, ns))
        return false;
    matcher->is_relative |= *ns < 24 * HOUR * 365 * 10;
    return *ns >= 0 && *ns < LATEST_INSTANT;
}

static bool read_instant(Matcher *matcher, Span text, int64_t *ns)
{
    const int64_t quarter = 15 * MINUTE;
    double number;
    Date date;

    if (matcher->format->time_format == NULL && text.length > 0 &&
        (text.length < 5 || text.data[4] != '-') && spelled_number(text, &number))
        return read_count(matcher, text, number, ns);
    if (!read_date(matcher, text, &date))
        return false;
    matcher->lacked_year |= date.civil.year == 0;
    matcher->lacked_zone |= !date.has_zone && matcher->zone == NULL;
    if (date.civil.year == 0)
        date.civil.year = matcher->year;
    if (!date_local_ns(&date, ns))
        return false;
    if (!date.has_zone && matcher->zone != NULL && *ns / quarter != matcher->offset_from_ns) {
        matcher->offset_from_ns = *ns / quarter;
        matcher->offset_ns = zone_offset(matcher->zone, *ns);
    }
    *ns -= date.has_zone ? date.offset_ns : matcher->offset_ns;
    return true;
}

static bool read_value(Matcher *matcher, const char *key, Reading reading, Span text, Value *value)
{
    static const char *const nouns[] = {[AS_INSTANT] = "a time",
                                        [AS_DURATION] = "a duration",
                                        [AS_NUMBER] = "a number",
                                        [AS_SIZE] = "a size"};
    Span digits = text;

    *value = (Value){text, NONE, NAN};
    if (reading == AS_TEXT || span_is_empty(text))
        return true;
    span_drop(&digits, "%");
    if (reading == AS_INSTANT ? read_instant(matcher, text, &value->ns)
        : reading == AS_DURATION
            ? spelled_duration(text, matcher->format->duration_unit_ns, &value->ns)
        : reading == AS_SIZE
            ? spelled_size(text, &value->number)
            : spelled_number(digits, &value->number) && fabs(value->number) < 2e18) {
        if (reading == AS_DURATION)
            value->number = (double)value->ns / (double)SECOND;
        return true;
    }
    text.length = text.length < 60 ? text.length : 60;
    return complain(matcher, "%s is \"%.*s\", which is not %s", key, SPAN_ARGS(text),
                    nouns[reading]);
}

static bool read_attr(Matcher *matcher, const AttrSpec *attr)
{
    Span key = span_of(attr->key), text = filled(matcher, &attr->value);
    Reading reading =
        span_ends_with(key, "_s")       ? AS_DURATION
        : span_ends_with(key, "_bytes") ? AS_SIZE
        : span_ends_with(key, "_pct") || attr->group != GROUP_ATTRS || span_equals(key, "cores")
            ? AS_NUMBER
            : AS_TEXT;

    array_push(&matcher->attrs, (Value){0});
    return read_value(matcher, attr->key, reading, text, array_last(&matcher->attrs));
}

static bool read_outcome(Matcher *matcher, Fact *fact)
{
    static const char *const usual[][2] = {
        {"succeeded", "succeeded success successful completed complete finished done ok"},
        {"failed", "failed failure fail error timeout"},
        {"cancelled", "cancelled canceled aborted killed"},
        {"lost", "lost evicted preempted"},
        {NULL, "running pending queued submitted waiting"}};
    Span word = fact->slots[SLOT_OUTCOME].text;

    array_each(own, &matcher->format->outcomes) {
        fact->outcome = own->outcome;
        if (pattern_match(own->words, word, 0) == MATCH_YES)
            return true;
    }
    for (size_t i = 0; i < LENGTH(usual); i++) {
        fact->outcome = usual[i][0];
        for (Span rest = span_of(usual[i][1]), own; (own = span_next_word(&rest)).length;) {
            if (own.length == word.length && strncasecmp(own.data, word.data, own.length) == 0)
                return true;
        }
    }
    return complain(matcher, "the outcome \"%.*s\" is not among the format's outcomes",
                    SPAN_ARGS(word));
}

static bool add_fact(Matcher *matcher, const EventSpec *spec)
{
    array_push(&matcher->facts, (Fact){spec, .first_attr = matcher->attrs.count});

    Fact *fact = array_last(&matcher->facts);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        fact->slots[slot].ns = NONE, fact->slots[slot].number = NAN;
    array_each(slot, &spec->used) {
        const SlotInfo *info = &slot_infos[*slot];
        bool is_said = *slot == SLOT_VALUE && kind_has(spec->kind, OF_KEY);

        if (!read_value(matcher, info->key, is_said ? AS_TEXT : info->reading,
                        filled(matcher, &spec->slots[*slot]), &fact->slots[*slot]))
            return false;
    }
    array_each(attr, &spec->attrs) {
        if (!read_attr(matcher, attr))
            return false;
    }
    if (fabs(fact->slots[SLOT_EXIT_CODE].number) > INT32_MAX)
        return complain(matcher, "the exit code is out of range");
    return span_is_empty(fact->slots[SLOT_OUTCOME].text) || read_outcome(matcher, fact);
}

static bool add_facts(Matcher *matcher, const EventSpec *spec)
{
    if (spec->slots[SLOT_EACH].count == 0)
        return add_fact(matcher, spec);

    Span rest = filled(matcher, &spec->slots[SLOT_EACH]);
    Field field = format_field(matcher->format, span_of("item"));
    while (!span_is_empty(rest)) {
        Span item = span_until(rest, span_contains(rest, "\t") ? "\t" : " ,;");

        rest = span_from(rest, item.length + (item.length < rest.length));
        matcher->fields.items[field] = item;
        if (matcher->facts.count == MOST_ITEMS)
            return complain(matcher, "its list has more than %d items", MOST_ITEMS);
        if (!span_is_empty(item) && !add_fact(matcher, spec))
            return false;
    }
    return true;
}

RecordStatus matcher_apply(Matcher *matcher, Span line)
{
    const Rule *rule = NULL;
    Match match = find_rule(matcher, line, &rule);

    if (match == MATCH_NO)
        explain_mismatch(matcher, line);
    if (match != MATCH_YES)
        return match == MATCH_NO ? RECORD_UNMATCHED : RECORD_RUNAWAY;
    array_each(spec, &rule->events) {
        if (!add_facts(matcher, spec))
            return RECORD_FAULTY;
    }
    return RECORD_READ;
}

bool matcher_recognises(Matcher *matcher, Span line)
{
    const Rule *rule = NULL;

    matcher_start(matcher);
    return find_rule(matcher, line, &rule) != MATCH_NO && rule->events.count > 0;
}

void matcher_free(Matcher *matcher)
{
    free(matcher->fields.items);
    free(matcher->facts.items);
    free(matcher->attrs.items);
    arena_free(&matcher->texts);
}
