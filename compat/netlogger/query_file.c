#include "compat/netlogger/query_file.h"

#include <ctype.h>

#include "base/suggest.h"
#include "base/text.h"
#include "input/reader.h"

#define DEEPEST_VARIABLE 8

typedef struct {
    QueryFile *file;
    Span rest;
    int line;
    Section *section;
    Error *error;
} Scanner;

static bool reject(const Scanner *scanner, const char *cause)
{
    return fail(scanner->error, "%s:%d: %s", scanner->file->path, scanner->line, cause);
}

static bool is_comment_or_blank(Span text)
{
    text = span_trim(text);
    return span_is_empty(text) || text.data[0] == '#';
}

/* `text` is the rest of the line after the =. */
static bool read_value(Scanner *scanner, Span text, Span *value)
{
    static const char *const triples[] = {"\"\"\"", "'''"};

    for (size_t i = 0; i < LENGTH(triples); i++) {
        if (!span_skip(&text, triples[i]))
            continue;

        Span after = {text.data, (size_t)(scanner->rest.data - text.data) + scanner->rest.length};
        if (!span_skip_past(&after, triples[i]))
            return reject(scanner, "the triple quotes that open here are never closed");
        /* The value may itself end with a quote. */
        while (span_skip(&after, triples[i] + 2))
            continue;
        *value = (Span){text.data, (size_t)(after.data - text.data) - 3};
        for (Span inside = *value, line; span_split(&inside, '\n', &line);)
            scanner->line++;
        scanner->rest = after;
        return !span_next_line(&scanner->rest, &after) || is_comment_or_blank(after) ||
               reject(scanner, "expected nothing after the closing quotes");
    }
    if (!span_starts_with(text, "\"") && !span_starts_with(text, "'")) {
        *value = span_trim(span_until(text, "#"));
        return true;
    }
    for (size_t end = 1; end < text.length; end++) {
        *value = (Span){text.data + 1, end - 1};
        if (text.data[end] == text.data[0] && is_comment_or_blank(span_from(text, end + 1)))
            return true;
    }
    return reject(scanner, "the quote is not closed; a value of several lines needs \"\"\"");
}

static bool begin_section(Scanner *scanner, Span text)
{
    QueryFile *file = scanner->file;
    Span name;

    if (!span_split(&text, ']', &name) || !is_comment_or_blank(text))
        return reject(scanner, "expected [NAME]");
    name = span_trim(name);
    scanner->section = &file->defaults;
    if (span_equals(name, "DEFAULT"))
        return true;
    array_each(section, &file->queries) {
        if (span_same(section->name, name))
            return reject(scanner, "there is already a section of this name");
    }
    array_push(&file->queries, (Section){name, scanner->line});
    scanner->section = array_last(&file->queries);
    return true;
}

static bool read_line(Scanner *scanner, Span text)
{
    Item item = {.line = scanner->line};

    if (is_comment_or_blank(text))
        return true;
    if (span_skip(&text, "["))
        return begin_section(scanner, text);
    if (!span_split(&text, '=', &item.key) || span_until(span_trim(item.key), " ").length == 0 ||
        span_contains(span_trim(item.key), " "))
        return reject(scanner, "expected [NAME] or KEY = VALUE");
    item.key = span_trim(item.key);
    if (!read_value(scanner, span_trim(text), &item.value))
        return false;
    array_push(&scanner->section->items, item);
    return true;
}

bool query_file_read(QueryFile *file, const char *path, Error *error)
{
    Reader *reader = reader_open(path, error);

    file->path = path;
    for (Line line; reader != NULL && reader_next_line(reader, &line);) {
        text_add_clean(&file->text, line.text);
        buffer_add_char(&file->text, '\n');
    }
    if (reader == NULL || !reader_close(reader, error))
        return false;

    Scanner scanner = {file, buffer_span(&file->text), 0, &file->defaults, error};
    for (Span text; scanner.line++, span_next_line(&scanner.rest, &text);) {
        if (!read_line(&scanner, span_trim(text)))
            return false;
    }
    array_each(section, &file->queries) {
        scanner.line = section->line;
        if (section_item(section, "query") == NULL)
            return reject(&scanner, "the section has no query");
    }
    return file->queries.count > 0 || fail(error, "%s has no [NAME] section with a query", path);
}

const Section *query_file_find(const QueryFile *file, const char *wanted, Error *error)
{
    Strings names = {0};
    int64_t number;

    array_each(section, &file->queries) {
        if (span_equals(section->name, wanted))
            return section;
    }
    if (span_to_int(span_of(wanted), &number) && number > 0 &&
        number <= (int64_t)file->queries.count)
        return &file->queries.items[number - 1];
    array_each(section, &file->queries)
        array_push(&names, xstrndup(section->name.data, section->name.length));
    (void)fail_usage(error, "%s has no query %s", file->path, wanted);
    if (!suggest_nearest(error, wanted, &names))
        error_hint(error, "it has %zu, which -l lists", file->queries.count);
    strings_free(&names);
    return NULL;
}

static const Item *item_named(const Section *section, Span key)
{
    for (size_t i = section->items.count; i-- > 0;) {
        if (span_same(section->items.items[i].key, key))
            return &section->items.items[i];
    }
    return NULL;
}

const Item *section_item(const Section *section, const char *key)
{
    return item_named(section, span_of(key));
}

static Span take_name(Span *rest, const char *also)
{
    Span name = {rest->data, 0};

    while (name.length < rest->length && rest->data[name.length] != '\0' &&
           (isalnum((uint8_t)rest->data[name.length]) || strchr(also, rest->data[name.length])))
        name.length++;
    *rest = span_from(*rest, name.length);
    return name;
}

/* Any other $ stays, since PostgreSQL has its own uses for it. */
static void add_expanded(const QueryFile *file, const Section *section, Span text, int depth,
                         Buffer *out)
{
    for (Span plain; span_split(&text, '$', &plain);) {
        Span after = text;
        bool has_braces = span_skip(&after, "{");
        Span name = take_name(&after, "_");
        const Item *item = item_named(section, name);

        item = item ? item : item_named(&file->defaults, name);
        buffer_add_span(out, plain);
        if (item == NULL || depth == DEEPEST_VARIABLE || (has_braces && !span_skip(&after, "}"))) {
            buffer_add_char(out, '$');
        } else {
            add_expanded(file, section, item->value, depth + 1, out);
            text = after;
        }
    }
    buffer_add_span(out, text);
}

void query_file_add_value(const QueryFile *file, const Section *section, const char *key,
                          Buffer *out)
{
    const Item *item = section_item(section, key);

    if (item != NULL)
        add_expanded(file, section, item->value, 0, out);
}

bool take_placeholder(Span *rest, Span *before, Span *name)
{
    for (Span after = *rest; span_skip_past(&after, "<");) {
        *name = take_name(&after, "_.");
        if (name->length > 0 && !is_digit(name->data[0]) && span_skip(&after, ">")) {
            *before = (Span){rest->data, (size_t)(name->data - rest->data) - 1};
            *rest = after;
            return true;
        }
    }
    return false;
}

void query_file_free(QueryFile *file)
{
    array_each(section, &file->queries)
        free(section->items.items);
    free(file->queries.items);
    free(file->defaults.items.items);
    buffer_free(&file->text);
}
