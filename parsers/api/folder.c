#include "parsers/api/folder.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/dict.h"
#include "base/files.h"
#include "input/compression.h"
#include "parsers/api/parser.h"

Site site_inside(const Site *folder, const char *name)
{
    if (name[0] == '/')
        return (Site){xstrdup(name), xstrdup(name), xstrdup(name)};

    char *shown = strcmp(folder->shown, ".") == 0 ? xstrdup(name) : path_join(folder->shown, name);
    return (Site){path_join(folder->path, name), shown, path_join(folder->location, name)};
}

Site site_above(const Site *site)
{
    /* The parent of "." or ".." cannot be had by cutting the path. */
    char *name = path_name(site->shown);
    bool is_dots = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;

    free(name);
    return (Site){path_parent(site->path), path_parent(is_dots ? site->location : site->shown),
                  path_parent(site->location)};
}

void site_free(Site *site)
{
    free(site->path);
    free(site->shown);
    free(site->location);
    *site = (Site){0};
}

static char *normal_join(const char *folder, const char *path)
{
    char *joined = path[0] == '/' ? xstrdup(path) : path_join(folder, path);
    char *normal = path_normal(joined);

    free(joined);
    return normal;
}

Folder folder_below(const Folder *folder, const char *path)
{
    const Site *site = &folder->site;
    Folder below = {.site = {normal_join(site->path, path), normal_join(site->shown, path),
                             normal_join(site->location, path)},
                    .trail = normal_join(folder->trail, path),
                    .above = folder,
                    .is_in_archive = folder->is_in_archive};

    below.name = path_name(below.site.location);
    if (path[0] == '/' || span_starts_with(span_of(below.trail), "..")) {
        free(below.trail);
        below.trail = xstrdup(below.name);
    }
    return below;
}

const Folder *folder_top(const Folder *folder)
{
    return folder->above ? folder_top(folder->above) : folder;
}

bool folder_is_owned(const Folder *folder)
{
    while ((folder = folder->above) != NULL) {
        array_each(source, &folder->sources) {
            if (source->owns_subfolders)
                return true;
        }
    }
    return false;
}

Entry *folder_file(const Folder *folder, Span name)
{
    Entry *compressed = NULL;

    array_each(entry, &folder->entries) {
        Span own = span_of(entry->name);

        if (entry->is_file && span_same(own, name))
            return entry;
        if (entry->is_file && own.length > name.length && compressed == NULL &&
            memcmp(own.data, name.data, name.length) == 0 &&
            name_without_compression(own).length == name.length)
            compressed = entry;
    }
    return compressed;
}

void folder_add_entry(Folder *folder, const char *name)
{
    char *path = path_join(folder->site.path, name);
    Entry entry = {.name = xstrdup(name)};
    struct stat status;

    bool exists = lstat(path, &status) == 0;
    entry.is_link = exists && S_ISLNK(status.st_mode);
    if (exists && !is_macos_metadata(span_of(name)) &&
        (!entry.is_link || stat(path, &status) == 0)) {
        entry.is_folder = S_ISDIR(status.st_mode);
        entry.is_file = S_ISREG(status.st_mode);
    }
    array_push(&folder->entries, entry);
    free(path);
}

bool folder_add_entries(Folder *folder)
{
    Strings names = {0};
    Error error;
    bool ok = folder_list(folder->site.path, &names, &error);

    if (!ok)
        array_push(&folder->failures, error);
    array_each(name, &names)
        folder_add_entry(folder, *name);
    strings_free(&names);
    return ok;
}

Folder folder_reopen(const Folder *folder)
{
    const Site *site = &folder->site;
    Folder whole = {.site = {xstrdup(site->path), xstrdup(site->shown), xstrdup(site->location)},
                    .name = xstrdup(folder->name),
                    .trail = xstrdup(folder->trail),
                    .above = folder->above,
                    .is_in_archive = folder->is_in_archive};

    folder_add_entries(&whole);
    return whole;
}

Span folder_head(Folder *folder, Entry *entry)
{
    if (entry->is_file && !entry->has_head) {
        char *path = path_join(folder->site.path, entry->name);
        Error error;

        entry->has_head = true;
        entry->is_unreadable = !reader_head(path, &entry->head, &error);
        if (entry->is_unreadable)
            array_push(&folder->failures, error);
        free(path);
    }
    return buffer_span(&entry->head);
}

Source *folder_add_source(Folder *folder, const Parser *parser, Span name, const Site *site)
{
    Source source = {.parser = parser,
                     .system = parser->name,
                     .name = xstrndup(name.data, name.length),
                     .shown = xstrdup(site->shown),
                     .location = xstrdup(site->location)};

    array_push(&folder->sources, source);
    return array_last(&folder->sources);
}

void folder_list_file(const Folder *folder, Source *source, int role, const char *name,
                      int64_t bytes)
{
    Site site = site_inside(&folder->site, name);
    Span from_run = span_of(site.location);
    SourceFile file = {.role = role, .path = site.path, .shown = site.shown, .bytes = bytes};

    bool is_inside = span_skip(&from_run, source->location) && span_skip(&from_run, "/");
    file.name = xstrdup(is_inside ? from_run.data : name);
    free(site.location);
    source->bytes += bytes;
    array_push(&source->files, file);
}

bool folder_add_file(Folder *folder, Source *source, int role, const char *name)
{
    Error error;

    folder_list_file(folder, source, role, name, 0);

    SourceFile *file = array_last(&source->files);
    source_watch_file(file);

    bool ok = reader_size(file->path, &file->bytes, &error);
    if (!ok)
        array_push(&folder->failures, error);
    source->bytes += file->bytes;
    return ok;
}

char *lone_file_uid(Span start)
{
    start.length = start.length < LONE_FILE_KNOWN_BY ? start.length : LONE_FILE_KNOWN_BY;
    return xasprintf("%016" PRIx64, hash_bytes(start));
}

Source *folder_add_lone_file(Folder *folder, Entry *entry, const Parser *parser,
                             bool (*confirms)(Span))
{
    Site site = site_inside(&folder->site, entry->name);
    Error error;
    Reader *reader = reader_open(site.path, &error);
    Span start = reader ? reader_peek(reader, LONE_FILE_KNOWN_BY) : (Span){0};
    char *uid = lone_file_uid(start);
    Source *source = NULL;

    entry->is_claimed = confirms == NULL || confirms(start);
    if (reader == NULL || !reader_close(reader, &error)) {
        entry->is_claimed = true;
        array_push(&folder->failures, error);
    } else if (entry->is_claimed) {
        Span name = name_stem(span_of(entry->name));

        if (!span_drop(&name, ".xplane"))
            span_drop(&name, ".trace");

        source = folder_add_source(folder, parser, name, &site);
        source->uid = xstrdup(uid);
        if (!folder_add_file(folder, source, 0, entry->name)) {
            folder_drop_source(folder);
            source = NULL;
        }
    }
    free(uid);
    site_free(&site);
    return source;
}

void folder_add_lone_files(Folder *folder, const Parser *parser, bool (*confirms)(Span start))
{
    array_each(entry, &folder->entries) {
        if (entry->is_file && !entry->is_claimed && !folder_is_owned(folder) &&
            parser->wants(span_of(entry->name), folder_head(folder, entry)))
            folder_add_lone_file(folder, entry, parser, confirms);
    }
}

void folder_drop_source(Folder *folder)
{
    source_free(array_last(&folder->sources));
    folder->sources.count--;
}

void folder_free(Folder *folder)
{
    array_each(entry, &folder->entries) {
        free(entry->name);
        buffer_free(&entry->head);
    }
    array_each(source, &folder->sources)
        source_free(source);
    free(folder->entries.items);
    free(folder->sources.items);
    free(folder->failures.items);
    free(folder->name);
    free(folder->trail);
    site_free(&folder->site);
}

Span name_stem(Span name)
{
    name = name_without_compression(name);

    /* "run-7.10.0" has no extension: one starts with a letter. */
    const char *dot = name.length ? memrchr(name.data, '.', name.length) : NULL;
    if (dot != NULL && dot > name.data && dot + 1 < name.data + name.length && !is_digit(dot[1]))
        name.length = (size_t)(dot - name.data);
    return name;
}
