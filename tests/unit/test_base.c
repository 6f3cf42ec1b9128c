#include "base/clock.h"
#include "base/dict.h"
#include "base/suggest.h"
#include "base/text.h"
#include "tests/unit/unit.h"

TEST(words_come_off_either_end)
{
    Span rest = span_of("  first pass\tFIRST  1 ");

    ASSERT_SPAN(span_last_word(&rest), "1");
    ASSERT_SPAN(span_last_word(&rest), "FIRST");
    ASSERT_SPAN(span_next_word(&rest), "first");
    ASSERT_SPAN(span_next_word(&rest), "pass");
    ASSERT_SPAN(span_next_word(&rest), "");
    ASSERT_SPAN(span_last_word(&rest), "");
}

TEST(an_integer_is_all_digits_and_fits)
{
    static const char *const bad[] = {"", "-", "1.0", "12x", " 1", "9223372036854775808"};
    int64_t value = 0;

    CU_ASSERT(span_to_int(span_of("-007"), &value) && value == -7);
    CU_ASSERT(span_to_int(span_of("9223372036854775807"), &value) && value == INT64_MAX);
    for (size_t i = 0; i < LENGTH(bad); i++)
        CU_ASSERT_FALSE(span_to_int(span_of(bad[i]), &value));
}

TEST(decimals_are_scaled_without_a_double)
{
    static const struct {
        const char *text;
        int scale;
        int64_t value;
    } cases[] = {{"1798184651.365221", 9, 1798184651365221000},
                 {"6.600000000000001e-05", 6, 66},
                 {"6.999999999999999e-05", 6, 70},
                 {"1.798184651E+9", 0, 1798184651},
                 {"-.5", 0, -1},
                 {"4e-9", 6, 0}};
    int64_t value = 0;

    for (size_t i = 0; i < LENGTH(cases); i++)
        CU_ASSERT(span_to_scaled(span_of(cases[i].text), cases[i].scale, &value) &&
                  value == cases[i].value);
    CU_ASSERT_FALSE(span_to_scaled(span_of("18444945889051.48"), 9, &value));
    CU_ASSERT_FALSE(span_to_scaled(span_of("1e"), 0, &value));
    CU_ASSERT_FALSE(span_to_scaled(span_of("."), 0, &value));
}

TEST(doubles_print_as_briefly_as_they_read_back)
{
    static const double values[] = {0.1, -3, 0.1 + 0.2, 1e21};
    Buffer out = {0};

    for (size_t i = 0; i < LENGTH(values); i++) {
        buffer_add_double(&out, values[i]);
        buffer_add_char(&out, ' ');
    }
    buffer_add_int(&out, INT64_MIN);
    ASSERT_BUFFER(&out, "0.1 -3 0.30000000000000004 1e+21 -9223372036854775808");
}

TEST(bytes_that_are_not_text_are_spelled_out)
{
    Buffer out = {0};

    CU_ASSERT(text_is_clean(span_of("caf\xC3\xA9 \xF0\x9F\x98\x80")));
    CU_ASSERT_FALSE(text_is_clean(BYTES("a\0b")));
    CU_ASSERT_FALSE(text_is_clean(span_of("\xC0\xAF")));     /* too long a form */
    CU_ASSERT_FALSE(text_is_clean(span_of("\xED\xA0\x80"))); /* a surrogate */
    CU_ASSERT_FALSE(text_is_clean(span_of("\xE2\x82")));     /* cut short */
    text_add_clean(&out, BYTES("caf\xE9\0\xC3\xA9"));
    ASSERT_BUFFER(&out, "caf\\xe9\\x00\xC3\xA9");
}

TEST(text_is_escaped_for_json_and_for_terminals)
{
    Buffer out = {0};

    text_add_json(&out, BYTES("\"\\\n\x01\0"));
    ASSERT_BUFFER(&out, "\"\\\"\\\\\\n\\u0001\\\\x00\"");
    text_add_printable(&out, span_of("\x1B[2J\n\xC2\x9B"));
    ASSERT_BUFFER(&out, "\\x1b[2J\\n\\x9b");
    text_add_percent_decoded(&out, span_of("my%20file%zz%4"));
    ASSERT_BUFFER(&out, "my file%zz%4");
}

TEST(a_wide_character_is_never_split)
{
    Span text = span_of("a\xE6\x97\xA5z");

    CU_ASSERT_EQUAL(text_width(text), 4);
    ASSERT_SPAN(text_fit(text, 2), "a");
    ASSERT_SPAN(text_fit(text, 3), "a\xE6\x97\xA5");
}

TEST(the_calendar)
{
    Buffer out = {0};
    int64_t ns = 0;

    CU_ASSERT(clock_from_civil((CivilTime){2023, 11, 14, 22, 13, 20}, &ns) &&
              ns == 1700000000 * SECOND);
    CU_ASSERT(clock_from_civil((CivilTime){2000, 3, 1, 0, 0, 0}, &ns) && ns == 951868800 * SECOND);
    CU_ASSERT(clock_from_civil((CivilTime){2024, 2, 29, 0, 0, 0}, &ns));
    CU_ASSERT_FALSE(clock_from_civil((CivilTime){2023, 2, 29, 0, 0, 0}, &ns));
    CU_ASSERT_FALSE(clock_from_civil((CivilTime){2023, 1, 1, 24, 0, 0}, &ns));
    clock_add_iso(&out, 1700000000 * SECOND + 1);
    ASSERT_BUFFER(&out, "2023-11-14T22:13:20.000000001Z");
}

TEST(zones)
{
    int64_t january = 1704067200 * SECOND, july = 1719792000 * SECOND;

    CU_ASSERT_EQUAL(zone_change_near("America/Chicago", january).before_ns, -6 * HOUR);
    CU_ASSERT_EQUAL(zone_change_near("America/Chicago", july).after_ns, -5 * HOUR);
    CU_ASSERT_EQUAL(zone_change_near("-0330", july).after_ns, -210 * MINUTE);

    /* Summer time ended at 01:00 UTC on 26 October 2025. */
    ZoneChange change = zone_change_near("Europe/Berlin", 1761400000 * SECOND);
    CU_ASSERT(change.at_ns == 1761440400 * SECOND && change.before_ns == 2 * HOUR &&
              change.after_ns == HOUR);
    CU_ASSERT_FALSE(zone_is_known("America"));
    CU_ASSERT_FALSE(zone_is_known("+25"));
    CU_ASSERT_EQUAL(zone_round(330 * MINUTE - 40 * SECOND), 330 * MINUTE);
    CU_ASSERT_EQUAL(zone_round(-5 * HOUR - 7 * MINUTE), -5 * HOUR);
}

TEST(a_dictionary_keeps_its_numbers_as_it_grows)
{
    Dict dict = {0};
    bool added = true, all_found = true;

    CU_ASSERT_EQUAL(dict_find(&dict, span_of("")), 0);
    for (int32_t key = 1; key <= 1000; key++)
        dict_add(&dict, DICT_KEY(key), NULL);
    for (int32_t key = 1; key <= 1000; key++)
        all_found = all_found && dict_add(&dict, DICT_KEY(key), &added) == key && !added;
    CU_ASSERT(all_found);
    CU_ASSERT_EQUAL(dict_add(&dict, span_of(""), &added), 1001);
    dict_free(&dict);
}

TEST(the_nearest_names_are_suggested)
{
    char *names[] = {"mapreduce-7.10.0", "diamond", "mapreduce"};
    Strings list = {names, LENGTH(names), LENGTH(names)};
    Error error = {0};

    CU_ASSERT_EQUAL(edit_distance("kitten", "sitting"), 3);
    CU_ASSERT_EQUAL(edit_distance("Nmae", "name"), 1);
    CU_ASSERT(suggest_nearest(&error, "mapred", &list));
    ASSERT_TEXT(error.hint, "did you mean mapreduce or mapreduce-7.10.0?");
    CU_ASSERT_FALSE(suggest_nearest(&error, "zebra", &list));
}
