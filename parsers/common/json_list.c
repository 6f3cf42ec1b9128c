#include "parsers/common/json_list.h"

#include "base/files.h"
#include "parsers/common/json_mender.h"

static void feed(Sink *sink, const SourceFile *file, JsonReader *reader, Span text)
{
    /* The text itself is not kept, since a setting that stands in it may be a secret. */
    while (!json_feed(reader, &text))
        sink_reject_line(sink, file, (Line){.number = json_line(reader)}, json_fault(reader));
}

void json_list_read_on(Sink *sink, const SourceFile *file, JsonReader *reader, JsonList *list)
{
    sink_open(sink, file);
    for (; sink_more_bytes(sink, &list->rest); list->has_begun = true) {
        if (!list->has_begun)
            span_skip(&list->rest, BYTE_ORDER_MARK);
        feed(sink, file, reader, json_mend(&list->mender, &list->rest));
    }
}

void json_list_check_end(Sink *sink, const SourceFile *file, const JsonReader *reader)
{
    /* Chrome's format lets a bare list go without its end. */
    JsonPlace place = json_place(reader);
    if (place == JSON_IN_ITEM)
        sink_reject_line(sink, file, (Line){.number = json_line(reader)},
                         "the file stops inside an item");
    if (place == JSON_IN_ITEM || place == JSON_IN_OBJECT)
        sink_setting(sink, "log_stops_short", span_of("1"));
}

void json_list_free(JsonList *list)
{
    buffer_free(&list->mender.mended);
}

void json_list_read(Sink *sink, const SourceFile *file, JsonReader *reader, JsonVisitor visitor)
{
    JsonList list = {0};

    json_start(reader, visitor);
    json_list_read_on(sink, file, reader, &list);
    feed(sink, file, reader, list.rest);
    json_list_check_end(sink, file, reader);
    json_list_free(&list);
}
