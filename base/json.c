#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "base/buffer.h"
#include "base/files.h"

struct JsonReader {
    yajl_handle parser;
    JsonVisitor visitor;
    char fault[128];

    /* The value that is being built. Its keys and texts lie end to end in `texts`. */
    ARRAY(Json) values;
    ARRAY(size_t) open;
    Buffer texts;
    size_t key_length;
    bool is_whole; /* it is the whole text, and not an item */

    int depth, list_depth; /* outside that value */
    bool is_in_list;
    bool is_lost;      /* after a fault, until the next item */
    char last_visible; /* while lost */

    Span block; /* that is being parsed */
    size_t counted;
    int32_t newlines, line;
};

const Json *json_member(const Json *object, const char *key)
{
    Span wanted = span_of(key);

    json_each(member, object) {
        if (member->key.length == wanted.length &&
            (wanted.length == 0 || *member->key.data == *key) && span_same(member->key, wanted))
            return member;
    }
    return NULL;
}

Span json_text(const Json *object, const char *key)
{
    const Json *member = json_member(object, key);
    return member ? member->text : (Span){0};
}

double json_number(const Json *object, const char *key)
{
    double number;
    return span_to_double(json_text(object, key), &number) ? number : NAN;
}

int64_t json_scaled(const Json *object, const char *key, int scale)
{
    int64_t number;
    return span_to_scaled(json_text(object, key), scale, &number) ? number : INT64_MIN;
}

static void count_lines(JsonReader *reader, size_t until)
{
    if (until <= reader->counted || until > reader->block.length)
        return;

    Span rest = {reader->block.data + reader->counted, until - reader->counted};
    for (Span line; span_split(&rest, '\n', &line);)
        reader->newlines += reader->newlines < INT32_MAX - 1;
    reader->counted = until;
}

static void note_line(JsonReader *reader)
{
    count_lines(reader, yajl_get_bytes_consumed(reader->parser));
    reader->line = reader->newlines + 1;
}

static void forget_value(JsonReader *reader)
{
    reader->values.count = reader->open.count = reader->texts.length = reader->key_length = 0;
}

static void finish_value(JsonReader *reader)
{
    const char *at = buffer_text(&reader->texts);

    array_each(value, &reader->values) {
        value->key.data = at;
        value->text.data = at + value->key.length;
        at += value->key.length + value->text.length;
    }
    if (reader->is_whole)
        return;
    if (reader->is_in_list)
        reader->visitor.item(reader->visitor.context, reader->values.items);
    else if (reader->depth == 1 && reader->visitor.member != NULL)
        reader->visitor.member(reader->visitor.context, reader->values.items);
    forget_value(reader);
}

static void add_value(JsonReader *reader, JsonType type, const void *text, size_t length)
{
    if (reader->values.count == 0)
        note_line(reader);
    buffer_add_bytes(&reader->texts, text, length);
    array_push(&reader->values, (Json){type, 1, {NULL, reader->key_length}, {NULL, length}});
    reader->key_length = 0;
}

static int on_scalar(JsonReader *reader, JsonType type, const void *text, size_t length)
{
    add_value(reader, type, text, length);
    if (reader->open.count == 0)
        finish_value(reader);
    return true;
}

static int on_open(JsonReader *reader, JsonType type)
{
    if (reader->open.count + (size_t)reader->depth >= JSON_DEEPEST)
        return false;
    if (reader->is_whole || reader->is_in_list) {
        array_push(&reader->open, reader->values.count);
        add_value(reader, type, NULL, 0);
        return true;
    }
    reader->depth++;
    reader->is_in_list =
        type == JSON_ARRAY &&
        (reader->depth == 1 || (reader->depth == 2 && span_equals(buffer_span(&reader->texts),
                                                                  reader->visitor.list_key)));
    if (reader->is_in_list)
        reader->list_depth = reader->depth;
    forget_value(reader);
    return true;
}

static int on_close(void *context)
{
    JsonReader *reader = context;

    if (reader->open.count == 0) {
        reader->depth--;
        reader->is_in_list = false;
        return true;
    }

    size_t start = reader->open.items[--reader->open.count];
    reader->values.items[start].size = reader->values.count - start;
    if (reader->open.count == 0)
        finish_value(reader);
    return true;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    JsonReader *reader = context;

    buffer_add_bytes(&reader->texts, text, length);
    reader->key_length = length;
    return true;
}

static int on_null(void *context)
{
    return on_scalar(context, JSON_NULL, NULL, 0);
}

static int on_boolean(void *context, int is_true)
{
    return on_scalar(context, JSON_WORD, is_true ? "true" : "false", is_true ? 4 : 5);
}

static int on_number(void *context, const char *digits, size_t length)
{
    return on_scalar(context, JSON_NUMBER, digits, length);
}

static int on_text(void *context, const unsigned char *text, size_t length)
{
    return on_scalar(context, JSON_TEXT, text, length);
}

static int on_object(void *context)
{
    return on_open(context, JSON_OBJECT);
}

static int on_array(void *context)
{
    return on_open(context, JSON_ARRAY);
}

static void restart(JsonReader *reader)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_text,    on_object, on_key,
                                             on_close,  on_array,   on_close};

    if (reader->parser != NULL)
        yajl_free(reader->parser);
    reader->parser = yajl_alloc(&callbacks, NULL, reader);
    yajl_config(reader->parser, yajl_dont_validate_strings, 1); /* the sink repairs them */
    forget_value(reader);
    reader->depth = 0;
    reader->is_in_list = false;
    reader->block = (Span){0};
}

static bool check(JsonReader *reader, yajl_status status)
{
    if (status == yajl_status_ok)
        return true;

    if (status == yajl_status_client_canceled) {
        snprintf(reader->fault, sizeof(reader->fault), "its JSON nests deeper than the limit of %d",
                 JSON_DEEPEST);
        return false;
    }

    unsigned char *told = yajl_get_error(reader->parser, false, NULL, 0);
    Span cause = span_until(span_of((const char *)told), "\n.");
    span_skip_past(&cause, "error: ");
    snprintf(reader->fault, sizeof(reader->fault), "not JSON: %.*s", SPAN_ARGS(cause));
    yajl_free_error(reader->parser, told);
    return false;
}

Span json_visible(Span text)
{
    span_skip(&text, BYTE_ORDER_MARK);
    while (text.length > 0 && strchr(" \t\r\n", text.data[0]) != NULL)
        text = span_from(text, 1);
    return text;
}

static bool parse(JsonReader *reader, Span text)
{
    /* As a crash leaves them. */
    while (text.length > 0 && text.data[text.length - 1] == '\0')
        text.length--;
    return check(reader, yajl_parse(reader->parser, (const unsigned char *)text.data, text.length));
}

JsonReader *json_reader_new(void)
{
    return xcalloc(1, sizeof(JsonReader));
}

void json_reader_free(JsonReader *reader)
{
    if (reader->parser != NULL)
        yajl_free(reader->parser);
    free(reader->values.items);
    free(reader->open.items);
    buffer_free(&reader->texts);
    free(reader);
}

const Json *json_parse(JsonReader *reader, Span text)
{
    restart(reader);
    reader->is_whole = true;
    if (parse(reader, text) && check(reader, yajl_complete_parse(reader->parser)))
        return reader->values.items;
    reader->block = text;
    reader->counted = 0;
    reader->newlines = 0;
    note_line(reader);
    reader->block = (Span){0};
    return NULL;
}

const char *json_fault(const JsonReader *reader)
{
    return reader->fault;
}

void json_start(JsonReader *reader, JsonVisitor visitor)
{
    restart(reader);
    reader->visitor = visitor;
    reader->is_whole = reader->is_lost = false;
    reader->newlines = reader->list_depth = 0;
}

/* An item is taken to start at a brace that follows a comma or begins a line. */
static void find_item(JsonReader *reader, Span *rest)
{
    for (; rest->length > 0; *rest = span_from(*rest, 1)) {
        char c = rest->data[0];

        if (c == '{' && (reader->last_visible == ',' || reader->last_visible == '\n'))
            break;
        reader->newlines += c == '\n' && reader->newlines < INT32_MAX - 1;
        if (!is_blank(c))
            reader->last_visible = c;
    }
    if (rest->length > 0) {
        char *opening = reader->list_depth == 1 ? xstrdup("[")
                                                : xasprintf("{\"%s\":[", reader->visitor.list_key);

        restart(reader);
        parse(reader, span_of(opening));
        reader->is_lost = false;
        free(opening);
    }
}

bool json_feed(JsonReader *reader, Span *rest)
{
    if (reader->is_lost)
        find_item(reader, rest);
    if (rest->length == 0)
        return true;
    reader->block = *rest;
    reader->counted = 0;

    bool ok = parse(reader, *rest);
    size_t taken = ok ? rest->length : yajl_get_bytes_consumed(reader->parser);

    /* The byte at fault may be the brace of an item that lacks its comma. */
    reader->last_visible = '\0';
    if (!ok && taken > 1 && rest->data[taken - 1] == '{')
        taken--, reader->last_visible = ',';
    taken += taken == 0;
    count_lines(reader, taken);
    if (!ok)
        reader->line = reader->newlines + 1;
    reader->is_lost = !ok;
    *rest = span_from(*rest, taken);
    return ok;
}

int32_t json_line(const JsonReader *reader)
{
    return reader->line;
}

JsonPlace json_place(const JsonReader *reader)
{
    return reader->is_lost || reader->depth == 0      ? JSON_ENDED
           : reader->open.count > 0                   ? JSON_IN_ITEM
           : reader->is_in_list && reader->depth == 1 ? JSON_IN_BARE_LIST
                                                      : JSON_IN_OBJECT;
}
