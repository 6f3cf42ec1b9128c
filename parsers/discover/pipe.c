#include "parsers/discover/pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "parsers/discover/parsers.h"

static const Parser *parser_for(Span start, const Parser *only)
{
    span_skip(&start, BYTE_ORDER_MARK);
    start.length = start.length < READER_HEAD_SIZE ? start.length : READER_HEAD_SIZE;
    for (const Parser *const *parser = parsers; *parser != NULL; parser++) {
        if ((*parser)->reads_pipes &&
            (only ? only == *parser : (*parser)->wants(span_of(".json"), start)))
            return *parser;
    }
    return NULL;
}

bool pipe_find(const char *path, const Parser *only, Folder *folder, Error *error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    const char *shown = is_stdin ? "stdin" : path;
    int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return fail_errno(error, "cannot read %s", shown);
    /* A wide pipe lets its writer go on while a batch is judged. */
    fcntl(fd, F_SETPIPE_SZ, 1 << 20);

    Reader *reader = reader_of_pipe(fd, shown);
    Span start = reader_peek(reader, LONE_FILE_KNOWN_BY);
    const Parser *parser = parser_for(start, only);
    if (parser == NULL) {
        if (reader_close(reader, error)) {
            error_set(error, "nothing to load in %s", shown);
            error_hint(error, "a pipe may carry a Chrome or SnailTrail trace, not compressed");
        }
        return false;
    }

    char *name = path_is_descriptor(path) ? xstrdup("stdin") : path_name(shown);
    Site site = {xstrdup(path), xstrdup(shown), xstrdup(shown)};
    Source *source = folder_add_source(folder, parser, name_stem(span_of(name)), &site);

    source->uid = lone_file_uid(start);
    source->is_piped = true;
    array_push(&source->files, (SourceFile){0, site.path, name, site.shown, .pipe = reader});
    free(site.location);
    return true;
}
