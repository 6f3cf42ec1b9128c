#include "report/humanize.h"
#include "report/query.h"
#include "tests/unit/unit.h"

static void assert_shown(Column column, const char *value, double largest, const char *expected)
{
    Buffer out = {0};

    humanize(&out, &column, value, largest);
    ASSERT_BUFFER(&out, expected);
}

TEST(values_are_shown_with_units)
{
    assert_shown((Column){"wait_s", CELL_DECIMAL}, "0.0123456", 0.5, "12.346 ms");
    assert_shown((Column){"wait_s", CELL_DECIMAL}, "0.0001", 9, "<0.001 s");
    assert_shown((Column){"wait_s", CELL_DECIMAL}, "0", 9, "0.000 s");
    assert_shown((Column){"size", CELL_INTEGER, "bytes"}, "1023", 0, "1023 B");
    assert_shown((Column){"size", CELL_INTEGER, "bytes"}, "1048575", 0, "1.0 MiB");
    assert_shown((Column){"ratio", CELL_DECIMAL}, "0.3333333333", 0, "0.333333");
    assert_shown((Column){"id", CELL_INTEGER}, "9007199254740993", 0, "9007199254740993");
    assert_shown((Column){"tags", CELL_JSON}, "{\"a\": 1, \"b\": \"x, \\\"y\"}", 0, "a=1 b=x, \"y");
    assert_shown((Column){"at", CELL_TIMESTAMP}, "2023-11-14 22:13:20.5+00", 0,
                 "2023-11-14 22:13:20 UTC");
}

TEST(a_header_is_optional)
{
    Error error;
    Query *per_run = query_parse("a", "a.sql", "SELECT :run_id", &error);
    Query *across = query_parse("b", "b.sql",
                                "\r\n-- ---\r\n-- title: B\r\n-- ---\r\nSELECT ':run_id'", &error);

    CU_ASSERT(per_run->is_per_run && !across->is_per_run);
    ASSERT_TEXT(per_run->title, "a");
    ASSERT_TEXT(across->title, "B");
    query_free(per_run);
    query_free(across);
}

TEST(a_mistake_in_a_header_is_named_by_line)
{
    static const char *const cases[][2] = {
        {"-- title: x\nSELECT 1", "q.sql:3: the header must end with a line of \"-- ---\""},
        {"-- title: a: b\n-- ---",
         "q.sql:2: the header is not YAML: mapping values are not allowed in this context"},
        {"-- needs: {a: b}\n-- ---", "q.sql:2: expected a list here, such as [a, b], and not { }"},
        {"-- params:\n--   n: {type: float}\n-- ---",
         "q.sql:3: a type is run, runs, integer, number, text or boolean, not \"float\""},
        {"-- params:\n--   n: {type: integer, default: 1.5}\n-- ---",
         "q.sql:3: bad default: n must be a whole number, not \"1.5\""},
        {"-- columns:\n--   a: {description: One, two.}\n-- ---", "q.sql:3: unknown key \"two.\""},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *text = xasprintf("-- ---\n%s", cases[i][0]);
        Error error = {0};

        CU_ASSERT_PTR_NULL(query_parse("q", "q.sql", text, &error));
        ASSERT_TEXT(error.message, cases[i][1]);
        free(text);
    }
}
