#include "parsers/described/samples.h"

#include "parsers/described/rows.h"

/* Appends what a fact says under a key, in the form that it is compared in. */
static void add_said(Buffer *out, const Fact *fact, const char *key)
{
    if (strcmp(key, "kind") == 0)
        buffer_add(out, fact->spec->kind_name);
    if (strcmp(key, "outcome") == 0) {
        buffer_add(out, fact->outcome ? fact->outcome : "open");
        return;
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        const Value *value = &fact->slots[slot];

        if (strcmp(key, slot_infos[slot].key) != 0)
            continue;
        if (slot_infos[slot].reading == AS_INSTANT && value->ns != NONE)
            clock_add_iso(out, value->ns);
        else if (!isnan(value->number))
            buffer_add_double(out, value->number);
        else
            buffer_add_span(out, value->text);
    }
}

static bool is_same(Span said, const char *expected)
{
    int64_t said_ns, expected_ns;

    return span_equals(said, expected) ||
           (date_read_instant(said, &said_ns) &&
            date_read_instant(span_of(expected), &expected_ns) && said_ns == expected_ns);
}

/* How many of a sample's expectations a fact meets before one that it does not. */
static size_t count_met(const Fact *fact, const SampleLine *sample, size_t best, Error *error)
{
    Buffer said = {0};
    size_t met = 0;

    for (; met < sample->gives.count; met++) {
        const Expectation *expected = &sample->gives.items[met];

        said.length = 0;
        add_said(&said, fact, expected->key);
        if (is_same(buffer_span(&said), expected->value))
            continue;
        if (met >= best)
            error_set(error, "the sample gives %s \"%s\", not \"%s\"", expected->key,
                      buffer_text(&said), expected->value);
        break;
    }
    buffer_free(&said);
    return met;
}

static bool gives_what_it_says(Matcher *matcher, const SampleLine *sample, Error *error)
{
    size_t best = 0;

    error_set(error, "the sample gives no event");
    array_each(fact, &matcher->facts) {
        do {
            size_t met = count_met(fact, sample, best, error);

            best = met > best ? met : best;
        } while (best < sample->gives.count && matcher_next_item(matcher, fact));
    }
    return best == sample->gives.count;
}

static bool check(Matcher *matcher, Rows *rows, const SampleLine *sample, Error *error)
{
    Span text = span_of(sample->text);

    matcher_start(matcher);

    RowStatus row = matcher->format->columns.count ? rows_take(rows, matcher, text) : ROW_SET;
    if (row == ROW_NONE && rows->layout == LAYOUT_UNKNOWN)
        return fail(error, "the first sample must be a header with the format's columns");
    if (row == ROW_OPEN)
        return fail(error, "the sample ends inside quotes");
    if (row == ROW_FAULTY || (row != ROW_NONE && matcher_apply(matcher, text) != RECORD_READ))
        return fail(error, "the sample cannot be read: %s", matcher->fault);
    if (matcher->odd_values.count > 0)
        return fail(error, "the sample cannot be read: %s", matcher->odd_values.items[0]);
    matcher_place_times(matcher);
    return gives_what_it_says(matcher, sample, error);
}

bool samples_check(const LogFormat *format, Error *error)
{
    Matcher matcher = {format, {format, 2000}, {format->zone}};
    Rows rows = {0};
    Error cause;
    bool ok = true;

    array_each(sample, &format->samples) {
        if (ok && !check(&matcher, &rows, sample, &cause))
            ok = fail(error, "%s:%d: %s", format->path, sample->line, cause.message);
    }
    matcher_free(&matcher);
    rows_free(&rows);
    return ok;
}
