#include "parsers/common/json_list.h"

#include "base/files.h"
#include "parsers/common/json_mender.h"

static void feed(Sink *sink, const SourceFile *file, JsonReader *reader, Span text)
{
    /* The text itself is not kept, since a setting that stands in it may be a secret. */
    while (!json_feed(reader, &text))
        sink_reject_line(sink, file, (Line){.number = json_line(reader)}, json_fault(reader));
}

void json_list_read(Sink *sink, const SourceFile *file, JsonReader *reader, JsonVisitor visitor)
{
    JsonMender mender = {0};
    Span rest = {0};

    sink_open(sink, file);
    json_start(reader, visitor);
    for (bool is_first = true; sink_more_bytes(sink, &rest); is_first = false) {
        if (is_first)
            span_skip(&rest, BYTE_ORDER_MARK);
        feed(sink, file, reader, json_mend(&mender, &rest));
    }
    feed(sink, file, reader, rest);
    buffer_free(&mender.mended);

    /* Chrome's format lets a bare list go without its end. */
    JsonPlace place = json_place(reader);
    if (place == JSON_IN_ITEM)
        sink_reject_line(sink, file, (Line){.number = json_line(reader)},
                         "the file stops inside an item");
    if (place == JSON_IN_ITEM || place == JSON_IN_OBJECT)
        sink_setting(sink, "log_stops_short", span_of("1"));
}
