#include "base/assets.h"

#include <stdlib.h>

#include "base/span.h"

const Asset *asset_next(const char *folder, const Asset *previous)
{
    for (const Asset *asset = previous ? previous + 1 : assets; asset->path != NULL; asset++) {
        if (span_starts_with(span_of(asset->path), folder))
            return asset;
    }
    return NULL;
}

const char *asset_text(const char *path)
{
    const Asset *asset = asset_next(path, NULL);

    if (asset == NULL)
        abort();
    return asset->text;
}

int format_version(void)
{
    int count = 0;

    for (const Asset *file = NULL; (file = asset_next(MIGRATIONS, file)) != NULL;)
        count++;
    return count;
}

const char *page_file(const char *name)
{
    for (const Asset *asset = NULL; (asset = asset_next("page/", asset)) != NULL;) {
        if (strcmp(asset->path + strlen("page/"), name) == 0)
            return asset->text;
    }
    return NULL;
}
