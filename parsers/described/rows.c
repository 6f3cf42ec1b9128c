#include "parsers/described/rows.h"

#include <stdio.h>

#define DEEPEST_KEY 4

static RowStatus faulty(Matcher *matcher, const char *cause, const char *detail)
{
    snprintf(matcher->fault, sizeof(matcher->fault), "%s%s", cause, detail);
    return ROW_FAULTY;
}

/* `rest` starts after the opening quote. False if there is no closing one. */
static bool take_quoted(Span *rest, Arena *texts, Span *cell)
{
    Buffer joined = {0};
    bool is_closed;

    while ((is_closed = span_split(rest, '"', cell)) && span_skip(rest, "\""))
        buffer_printf(&joined, "%.*s\"", SPAN_ARGS(*cell));
    if (is_closed && joined.length > 0) {
        buffer_add_span(&joined, *cell);
        *cell = arena_span(texts, buffer_span(&joined));
    }
    buffer_free(&joined);
    return is_closed;
}

/* False if it ends inside quotes. */
static bool split(Rows *rows, Span rest, char separator, Arena *texts)
{
    rows->cells.count = 0;
    for (bool has_more = true; has_more;) {
        Span cell, quoted = rest, inner = {0};

        while (span_skip(&quoted, " "))
            continue;
        bool is_quoted = span_skip(&quoted, "\"");
        if (is_quoted && !take_quoted(&quoted, texts, &inner))
            return false;
        /* A quote that closes in the middle of a cell is only text. */
        is_quoted = is_quoted && (span_is_empty(span_trim(quoted)) || *quoted.data == separator);
        if (is_quoted)
            rest = quoted;
        if (!(has_more = span_split(&rest, separator, &cell)))
            cell = rest;
        array_push(&rows->cells, is_quoted ? inner : cell);
    }
    return true;
}

static bool has_required_columns(const Matcher *matcher)
{
    array_each(column, &matcher->format->columns) {
        bool is_there = false;

        array_each(field, &column->items[0].fields)
            is_there |= matcher->fields.items[*field].data != NULL;
        if (!is_there)
            return false;
    }
    return true;
}

static void set_members(Matcher *matcher, const Json *object, Buffer *key, int depth)
{
    size_t above = key->length;

    json_each(member, object) {
        key->length = above;
        buffer_add_span(key, member->key);

        Field field = format_field(matcher->format, buffer_span(key));
        if (member->type == JSON_OBJECT && depth < DEEPEST_KEY) {
            set_members(matcher, member, key, depth + 1);
        } else if (member->type == JSON_ARRAY && field != 0) {
            Buffer items = {0};

            json_each(item, member)
                buffer_printf(&items, "%.*s\t", SPAN_ARGS(item->text));
            matcher->fields.items[field] = arena_span(&matcher->texts, buffer_span(&items));
            buffer_free(&items);
        } else if (field != 0) {
            matcher->fields.items[field] = member->type == JSON_NULL ? span_of("") : member->text;
        }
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

static bool take_header(Rows *rows, Matcher *matcher, Span text, char separator)
{
    rows->header.count = 0;
    matcher_start(matcher);
    if (!split(rows, text, separator, &matcher->texts))
        return false;
    array_each(cell, &rows->cells) {
        Field field = format_field(matcher->format, *cell);

        /* Of two columns with one name, the first counts. */
        array_push(&rows->header, matcher->fields.items[field].data ? 0 : field);
        matcher->fields.items[field] = *cell;
    }
    return has_required_columns(matcher);
}

static RowStatus look_for_header(Rows *rows, Matcher *matcher, Span text)
{
    if (span_starts_with(span_trim(text), "{")) {
        if (take_object(rows, matcher, text) != ROW_SET || !has_required_columns(matcher))
            return ROW_NONE;
        rows->separator = '{';
        return ROW_SET;
    }
    for (const char *separator = "\t|;,"; *separator != '\0' && !rows->separator; separator++) {
        if (take_header(rows, matcher, text, *separator)) {
            rows->separator = *separator;
            buffer_add_span(&rows->header_text, text);
        }
    }
    return ROW_NONE;
}

RowStatus rows_take(Rows *rows, Matcher *matcher, Span text)
{
    bool is_empty = true;

    if (span_is_empty(span_trim(text)) || span_same(text, buffer_span(&rows->header_text)))
        return ROW_NONE;
    if (rows->separator == 0)
        return look_for_header(rows, matcher, text);
    if (rows->separator == '{')
        return take_object(rows, matcher, text);
    if (!split(rows, text, rows->separator, &matcher->texts))
        return ROW_OPEN;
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

void rows_free(Rows *rows)
{
    free(rows->header.items);
    free(rows->cells.items);
    buffer_free(&rows->header_text);
    if (rows->json != NULL)
        json_reader_free(rows->json);
}
