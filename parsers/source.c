#include "parsers/source.h"

const SourceFile *source_file(const Source *source, int role)
{
    array_each(file, &source->files) {
        if (file->role == role)
            return file;
    }
    return NULL;
}

void source_free(Source *source)
{
    array_each(file, &source->files) {
        free(file->path);
        free(file->name);
        free(file->shown);
    }
    free(source->files.items);
    free(source->name);
    free(source->uid);
    free(source->shown);
    free(source->location);
    *source = (Source){0};
}
