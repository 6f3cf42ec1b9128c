#include "parsers/api/source.h"

#include <sys/stat.h>

#include "input/reader.h"

const SourceFile *source_file(const Source *source, int role)
{
    array_each(file, &source->files) {
        if (file->role == role)
            return file;
    }
    return NULL;
}

void source_prove_by(Source *source, const char *uid)
{
    array_push(&source->known_as, xstrdup(uid));
}

void source_watch_file(SourceFile *file)
{
    struct stat status;

    file->is_main_log = stat(file->path, &status) == 0 && S_ISREG(status.st_mode);
    if (file->is_main_log) {
        file->inode = status.st_ino;
        file->disk_bytes = status.st_size;
    }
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
    strings_free(&source->known_as);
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
