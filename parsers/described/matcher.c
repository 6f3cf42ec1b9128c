#include "parsers/described/matcher.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Working out how near a line came is slow, and after so many it tells nothing new. */
#define UNMATCHED_EXPLAINED 100

/* A few bytes of a range can stand for any number of events. */
#define LONGEST_RANGE 1000000

#define LONGEST_QUOTE 60

static void complain(Matcher *matcher, const char *format, ...) PRINTF_LIKE(2, 3);

static void complain(Matcher *matcher, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(matcher->fault, sizeof(matcher->fault), format, args);
    va_end(args);
}

void matcher_start(Matcher *matcher)
{
    array_reach(&matcher->fields, matcher->format->fields.keys.count, (Span){0});
    memset(matcher->fields.items, 0, matcher->fields.count * sizeof(Span));
    matcher->facts.count = matcher->attrs.count = matcher->odd_values.count = 0;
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

static Span subject_of(const Matcher *matcher, const Test *test)
{
    array_each(field, &test->subject.fields) {
        Span value = span_trim(matcher->fields.items[*field]);

        if (!span_is_empty(value))
            return value;
    }
    return (Span){0};
}

static Match passes(Matcher *matcher, const Test *test, Span line)
{
    Span *fields = matcher->fields.items;
    Match match = test->subject.fields.count
                      ? pattern_match(test->pattern, subject_of(matcher, test), 0)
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
        size_t reach = test && !test->subject.fields.count ? pattern_reach(test->pattern, line) : 0;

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

static Span value_of_first(const Matcher *matcher, const Piece *piece, Reading reading)
{
    array_each(field, &piece->fields) {
        Span value = span_trim(matcher->fields.items[*field]);

        array_each(word, &matcher->format->missing) {
            if (span_equals_nocase(value, *word))
                value.length = 0;
        }
        if (!span_is_empty(value) && (reading == AS_TEXT || !value_is_absent(value)))
            return value;
    }
    return (Span){0};
}

/* Empty if any of its fields is. An amount lacks a field that says NA, too. */
static Span joined(Matcher *matcher, const Piece *pieces, size_t count, Reading reading)
{
    Buffer text = {0};

    if (count == 1 && (pieces->fields.count == 0 || span_is_empty(pieces->text)))
        return pieces->fields.count ? value_of_first(matcher, pieces, reading) : pieces->text;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        Span value = value_of_first(matcher, piece, reading);

        if (piece->fields.count > 0 && span_is_empty(value)) {
            text.length = 0;
            break;
        }
        buffer_add_span(&text, piece->text);
        buffer_add_span(&text, value);
    }

    Span kept = arena_span(&matcher->texts, buffer_span(&text));
    buffer_free(&text);
    return kept;
}

/* The first of its choices that is not empty. */
static Span filled(Matcher *matcher, const Template *template, Reading reading)
{
    Span text = {0};

    for (size_t from = 0, to = 1; from < template->count && span_is_empty(text); from = to++) {
        while (to < template->count && !template->items[to].starts_choice)
            to++;
        text = joined(matcher, template->items + from, to - from, reading);
    }
    return text;
}

static void note_odd_value(Matcher *matcher, const char *key, Span text, const char *what)
{
    text.length = text.length < LONGEST_QUOTE ? text.length : LONGEST_QUOTE;

    char *reason = xasprintf("%s is \"%.*s\", which is %s", key, SPAN_ARGS(text), what);
    array_push(&matcher->odd_values, arena_copy(&matcher->texts, span_of(reason)));
    free(reason);
}

static void read_value(Matcher *matcher, const char *key, Reading reading, const Template *template,
                       Value *value)
{
    static const char *const faults[] = {[AS_INSTANT] = "not a time",
                                         [AS_DURATION] = "not a duration",
                                         [AS_NUMBER] = "not a number",
                                         [AS_SIZE] = "not a size"};
    Span text = filled(matcher, template, reading);

    if (!value_read(&matcher->values, reading, text, value)) {
        note_odd_value(matcher, key, text, faults[reading]);
    } else if (reading == AS_INSTANT && value->ns != NONE && !era_holds(matcher->era, value->ns)) {
        note_odd_value(matcher, key, text, "absurdly far from the rest of the run");
        *value = NO_VALUE;
    }
}

static Reading reading_of(const AttrSpec *attr)
{
    Span key = span_of(attr->key);

    return span_ends_with(key, "_s")       ? AS_DURATION
           : span_ends_with(key, "_bytes") ? AS_SIZE
           : span_ends_with(key, "_pct") || attr->group != GROUP_ATTRS || span_equals(key, "cores")
               ? AS_NUMBER
               : AS_TEXT;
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
        if (pattern_match(own->words, word, 0) != MATCH_YES)
            continue;
        fact->outcome = own->outcome;
        fact->is_continued = own->is_continued;
        return true;
    }
    for (size_t i = 0; i < LENGTH(usual); i++) {
        fact->outcome = usual[i][0];
        for (Span rest = span_of(usual[i][1]), own; (own = span_next_word(&rest)).length;) {
            if (own.length == word.length && strncasecmp(own.data, word.data, own.length) == 0)
                return true;
        }
    }
    return false;
}

/* A task, a file or a category may well be called NA, but these are then unknown. */
static void forget_absent_names(Fact *fact)
{
    static const Slot slots[] = {SLOT_WORKER, SLOT_HOST, SLOT_OUTCOME, SLOT_REASON, SLOT_PARENT};

    for (size_t i = 0; i < LENGTH(slots); i++) {
        if (value_is_absent(fact->slots[slots[i]].text))
            fact->slots[slots[i]] = NO_VALUE;
    }
}

/* For a further item of a list, the times stay as they were placed. */
static void fill_fact(Matcher *matcher, Fact *fact, bool is_first)
{
    const EventSpec *spec = fact->spec;
    Value *exit_code = &fact->slots[SLOT_EXIT_CODE];

    array_each(slot, &spec->used) {
        const SlotInfo *info = &slot_infos[*slot];
        bool is_said = *slot == SLOT_VALUE && kind_has(spec->kind, OF_KEY);
        Value before = fact->slots[*slot];

        read_value(matcher, info->key, is_said ? AS_TEXT : info->reading, &spec->slots[*slot],
                   &fact->slots[*slot]);
        if (!is_first && info->reading == AS_INSTANT &&
            span_same(before.text, fact->slots[*slot].text))
            fact->slots[*slot] = before;
    }
    for (size_t i = 0; i < spec->attrs.count; i++) {
        const AttrSpec *attr = &spec->attrs.items[i];

        read_value(matcher, attr->key, reading_of(attr), &attr->value,
                   &matcher->attrs.items[fact->first_attr + i]);
    }
    forget_absent_names(fact);
    if (fabs(exit_code->number) > INT32_MAX) {
        note_odd_value(matcher, "exit_code", exit_code->text, "out of range");
        *exit_code = NO_VALUE;
    }
    fact->is_outcome_odd =
        !span_is_empty(fact->slots[SLOT_OUTCOME].text) && !read_outcome(matcher, fact);
    if (fact->is_outcome_odd)
        note_odd_value(matcher, "outcome", fact->slots[SLOT_OUTCOME].text,
                       "not among the format's outcomes");
}

/* N, FROM-TO or FROM-TO:STEP. */
static bool start_range(Fact *fact, Span range)
{
    Span first = span_until(range, "-"), last = first, step = span_of("1");
    Span rest = span_from(range, first.length);

    if (span_skip(&rest, "-")) {
        last = span_until(rest, ":");
        if (span_skip_past(&rest, ":"))
            step = rest;
    }
    return span_to_int(first, &fact->next_number) && span_to_int(last, &fact->last_number) &&
           span_to_int(step, &fact->step) && fact->step > 0 && fact->step <= LONGEST_RANGE &&
           fact->next_number <= fact->last_number && fact->last_number <= INT32_MAX &&
           (fact->last_number - fact->next_number) / fact->step < LONGEST_RANGE;
}

/* Sets $item. False at the end of the list. */
static bool take_item(Matcher *matcher, Fact *fact)
{
    bool has_ranges = fact->spec->slots[SLOT_RANGE].count > 0;
    Span *rest = &fact->more_items, item = {0};

    while (fact->step == 0 && span_is_empty(item) && !span_is_empty(*rest)) {
        item = span_until(*rest, fact->has_tabs ? "\t" : " ,;");
        *rest = span_from(*rest, item.length + (item.length < rest->length));
        if (has_ranges && !span_is_empty(item) && !start_range(fact, item)) {
            note_odd_value(matcher, "range", item, "no range of up to a million numbers");
            fact->step = 0;
            item = (Span){0};
        }
    }
    if (fact->step != 0) {
        char digits[24];

        snprintf(digits, sizeof(digits), "%" PRId64, fact->next_number);
        item = arena_span(&matcher->texts, span_of(digits));
        fact->next_number += fact->step;
        fact->step = fact->next_number <= fact->last_number ? fact->step : 0;
    }
    matcher->fields.items[format_field(matcher->format, span_of("item"))] = item;
    return !span_is_empty(item);
}

static void add_fact(Matcher *matcher, const EventSpec *spec)
{
    const Template *list = &spec->slots[spec->slots[SLOT_RANGE].count ? SLOT_RANGE : SLOT_EACH];
    Fact fact = {spec, .first_attr = matcher->attrs.count,
                 .more_items = filled(matcher, list, AS_TEXT)};

    fact.has_tabs = span_contains(fact.more_items, "\t");
    if (list->count > 0 && !take_item(matcher, &fact))
        return;
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        fact.slots[slot] = NO_VALUE;
    for (size_t i = 0; i < spec->attrs.count; i++)
        array_push(&matcher->attrs, NO_VALUE);
    fill_fact(matcher, &fact, true);
    array_push(&matcher->facts, fact);
}

static void place_times(Matcher *matcher, Fact *fact)
{
    static const Slot slots[] = {SLOT_SUBMITTED, SLOT_READY, SLOT_DISPATCH,
                                 SLOT_TIME,      SLOT_START, SLOT_END};
    int64_t length_ns = fact->slots[SLOT_DURATION].ns, paused_ns = fact->slots[SLOT_PAUSED].ns;
    LoggedTime stamps[LENGTH(slots)];
    bool has_local = false;

    for (size_t i = 0; i < LENGTH(slots); i++) {
        const Value *value = &fact->slots[slots[i]];

        stamps[i] = (LoggedTime){value->ns, &matcher->sequences[slots[i]], NONE, !value->is_local};
        if (slots[i] == SLOT_READY)
            stamps[i].to_last_ns = fact->slots[SLOT_ELAPSED].ns;
        else if ((slots[i] == SLOT_START || slots[i] == SLOT_TIME) && length_ns != NONE)
            stamps[i].to_last_ns = length_ns + later(0, paused_ns);
        has_local |= value->is_local;
    }
    if (!has_local)
        return;
    local_clock_place(&matcher->clock, stamps, LENGTH(stamps));
    for (size_t i = 0; i < LENGTH(slots); i++) {
        fact->slots[slots[i]].ns = stamps[i].ns;
        fact->slots[slots[i]].is_local = false;
    }
}

void matcher_place_times(Matcher *matcher)
{
    array_each(fact, &matcher->facts)
        place_times(matcher, fact);
}

bool matcher_next_item(Matcher *matcher, Fact *fact)
{
    if ((fact->step == 0 && span_is_empty(fact->more_items)) || !take_item(matcher, fact))
        return false;
    fill_fact(matcher, fact, false);
    place_times(matcher, fact);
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
    if (rule->refusal != NULL) {
        complain(matcher, "%s", rule->refusal);
        return RECORD_REFUSED;
    }
    array_each(spec, &rule->events)
        add_fact(matcher, spec);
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
    free(matcher->odd_values.items);
    arena_free(&matcher->texts);
}
