#include "parsers/source.h"

#include "parsers/reader.h"

const SourceFile *source_file(const Source *source, int role)
{
    array_each(file, &source->files) {
        if (file->role == role)
            return file;
    }
    return NULL;
}

void source_add_tag(Source *source, Span key, Span value)
{
    array_push(&source->tags, xstrndup(key.data, key.length));
    array_push(&source->tags, xstrndup(value.data, value.length));
}

char *source_name_as(const Source *source, const char *given)
{
    return xasprintf("%s%s", given, source->top_length ? source->name + source->top_length : "");
}

void source_free(Source *source)
{
    if (source->details != NULL && source->free_details != NULL)
        source->free_details(source->details);
    strings_free(&source->tags);
    array_each(file, &source->files) {
        Error ignored; /* the sink has reported it */

        if (file->pipe != NULL)
            reader_close(file->pipe, &ignored);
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
