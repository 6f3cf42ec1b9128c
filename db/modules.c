#include "db/modules.h"

#include <pthread.h>

#include "base/assets.h"
#include "base/dict.h"
#include "base/message.h"
#include "base/sql_header.h"

#define DERIVE_FOLDER "sql/derive/"

/* A longer chain of needs is a circle. */
#define LONGEST_CHAIN 50

static const char *const places[] = {"sql/entities/", "sql/lib/", "sql/system/",
                                     "compat/netlogger/views.sql", DERIVE_FOLDER};

static Modules modules;
static Arena arena;

typedef struct {
    Module module;
    YamlFile file;
} Header;

/* The files are the program's own, so a mistake in one is a fault of the build. */
static _Noreturn void give_up(const Error *error)
{
    say_error(error);
    abort();
}

static bool read_member(void *context, const yaml_node_t *key_node, const char *key,
                        const yaml_node_t *value)
{
    Header *header = context;

    if (strcmp(key, "needs") == 0)
        return yaml_read_words(&header->file, value, &header->module.needs);
    if (strcmp(key, "public") == 0)
        return yaml_read_words(&header->file, value, &header->module.public);
    if (strcmp(key, "guarded") == 0)
        return yaml_read_words(&header->file, value, &header->module.guarded);
    if (strcmp(key, "stored") == 0)
        return yaml_read_words(&header->file, value, &header->module.stored);
    return yaml_reject_key(&header->file, key_node, "needs, public, guarded and stored");
}

/* Adds a module after all that it needs, unless it is there. Gives its hash. */
static uint64_t add(const Asset *asset, int depth)
{
    Error error;
    Header header = {{.path = asset->path}, {asset->path, &arena, &error}};
    Module *module = &header.module;

    array_each(added, &modules) {
        if (added->path == asset->path)
            return added->hash;
    }
    if (!sql_header_read(&header.file, span_of(asset->text), read_member, &header, &module->body))
        give_up(&error);
    module->derives = span_starts_with(span_of(asset->path), DERIVE_FOLDER);
    module->hash = hash_bytes(span_of(asset->text));
    array_each(need, &module->needs) {
        char *path = xasprintf("sql/%s.sql", *need);
        const Asset *needed = asset_next(path, NULL);

        if (needed == NULL || depth > LONGEST_CHAIN) {
            error_set(&error, "%s needs %s, which %s", asset->path, path,
                      needed ? "needs it in turn" : "does not exist");
            give_up(&error);
        }
        module->hash += add(needed, depth + 1);
        free(path);
    }
    array_push(&modules, *module);
    return module->hash;
}

static void add_all(void)
{
    for (size_t i = 0; i < LENGTH(places); i++) {
        for (const Asset *asset = NULL; (asset = asset_next(places[i], asset)) != NULL;)
            add(asset, 0);
    }
}

const Modules *modules_in_order(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, add_all);
    return &modules;
}
