#include "loader/tags.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/text.h"

struct TagPattern {
    pcre2_code *code;
};

static void add_key(TagChanges *changes, Span key)
{
    if (changes->members.length > 0)
        buffer_add_char(&changes->members, ',');
    text_add_json(&changes->members, key);
    buffer_add_char(&changes->members, ':');
}

void tags_set(TagChanges *changes, Span key, Span value)
{
    add_key(changes, key);
    text_add_json(&changes->members, value);
}

void tags_unset(TagChanges *changes, Span key)
{
    add_key(changes, key);
    buffer_add(&changes->members, "null");
}

bool tags_set_pair(TagChanges *changes, const char *pair, Error *error)
{
    Span value = span_of(pair), key;

    if (!span_split(&value, '=', &key) || span_is_empty(key))
        return fail_usage(error, "a tag is KEY=VALUE, not \"%s\"", pair);
    tags_set(changes, key, value);
    return true;
}

void tags_add_all(TagChanges *changes, const TagChanges *more)
{
    if (changes->members.length > 0 && more->members.length > 0)
        buffer_add_char(&changes->members, ',');
    buffer_add_span(&changes->members, buffer_span(&more->members));
}

bool tags_apply(Db *db, int32_t run_id, const TagChanges *changes, bool *changed, Error *error)
{
    *changed = false;
    if (changes->members.length == 0)
        return true;

    char *object = xasprintf("{%.*s}", SPAN_ARGS(buffer_span(&changes->members)));
    PGresult *result = db_query(
        db, db_statement("tag_run"),
        PARAMS({"run_id", SQL_INTEGER, INT_TEXT(run_id)}, {"changes", SQL_TEXT, object}), error);
    bool ok = result != NULL;

    *changed = ok && strcmp(PQcmdTuples(result), "0") != 0;
    PQclear(result);
    free(object);
    return ok;
}

void tags_free(TagChanges *changes)
{
    buffer_free(&changes->members);
}

static uint32_t pattern_number(const pcre2_code *code, uint32_t what)
{
    uint32_t number = 0;

    pcre2_pattern_info(code, what, &number);
    return number;
}

TagPattern *tag_pattern_new(const char *pattern, Error *error)
{
    int code;
    PCRE2_SIZE offset;
    PCRE2_UCHAR cause[256];
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);

    if (compiled == NULL) {
        pcre2_get_error_message(code, cause, sizeof(cause));
        (void)fail_usage(error, "bad pattern: %s", (const char *)cause);
        error_detail(error, "%s\n%*s^", pattern, (int)text_width((Span){pattern, offset}), "");
        return NULL;
    }
    if (pattern_number(compiled, PCRE2_INFO_NAMECOUNT) == 0) {
        (void)fail_usage(error, "the pattern %s has no named group, so it gives no tag", pattern);
        error_hint(error, "name each tag's group, as in 'w(?<workers>\\d+)'");
        pcre2_code_free(compiled);
        return NULL;
    }

    TagPattern *result = xcalloc(1, sizeof(*result));
    result->code = compiled;
    return result;
}

/* An entry of the name table is the group's number in two bytes, and then its name. */
static void add_groups(const pcre2_code *code, const char *path, const PCRE2_SIZE *bounds,
                       TagChanges *changes)
{
    PCRE2_SPTR entry = NULL;

    pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &entry);
    for (uint32_t i = pattern_number(code, PCRE2_INFO_NAMECOUNT); i > 0; i--) {
        const PCRE2_SIZE *group = bounds + 2 * (size_t)(entry[0] << 8 | entry[1]);

        if (group[0] != PCRE2_UNSET)
            tags_set(changes, span_of((const char *)entry + 2),
                     (Span){path + group[0], group[1] - group[0]});
        entry += pattern_number(code, PCRE2_INFO_NAMEENTRYSIZE);
    }
}

bool tag_pattern_match(const TagPattern *pattern, const char *path, TagChanges *changes)
{
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    TagChanges last = {0};
    bool found = false;

    for (size_t from = 0;
         match != NULL && pcre2_match(pattern->code, (PCRE2_SPTR)path, strlen(path), from,
                                      PCRE2_NOTEMPTY, match, NULL) > 0;) {
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(match);

        last.members.length = 0;
        add_groups(pattern->code, path, bounds, &last);
        from = bounds[1];
        found = true;
    }
    tags_add_all(changes, &last);
    tags_free(&last);
    pcre2_match_data_free(match);
    return found;
}

void tag_pattern_free(TagPattern *pattern)
{
    if (pattern != NULL)
        pcre2_code_free(pattern->code);
    free(pattern);
}
