/* The links that a workflow's MoML declares. expat fetches no DOCTYPE, since no handler is set. */
#include <ctype.h>
#include <expat.h>
#include <limits.h>

#include "parsers/kepler/kepler.h"

typedef struct {
    Wiring *wiring;
    Buffer path; /* of the entity that is open, with a dot after each part but the workflow */
    ARRAY(size_t) lengths;
    Dict relations;
    ARRAY(int32_t) leaders;  /* by relation: one that it is joined to, or itself */
    ARRAY(int32_t) channels; /* by port: its links so far */
} Reading;

static int hex_value(char c)
{
    return is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10;
}

static void unhex(Buffer *text)
{
    Span digits = buffer_span(text);
    size_t count = 0;

    if (!span_skip(&digits, "\\x"))
        span_skip(&digits, "0x");
    for (; 2 * count + 1 < digits.length && isxdigit((unsigned char)digits.data[2 * count]);
         count++)
        text->data[count] =
            (char)(hex_value(digits.data[2 * count]) * 16 + hex_value(digits.data[2 * count + 1]));
    text->length = count ? count : text->length;
}

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes != NULL && strcmp(*attributes, name) != 0)
        attributes += 2;
    return *attributes ? attributes[1] : NULL;
}

static int32_t number_of(Reading *reading, Dict *dict, const char *name, bool *added)
{
    size_t length = reading->path.length;

    buffer_add(&reading->path, name);

    int32_t number = dict_add(dict, buffer_span(&reading->path), added);
    reading->path.length = length;
    return number;
}

static int32_t leader_of(const Reading *reading, int32_t relation)
{
    while (reading->leaders.items != NULL && reading->leaders.items[relation - 1] != relation)
        relation = reading->leaders.items[relation - 1];
    return relation;
}

static int32_t relation_named(Reading *reading, const char *name)
{
    bool added;
    int32_t number = number_of(reading, &reading->relations, name, &added);

    if (added)
        array_push(&reading->leaders, number);
    return leader_of(reading, number);
}

static void add_link(Reading *reading, const char **attributes)
{
    const char *port = attribute(attributes, "port"), *relation = attribute(attributes, "relation");
    const char *one = attribute(attributes, "relation1"),
               *other = attribute(attributes, "relation2");
    Wiring *wiring = reading->wiring;
    bool added;

    if (one != NULL && other != NULL) {
        int32_t follower = relation_named(reading, one), leader = relation_named(reading, other);

        reading->leaders.items[follower - 1] = leader;
    } else if (port != NULL && relation != NULL && strchr(port, '.') != NULL) {
        int32_t number = number_of(reading, &wiring->ports, port, &added);

        if (added)
            array_push(&reading->channels, 0);
        array_push(&wiring->plugs,
                   (Plug){dict_key(&wiring->ports, number).data, relation_named(reading, relation),
                          reading->channels.items[number - 1]++});
    }
}

static void on_start(void *context, const char *element, const char **attributes)
{
    Reading *reading = context;
    const char *name = attribute(attributes, "name");

    array_push(&reading->lengths, reading->path.length);
    if (strcmp(element, "link") == 0)
        add_link(reading, attributes);
    else if (name != NULL && reading->lengths.count > 1)
        buffer_printf(&reading->path, "%s.", name);
}

static void on_end(void *context, const char *element)
{
    Reading *reading = context;

    (void)element;
    reading->path.length = reading->lengths.items[--reading->lengths.count];
}

bool wiring_read(Wiring *wiring, Span contents)
{
    Reading reading = {wiring};
    XML_Parser parser = XML_ParserCreate(NULL);
    Buffer text = {0};

    buffer_add_span(&text, contents);
    unhex(&text);
    unhex(&text);
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, on_start, on_end);

    bool ok = text.length < INT_MAX && XML_Parse(parser, text.data, (int)text.length, true);
    array_each(plug, &wiring->plugs)
        plug->relation = leader_of(&reading, plug->relation);
    XML_ParserFree(parser);
    buffer_free(&text);
    buffer_free(&reading.path);
    dict_free(&reading.relations);
    free(reading.lengths.items);
    free(reading.leaders.items);
    free(reading.channels.items);
    return ok;
}

void wiring_free(Wiring *wiring)
{
    free(wiring->plugs.items);
    dict_free(&wiring->ports);
}
