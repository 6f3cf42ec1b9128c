#include "compat/netlogger/mysql_advice.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/buffer.h"

/* One with a SQLSTATE applies only if that is how the query failed. */
static const struct {
    const char *sqlstate, *pattern, *advice;
} habits[] = {
    {"", "\\bauto_increment\\b", "for auto_increment, write: generated always as identity"},
    {"", "[,(]\\s*(unique\\s+)?(index|key)\\s*\\w*\\s*\\(",
     "for index(COLUMN) in create table, write after it: create index on TABLE (COLUMN)"},
    {"", "\\bdouble\\b(?!\\s+precision)", "for double, write: double precision"},
    {"", "\\b(tinyint|mediumint|unsigned)\\b|int\\s*\\(\\d", "for MySQL's integers, write: bigint"},
    {"", "\\w\\s+datetime\\b", "for datetime, write: timestamptz"},
    {"", "\\)\\s*(engine|type)\\s*=", "leave out engine=..."},
    {"", "`", "for `name`, write: \"name\""},
    {"", "(?m)^\\s*#", "for a # comment, write: --"},
    {"", "\\bunix_timestamp\\s*\\(",
     "for unix_timestamp(X), write: extract(epoch from X::timestamptz)"},
    {"", "\\bfrom_unixtime\\s*\\(", "for from_unixtime(X), write: to_timestamp(X)"},
    {"", "\\bifnull\\s*\\(", "for ifnull(A, B), write: coalesce(A, B)"},
    {"", "\\bif\\s*\\(", "for if(C, A, B), write: case when C then A else B end"},
    {"", "\\bgroup_concat\\s*\\(", "for group_concat(X), write: string_agg(X, ',')"},
    {"", "\\blimit\\s+\\d+\\s*,", "for limit M, N, write: limit N offset M"},
    {"", "\\b(regexp|rlike)\\b", "for regexp, write: ~"},
    {"", "\\b(insert\\s+ignore|replace\\s+into)\\b",
     "for insert ignore, write: on conflict do nothing"},
    {"", "(^|;)\\s*use\\s+\\w", "leave out use NAME, and give -d NAME"},
    {"42803", "\\bgroup\\s+by\\b",
     "MySQL gave any value for a column that is not in group by; add it there, or write "
     "min(COLUMN)"},
    {"42883", "\\bvalue\\b",
     "value is text; to add or compare it as a number, write: value::numeric"},
    {"42703", "\"", "double quotes make a name; for text, write: 'text'"},
    {"22001", "\\bvarchar\\b", "MySQL cut long names silently; for varchar(N), write: text"},
};

static bool matches(const char *pattern, const char *sql)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_CASELESS,
                                         &code, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    bool is_found = compiled != NULL && match != NULL &&
                    pcre2_match(compiled, (PCRE2_SPTR)sql, strlen(sql), 0, 0, match, NULL) >= 0;

    pcre2_match_data_free(match);
    pcre2_code_free(compiled);
    return is_found;
}

void mysql_advise(const char *sql, Error *error)
{
    Buffer advice = {0};

    for (size_t i = 0; i < LENGTH(habits); i++) {
        if ((!*habits[i].sqlstate || strcmp(habits[i].sqlstate, error->sqlstate) == 0) &&
            matches(habits[i].pattern, sql))
            buffer_printf(&advice, "\n%s", habits[i].advice);
    }
    if (advice.length > 0)
        error_hint(error, "this is PostgreSQL, and the query has habits of MySQL:%s",
                   buffer_text(&advice));
    buffer_free(&advice);
}
