#include "parsers/described/rows.h"

#include <stdio.h>

#define DEEPEST_KEY 4

/* The ways that are tried to share out a row's surplus separators among its free text. */
#define MOST_SHARINGS 1000

static RowStatus faulty(Matcher *matcher, const char *cause, const char *detail)
{
    snprintf(matcher->fault, sizeof(matcher->fault), "%s%s", cause, detail);
    return ROW_FAULTY;
}

/* Remembers what it lacks, if it is the nearest so far. */
static bool has_required_columns(Rows *rows, const Matcher *matcher)
{
    Buffer lacking = {0};
    size_t found = 0;

    array_each(column, &matcher->format->columns) {
        bool is_there = false;

        array_each(field, &column->items[0].fields)
            is_there |= matcher->fields.items[*field].data != NULL;
        found += is_there;
        if (!is_there)
            buffer_printf(&lacking, "%s%.*s", lacking.length ? ", " : "",
                          SPAN_ARGS(column->items->text));
    }
    if (found > rows->most_columns) {
        rows->most_columns = found;
        rows->lacking.length = 0;
        buffer_add_span(&rows->lacking, buffer_span(&lacking));
    }
    buffer_free(&lacking);
    return found == matcher->format->columns.count;
}

/* A member's field is named by the keys and indexes that lead to it. A list is also one itself. */
static void set_members(Matcher *matcher, const Json *parent, Buffer *key, int depth)
{
    size_t above = key->length;
    int64_t index = 0;

    json_each(member, parent) {
        key->length = above;
        if (parent->type == JSON_ARRAY)
            buffer_add_int(key, index++);
        buffer_add_span(key, member->key);

        Field field = format_field(matcher->format, buffer_span(key));
        if (field != 0 && member->type == JSON_ARRAY) {
            Buffer items = {0};

            json_each(item, member)
                buffer_printf(&items, "%.*s\t", SPAN_ARGS(item->text));
            matcher->fields.items[field] = arena_span(&matcher->texts, buffer_span(&items));
            buffer_free(&items);
        } else if (field != 0 && member->type != JSON_OBJECT) {
            matcher->fields.items[field] = member->type == JSON_NULL ? span_of("") : member->text;
        }
        if (member->type >= JSON_ARRAY && depth < DEEPEST_KEY)
            set_members(matcher, member, key, depth + 1);
    }
}

static RowStatus take_object(Rows *rows, Matcher *matcher, Span text)
{
    Buffer key = {0};

    if (rows->json == NULL)
        rows->json = json_reader_new();

    const Json *object = json_parse(rows->json, text);
    if (object == NULL || object->type != JSON_OBJECT)
        return faulty(matcher, "not a JSON object: ",
                      object ? "it is a list or a single value" : json_fault(rows->json));
    set_members(matcher, object, &key, 0);
    buffer_free(&key);
    return ROW_SET;
}

/* Whether the cells are the header. */
static bool take_header(Rows *rows, Matcher *matcher)
{
    rows->header.count = 0;
    memset(matcher->fields.items, 0, matcher->fields.count * sizeof(Span));
    array_each(cell, &rows->cells) {
        Field field = format_field(matcher->format, *cell);

        /* Of two columns with one name, the first counts. */
        array_push(&rows->header, matcher->fields.items[field].data ? 0 : field);
        matcher->fields.items[field] = *cell;
    }
    return has_required_columns(rows, matcher);
}

static void settle_separator(Rows *rows, Matcher *matcher, Span header, char separator)
{
    const LogFormat *format = matcher->format;

    rows->layout = LAYOUT_SEPARATED;
    rows->separator = matcher->values.separator = separator;
    /* A writer of free text quotes nothing, but a spreadsheet that saved its table as CSV does. */
    rows->may_quote = format->free_text.count == 0 || separator == ',' || separator == ';' ||
                      span_contains(header, "\"");
    for (size_t column = 0; column < rows->header.count; column++) {
        array_each(field, &format->free_text) {
            if (*field == rows->header.items[column])
                array_push(&rows->free_columns, column);
        }
    }
}

static RowStatus look_for_header(Rows *rows, Matcher *matcher, Span text)
{
    if (span_starts_with(span_trim(text), "{")) {
        if (take_object(rows, matcher, text) != ROW_SET || !has_required_columns(rows, matcher))
            return ROW_NONE;
        rows->layout = LAYOUT_JSON;
        return ROW_SET;
    }
    if (cells_is_ruler(text) && rows->header_text.length > 0) {
        cells_split_by_ruler(&rows->cells, buffer_span(&rows->header_text), text);
        if (take_header(rows, matcher)) {
            rows->layout = LAYOUT_FIXED;
            buffer_add_span(&rows->ruler, text);
        }
        return ROW_NONE;
    }
    for (const char *separator = "\t|;,"; *separator != '\0' && !rows->layout; separator++) {
        if (cells_split_quoted(&rows->cells, text, *separator, &matcher->texts) &&
            take_header(rows, matcher))
            settle_separator(rows, matcher, text, *separator);
    }
    rows->header_text.length = 0;
    buffer_add_span(&rows->header_text, text);
    return ROW_NONE;
}

static RowStatus set_cells(const Rows *rows, Matcher *matcher)
{
    bool is_empty = true;

    for (size_t i = 0; i < rows->cells.count; i++) {
        bool has_text = !span_is_empty(span_trim(rows->cells.items[i]));

        is_empty &= !has_text;
        if (i < rows->header.count)
            matcher->fields.items[rows->header.items[i]] = rows->cells.items[i];
        else if (has_text)
            return faulty(matcher, "it has more cells than the header", "");
    }
    return is_empty ? ROW_NONE : rows->cells.count < rows->header.count ? ROW_SHORT : ROW_SET;
}

/* Sets the fields with `shares[i]` separators inside the ith column of free text. */
static void set_shared_cells(const Rows *rows, Matcher *matcher, const size_t *shares)
{
    const Span *cell = rows->cells.items;
    size_t next_free = 0;

    matcher_start(matcher);
    for (size_t column = 0; column < rows->header.count; column++) {
        bool is_free =
            next_free < rows->free_columns.count && rows->free_columns.items[next_free] == column;
        const Span *last = cell + (is_free ? shares[next_free++] : 0);

        matcher->fields.items[rows->header.items[column]] =
            (Span){cell->data, (size_t)(last->data - cell->data) + last->length};
        cell = last + 1;
    }
}

/* Steps through all ways to share out a sum, starting from all in the first. False after the last.
 */
static bool next_sharing(size_t *shares, size_t count)
{
    size_t from = 0;

    while (shares[from] == 0)
        from++;
    if (from + 1 == count)
        return false;

    size_t rest = shares[from] - 1;
    shares[from] = 0;
    shares[0] = rest;
    shares[from + 1]++;
    return true;
}

static size_t count_faults(Matcher *matcher, Span text)
{
    return matcher_apply(matcher, text) == RECORD_READ ? matcher->odd_values.count : SIZE_MAX;
}

/* The surplus separators lie where they leave the fewest values that cannot be read. */
static RowStatus set_free_text(const Rows *rows, Matcher *matcher, Span text)
{
    size_t count = rows->free_columns.count, fewest = SIZE_MAX, tries = 0;
    size_t *shares = xcalloc(2 * count, sizeof(*shares)), *best = shares + count;

    shares[0] = best[0] = rows->cells.count - rows->header.count;
    do {
        set_shared_cells(rows, matcher, shares);

        size_t faults = count_faults(matcher, text);
        if (faults < fewest) {
            fewest = faults;
            memcpy(best, shares, count * sizeof(*shares));
        }
    } while (fewest > 0 && ++tries < MOST_SHARINGS && next_sharing(shares, count));

    /* Or they are only empty cells at its end. */
    matcher_start(matcher);
    if (fewest > 0 && set_cells(rows, matcher) == ROW_SET && count_faults(matcher, text) < fewest)
        memset(best, 0, count * sizeof(*best));
    set_shared_cells(rows, matcher, best);
    free(shares);
    return ROW_SET;
}

static RowStatus take_separated(Rows *rows, Matcher *matcher, Span text)
{
    bool has_free_text = rows->free_columns.count > 0;

    if (rows->may_quote) {
        bool is_closed = cells_split_quoted(&rows->cells, text, rows->separator, &matcher->texts);

        if (!has_free_text || (is_closed && rows->cells.count <= rows->header.count))
            return is_closed ? set_cells(rows, matcher) : ROW_OPEN;
    }
    cells_split_bare(&rows->cells, text, rows->separator);
    if (has_free_text && rows->cells.count > rows->header.count)
        return set_free_text(rows, matcher, text);
    return set_cells(rows, matcher);
}

RowStatus rows_take(Rows *rows, Matcher *matcher, Span text)
{
    matcher_start(matcher);
    if (span_is_empty(span_trim(text)))
        return ROW_NONE;
    if (rows->layout == LAYOUT_UNKNOWN)
        return look_for_header(rows, matcher, text);
    if (rows->layout == LAYOUT_JSON)
        return take_object(rows, matcher, text);
    if (span_same(text, buffer_span(&rows->header_text)) || cells_is_ruler(text))
        return ROW_NONE;
    if (rows->layout == LAYOUT_SEPARATED)
        return take_separated(rows, matcher, text);
    cells_split_by_ruler(&rows->cells, text, buffer_span(&rows->ruler));
    return set_cells(rows, matcher);
}

void rows_explain_no_header(const Rows *rows, const LogFormat *format, Buffer *why)
{
    buffer_add(why, "no line is a header with the columns ");
    array_each(column, &format->columns)
        buffer_printf(why, "%s%.*s", column == format->columns.items ? "" : ", ",
                      SPAN_ARGS(column->items->text));
    if (rows->most_columns > 0)
        buffer_printf(why, "; the nearest lacks %.*s", SPAN_ARGS(buffer_span(&rows->lacking)));
}

void rows_free(Rows *rows)
{
    free(rows->header.items);
    free(rows->free_columns.items);
    free(rows->cells.items);
    buffer_free(&rows->header_text);
    buffer_free(&rows->ruler);
    buffer_free(&rows->lacking);
    if (rows->json != NULL)
        json_reader_free(rows->json);
}
