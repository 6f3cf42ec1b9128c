#include "loader/event_json.h"

#include "base/text.h"

void event_add_attrs(Buffer *json, const Event *event)
{
    buffer_add_char(json, '{');
    for (size_t i = 0; i < event->attr_count; i++) {
        const Attr *attr = &event->attrs[i];

        buffer_add(json, i == 0 ? "" : ",");
        text_add_json(json, attr->key);
        buffer_add_char(json, ':');
        if (isnan(attr->number))
            text_add_json(json, attr->text);
        else
            buffer_add_double(json, attr->number);
    }
    buffer_add_char(json, '}');
}

void event_add_pairs(Buffer *json, const Event *event)
{
    buffer_add_char(json, '{');
    for (size_t i = 0; i < event->pair_count; i++) {
        buffer_add(json, i == 0 ? "" : ",");
        text_add_json(json, event->pairs[i].key);
        buffer_add_char(json, ':');
        text_add_json(json, event->pairs[i].value);
    }
    buffer_add_char(json, '}');
}

void event_add_row(Buffer *json, const Event *event)
{
    const struct {
        const char *key;
        int64_t number, null;
    } columns[] = {
        {",\"time_ns\":", event->time_ns, NONE},
        {",\"dur_ns\":", event->dur_ns, NONE},
        {",\"seq\":", event->seq, NONE},
        {",\"ref\":", event->ref, NONE},
        {",\"worker\":", event->worker},
        {",\"data\":", event->data},
        {",\"peer\":", event->peer},
        {",\"file\":", event->place.file},
        {",\"line\":", event->place.line},
        {",\"slot\":", event->slot},
    };

    buffer_add(json, "{\"name\":");
    text_add_json(json, event->name);
    for (size_t i = 0; i < LENGTH(columns); i++) {
        if (columns[i].number != columns[i].null) {
            buffer_add(json, columns[i].key);
            buffer_add_int(json, columns[i].number);
        }
    }
    if (event->kind != KIND_NONE) {
        buffer_add(json, ",\"kind\":");
        text_add_json(json, kind_label(event->kind));
    }
    if (isfinite(event->value)) {
        buffer_add(json, ",\"value\":");
        buffer_add_double(json, event->value);
    }
    buffer_add(json, ",\"attrs\":");
    event_add_attrs(json, event);
    buffer_add_char(json, '}');
}
