#include "parsers/discover/streams.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "parsers/discover/discover.h"
#include "parsers/discover/parsers.h"

#define POLL (100 * MILLISECOND)

static const Parser *parser_for(const char *name, Span head, int *role)
{
    span_skip(&head, BYTE_ORDER_MARK);
    for (const Parser *const *parser = parsers; *parser != NULL; parser++) {
        if ((*parser)->feeds != NULL && (*parser)->feeds(span_of(name), head, role))
            return *parser;
    }
    return NULL;
}

/* Sets *may_show if it is too short to tell. */
static const Parser *parser_for_file(const char *path, int *role, bool *may_show)
{
    char *name = path_name(path);
    Buffer head = {0};

    if (path_is_file(path))
        reader_head(path, &head, &(Error){0});

    const Parser *parser = parser_for(name, buffer_span(&head), role);
    *may_show = parser == NULL && head.length < READER_HEAD_SIZE / 2;
    buffer_free(&head);
    free(name);
    return parser;
}

static bool is_stream(const char *path)
{
    int role;
    bool may_show;

    return parser_for_file(path, &role, &may_show) != NULL;
}

bool path_holds_streams(const char *path)
{
    return path_is_folder(path) && !is_stream(path);
}

void streams_in(const char *folder, Strings *paths)
{
    Strings names = {0};
    bool has_threads = false;

    folder_list(folder, &names, &(Error){0});
    array_each(name, &names)
        has_threads |= span_starts_with(span_of(*name), "tautrace.");
    array_each(name, &names) {
        char *path = path_join(folder, *name);

        /* Whatever TAU writes beside the traces of its threads repeats them. */
        if ((!has_threads || span_starts_with(span_of(*name), "tautrace.")) && is_stream(path))
            array_push(paths, xstrdup(path));
        free(path);
    }
    strings_free(&names);
}

/* Sleeps a moment. False if that has gone on for too long. */
static bool keep_waiting(int64_t since_ns, int64_t idle_ns)
{
    clock_sleep(POLL);
    return !interrupted() && (idle_ns == 0 || clock_monotonic() - since_ns < idle_ns);
}

char *stream_at(const char *path)
{
    if (strcmp(path, "-") == 0 || access(path, F_OK) == 0)
        return xstrdup(path);

    char *contact = xasprintf("%s.sst", path);
    if (path_is_file(contact))
        return contact;
    free(contact);
    return NULL;
}

char *stream_await(const char *path, int64_t idle_ns, Error *error)
{
    int64_t since_ns = clock_monotonic();
    char *found;

    while ((found = stream_at(path)) == NULL && keep_waiting(since_ns, idle_ns))
        continue;
    if (found == NULL && interrupt_check(error))
        error_set(error, "%s has not appeared", path);
    return found;
}

static const Parser *open_pipe(SourceFile *file, Error *error)
{
    int fd =
        strcmp(file->path, "-") == 0 ? dup(STDIN_FILENO) : open(file->path, O_RDONLY | O_CLOEXEC);
    const Parser *parser = NULL;

    if (fd < 0) {
        error_set_errno(error, "cannot read %s", file->shown);
        return NULL;
    }
    /* A wide pipe lets its writer go on while a batch is stored. */
    fcntl(fd, F_SETPIPE_SZ, 1 << 20);
    file->pipe = reader_of_pipe(fd, file->shown);
    for (size_t wanted = 1; parser == NULL && wanted <= READER_HEAD_SIZE;) {
        Span head = reader_peek(file->pipe, wanted);

        parser = parser_for(".json", head, &file->role);
        wanted = head.length < wanted ? SIZE_MAX : head.length + 1;
    }
    return parser;
}

bool stream_open(const char *path, int64_t idle_ns, Source *source, Error *error)
{
    bool is_piped = path_is_pipe(path), may_show = true;
    bool is_nameless = strcmp(path, "-") == 0 || path_is_descriptor(path);
    SourceFile file = {.path = xstrdup(path),
                       .name = is_nameless ? xstrdup("stdin") : path_name(path),
                       .shown = xstrdup(is_nameless ? "stdin" : path)};
    int64_t since_ns = clock_monotonic();

    error_set(error, "%s is no trace that can be collected", file.shown);
    error_hint(error, "a collector reads Chrome JSON, TAU's .trc, or TAU's ADIOS2 .bp or .sst");

    const Parser *parser = is_piped ? open_pipe(&file, error) : NULL;
    while (!is_piped && (parser = parser_for_file(path, &file.role, &may_show)) == NULL &&
           may_show && keep_waiting(since_ns, idle_ns))
        continue;
    *source = (Source){.parser = parser,
                       .system = parser ? parser->name : NULL,
                       .name = xstrdup(file.shown),
                       .shown = xstrdup(file.shown),
                       .is_piped = is_piped};
    array_push(&source->files, file);
    return interrupt_check(error) && parser != NULL;
}
