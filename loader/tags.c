#include "loader/tags.h"

#include "base/assets.h"
#include "base/text.h"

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
        db, asset_text("loader/tag_run.sql"),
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

Pattern *tag_pattern_new(const char *text, Error *error)
{
    Pattern *pattern = pattern_new(text, PATTERN_UNICODE, error);

    if (pattern == NULL) {
        error_context(error, "bad pattern");
        error->is_usage = true;
    } else if (pattern_group_count(pattern) == 0) {
        (void)fail_usage(error, "the pattern %s has no named group, so it gives no tag", text);
        error_hint(error, "name each tag's group, as in 'w(?<workers>\\d+)'");
        pattern_free(pattern);
        return NULL;
    }
    return pattern;
}

bool tag_pattern_match(Pattern *pattern, const char *path, TagChanges *changes)
{
    Span whole = span_of(path);
    TagChanges last = {0};
    bool found = false;

    for (size_t from = 0;
         from < whole.length && pattern_match(pattern, whole, from) == MATCH_YES;) {
        Span matched = pattern_matched(pattern);

        from = (size_t)(matched.data - path) + matched.length + span_is_empty(matched);
        if (span_is_empty(matched))
            continue;
        found = true;
        last.members.length = 0;
        for (size_t i = 0; i < pattern_group_count(pattern); i++) {
            if (pattern_group(pattern, i).data != NULL)
                tags_set(&last, span_of(pattern_group_name(pattern, i)), pattern_group(pattern, i));
        }
    }
    tags_add_all(changes, &last);
    tags_free(&last);
    return found;
}
