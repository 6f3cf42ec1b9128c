#include "loader/tags.h"

#include "base/assets.h"
#include "base/json_writer.h"
#include "base/text.h"

static char *clean_copy(Span text)
{
    Buffer copy = {0};

    text_add_clean(&copy, text);
    return buffer_take(&copy);
}

void tags_set(TagChanges *changes, Span key, Span value)
{
    array_push(changes, (TagChange){clean_copy(key), clean_copy(value)});
}

void tags_unset(TagChanges *changes, Span key)
{
    array_push(changes, (TagChange){clean_copy(key), NULL});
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
    array_each(change, more)
        array_push(changes, (TagChange){xstrdup(change->key),
                                        change->value ? xstrdup(change->value) : NULL});
}

char *tags_as_json(const TagChanges *changes)
{
    Buffer text = {0};
    JsonWriter *json = json_writer_new(&text);

    json_open_object(json, NULL);
    array_each(change, changes)
        json_put_text(json, change->key, change->value);
    json_close_object(json);
    json_writer_free(json);
    return buffer_take(&text);
}

bool tags_apply(Db *db, int32_t run_id, const TagChanges *changes, bool *changed, Error *error)
{
    *changed = false;
    if (changes->count == 0)
        return true;

    char *object = tags_as_json(changes);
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
    array_each(change, changes) {
        free(change->key);
        free(change->value);
    }
    free(changes->items);
    *changes = (TagChanges){0};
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
        tags_free(&last);
        for (size_t i = 0; i < pattern_group_count(pattern); i++) {
            if (pattern_group(pattern, i).data != NULL)
                tags_set(&last, span_of(pattern_group_name(pattern, i)), pattern_group(pattern, i));
        }
    }
    tags_add_all(changes, &last);
    tags_free(&last);
    return found;
}
