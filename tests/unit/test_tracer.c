#include "base/json.h"
#include "parsers/common/tracer/tracer.h"
#include "tests/unit/unit.h"

TEST(records_come_back_in_order_through_the_temporary_file)
{
    const int64_t count = 10007;
    Sink *sink = sink_new(&(Source){.name = "test"}, (SinkOutput){0});
    Sorter *sorter = sorter_new(sink, activities_compare, 1500);
    int64_t in_place = 0, seen = 0;
    SinkTotals totals;
    Error error;

    /* The count is prime, so this takes each time once. */
    for (int64_t i = 0; i < count; i++)
        sorter_add(sorter, &(Record){.time_ns = i * 4099 % count});
    for (Record record; sorter_next(sorter, &record);)
        in_place += record.time_ns == seen++;
    CU_ASSERT(seen == count && in_place == count);
    sorter_free(sorter);
    CU_ASSERT(sink_finish(sink, &totals, &error));
}

static void add_name(void *names, const Json *item)
{
    buffer_printf(names, "%.*s%.*s ", SPAN_ARGS(item->text), SPAN_ARGS(json_text(item, "n")));
}

TEST(json_items_are_the_same_wherever_the_bytes_are_split)
{
    Span text = span_of("{\"x\":{\"list\":[1]},\"a\":12,\"list\":[{\"m\":[{}],\"n\":\"\\u00e9\"},\n"
                        "{\"n\":oops},\n{\"n\":3.50}],\"z\":true}");

    for (size_t cut = 1; cut < text.length; cut++) {
        JsonReader *reader = json_reader_new();
        Span parts[] = {{text.data, cut}, span_from(text, cut)};
        Buffer names = {0};

        json_start(reader, (JsonVisitor){"list", &names, add_name, add_name});
        for (size_t i = 0; i < LENGTH(parts); i++) {
            while (!json_feed(reader, &parts[i]))
                buffer_printf(&names, "line%d ", json_line(reader));
        }
        CU_ASSERT(json_place(reader) == JSON_ENDED);
        ASSERT_BUFFER(&names, "12 é line2 3.50 true ");
        json_reader_free(reader);
    }
}
