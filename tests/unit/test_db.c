#include "db/bind.h"
#include "tests/unit/unit.h"

static const Param params[] = {{"id", SQL_INTEGER, "7"}, {"name", SQL_TEXT, "x'y"}, {0}};

TEST(a_parameter_keeps_its_number_and_its_width)
{
    Statement statement = statement_bind("SELECT :'name', :id::text, :name, a[1:n], :idx", params);

    ASSERT_SPAN(buffer_span(&statement.sql), "SELECT $1     , $2 ::text, $1   , a[1:n], :idx");
    CU_ASSERT_EQUAL(statement.values.count, 2);
    ASSERT_TEXT(statement.values.items[0], "x'y");
    CU_ASSERT_EQUAL(statement.types.items[1], SQL_INTEGER);
    statement_free(&statement);
}

TEST(strings_comments_and_casts_hold_no_parameters)
{
    static const char *const texts[] = {"'it''s :id'",     "E'\\' :id'",     "E'a'' \\' :id'",
                                        "\":id\"",         "-- :id",         "x::id",
                                        "/* /* */ :id */", "$q$ $$ :id $q$", "'open :id"};

    for (size_t i = 0; i < LENGTH(texts); i++) {
        Statement statement = statement_bind(texts[i], params);

        ASSERT_SPAN(buffer_span(&statement.sql), texts[i]);
        statement_free(&statement);
    }
}

TEST(a_statement_ends_at_a_semicolon_that_is_code)
{
    CU_ASSERT_EQUAL(statement_length("a ';' $$;$$ -- ;\n; b;"), 18);
    CU_ASSERT_EQUAL(statement_length("a b"), 3);
}
