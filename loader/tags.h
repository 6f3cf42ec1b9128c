/* loader/tags.h: the user's labels on runs. */
#ifndef LOADER_TAGS_H
#define LOADER_TAGS_H

#include "base/pattern.h"
#include "db/connection.h"

typedef struct {
    char *key;
    char *value; /* null to remove the tag */
} TagChange;

/* Changes to make to a run's tags; of two to one key, the later wins. Zeroed is none. */
typedef ARRAY(TagChange) TagChanges;

void tags_set(TagChanges *changes, Span key, Span value);
void tags_unset(TagChanges *changes, Span key);

/* Adds "KEY=VALUE". */
bool tags_set_pair(TagChanges *changes, const char *pair, Error *error);

void tags_add_all(TagChanges *changes, const TagChanges *more);

/* As a JSON object, which the caller frees. */
NEVER_NULL char *tags_as_json(const TagChanges *changes);

/* Sets *changed if the run's tags were not so already. */
bool tags_apply(Db *db, int32_t run_id, const TagChanges *changes, bool *changed, Error *error);

void tags_free(TagChanges *changes);

/* A PCRE2 pattern whose named groups become tags. */
Pattern *tag_pattern_new(const char *text, Error *error);

/* Adds the groups of the last match in a path, the one nearest the run. False if there is none. */
bool tag_pattern_match(Pattern *pattern, const char *path, TagChanges *changes);

#endif
