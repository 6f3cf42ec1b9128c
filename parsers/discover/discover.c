#include "parsers/discover/discover.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "input/compression.h"
#include "input/unpack.h"
#include "parsers/discover/parsers.h"
#include "parsers/discover/pipe.h"

static void search_folder(Discovery *discovery, Folder folder);

static bool uses(const Discovery *discovery, const Parser *parser)
{
    return discovery->only == NULL || discovery->only == parser;
}

static bool goes_on(const Discovery *discovery)
{
    return !discovery->is_stopped && !interrupted();
}

static bool claims(const Discovery *discovery, const char *what, const char *which)
{
    char *key = discovery->claim ? xasprintf("%s %s", what, which) : NULL;
    bool is_ours = key == NULL || discovery->claim(discovery->claims, key);

    free(key);
    return is_ours;
}

static void pass_over(Discovery *discovery, const Site *site)
{
    discovery->passed_over++;
    discovery->left_to_others += !claims(discovery, "passed over", site->location);
}

static void report_failure(Discovery *discovery, const Error *error)
{
    discovery->failures++;
    if (claims(discovery, "failure", error->message))
        discovery->on_failure(discovery->context, error);
}

static bool is_first_visit(Dict *seen, const char *location, const char *uid)
{
    char *key = xasprintf("%s %s", location, uid);
    bool added;

    dict_add(seen, span_of(key), &added);
    free(key);
    return added;
}

/* Only what a parser can use is unpacked, so a stray archive of data costs no disk. */
static bool is_worth_unpacking(void *context, Span name, Span head)
{
    Discovery *discovery = context;

    if (is_macos_metadata(name))
        return false;
    /* What a compressed member holds shows only once it is on disk. */
    if (unpack_recognises(head) || name_without_compression(name).length < name.length ||
        span_ends_with(name, ".tgz"))
        return true;
    for (const Parser *const *parser = parsers; *parser != NULL; parser++) {
        if (uses(discovery, *parser) && (*parser)->wants(name, head))
            return true;
    }
    refusals_add(&discovery->refusals, discovery->only, name, head);
    return false;
}

static void search_archive(Discovery *discovery, const Site *archive, const char *name)
{
    if (!discovery->shares_archive && !claims(discovery, "archive", archive->location)) {
        discovery->runs++; /* for all that this search knows */
        return;
    }

    char *folder = path_join(temporary_folder(), "runsilo-XXXXXX");
    size_t left_out = 0, runs = discovery->runs, passed_over = discovery->passed_over;
    size_t left_to_others = discovery->left_to_others;
    Error error;

    char *status = xasprintf("unpacking %s", archive->shown);
    status_show(status);
    free(status);

    bool made =
        discovery->archive_depth < DISCOVER_DEEPEST_ARCHIVE
            ? mkdtemp(folder) != NULL || fail_errno(&error, "cannot create %s", folder)
            : fail(&error, "archives are nested more than %d deep", DISCOVER_DEEPEST_ARCHIVE);
    if (made && unpack(archive->path, folder, is_worth_unpacking, discovery, &left_out, &error)) {
        Span stem = name_stem(span_of(name));
        Folder top = {
            .site = {path_absolute(folder), xstrdup(archive->shown), xstrdup(archive->location)},
            .name = xstrndup(stem.data, stem.length),
            .trail = xstrndup(stem.data, stem.length),
            .is_in_archive = true};

        discovery->archive_depth++;
        search_folder(discovery, top);
        discovery->archive_depth--;
        /* An archive counts as one file. */
        discovery->passed_over = passed_over;
        discovery->left_to_others = left_to_others;
        if (discovery->runs == runs)
            pass_over(discovery, archive);
    } else if (!interrupted()) {
        error_context(&error, "cannot unpack %s", archive->shown);
        report_failure(discovery, &error);
    }
    if (made)
        folder_remove(folder);
    free(folder);
    status_clear();
}

static void report_sources(Discovery *discovery, Folder *folder)
{
    /* Runs that share a file are neighbours. */
    array_each(source, &folder->sources) {
        source->is_alone = (source == folder->sources.items ||
                            strcmp(source[-1].location, source->location) != 0) &&
                           (source == array_last(&folder->sources) ||
                            strcmp(source[1].location, source->location) != 0);
        discovery->runs++;
        if (goes_on(discovery) &&
            is_first_visit(&discovery->runs_seen, source->location, source->uid) &&
            claims(discovery, source->location, source->uid))
            discovery->is_stopped = !discovery->on_run(discovery->context, source);
    }
}

static void report_runs(Discovery *discovery, Folder *folder)
{
    for (const Parser *const *parser = parsers; *parser != NULL; parser++) {
        if (uses(discovery, *parser))
            (*parser)->find(folder);
    }
    report_sources(discovery, folder);
}

static void search_entry(Discovery *discovery, Folder *folder, Entry *entry)
{
    if (entry->is_folder && !entry->is_link) {
        Folder below = folder_below(folder, entry->name);

        /* An archive of one folder stands for that folder. */
        if (folder->is_in_archive && folder->above == NULL && folder->entries.count == 1) {
            free(below.trail);
            below.trail = xstrdup(below.name);
        }
        search_folder(discovery, below);
        return;
    }

    Site site = site_inside(&folder->site, entry->name);
    if (entry->is_folder) {
        array_push(&discovery->links, site);
        return;
    }
    if (unpack_recognises(folder_head(folder, entry))) {
        search_archive(discovery, &site, entry->name);
    } else if (!entry->is_unreadable) {
        refusals_add(&discovery->refusals, discovery->only, span_of(site.shown),
                     folder_head(folder, entry));
        pass_over(discovery, &site);
    }
    site_free(&site);
}

static void report_failures(Discovery *discovery, const Folder *folder)
{
    array_each(failure, &folder->failures) {
        if (!interrupted())
            report_failure(discovery, failure);
    }
}

static void search_entries(Discovery *discovery, Folder *folder)
{
    report_runs(discovery, folder);
    array_each(entry, &folder->entries) {
        if (!entry->is_claimed && goes_on(discovery))
            search_entry(discovery, folder, entry);
    }
    report_failures(discovery, folder);
}

/* Takes over the folder, which has no entries yet. */
static void search_folder(Discovery *discovery, Folder folder)
{
    if (is_first_visit(&discovery->folders_seen, folder.site.location, "")) {
        folder_add_entries(&folder);
        search_entries(discovery, &folder);
    }
    folder_free(&folder);
}

/* A folder goes by its real name, not by that of a link such as most-recent. */
static Folder real_folder(const char *path, const char *shown)
{
    Folder folder = {.site = {path_absolute(path), xstrdup(shown), path_absolute(path)}};

    folder.name = path_name(folder.site.location);
    folder.trail = xstrdup(folder.name);
    return folder;
}

static void report_nothing_found(Discovery *discovery, const char *path)
{
    Error error;

    refusals_tell(&discovery->refusals, discovery->only, path, &error);
    report_failure(discovery, &error);
}

/* Links come last, so that a run inside the path is met under its own folder first. */
static void search_links(Discovery *discovery)
{
    for (size_t i = 0; i < discovery->links.count; i++) {
        Site link = discovery->links.items[i];

        if (goes_on(discovery))
            search_folder(discovery, real_folder(link.path, link.shown));
        site_free(&link);
    }
    discovery->links.count = 0;
}

/* Searches paths[0], and with it the other files of its folder, which it sets to null. */
static void search_files(Discovery *discovery, const char **paths, size_t count)
{
    char *parent = path_parent(paths[0]);
    Folder folder = real_folder(parent, parent);
    ARRAY(const char *) named = {0};

    folder.is_partial = true;
    for (size_t i = 0; i < count; i++) {
        char *own_parent = paths[i] ? path_parent(paths[i]) : NULL;

        if (own_parent != NULL && strcmp(own_parent, parent) == 0 && path_is_file(paths[i])) {
            char *name = path_name(paths[i]);

            folder_add_entry(&folder, name);
            array_push(&named, paths[i]);
            paths[i] = NULL;
            free(name);
        }
        free(own_parent);
    }
    report_runs(discovery, &folder);
    for (size_t i = 0; i < named.count && goes_on(discovery); i++) {
        Entry *entry = &folder.entries.items[i];
        size_t found = discovery->runs + discovery->failures;

        if (entry->is_claimed)
            continue;
        refusals_free(&discovery->refusals);
        search_entry(discovery, &folder, entry);
        if (discovery->runs + discovery->failures == found && folder.failures.count == 0 &&
            goes_on(discovery))
            report_nothing_found(discovery, named.items[i]);
    }
    report_failures(discovery, &folder);
    folder_free(&folder);
    free(named.items);
    free(parent);
}

bool path_is_database(const char *path)
{
    return span_starts_with(span_of(path), "postgresql://") ||
           span_starts_with(span_of(path), "postgres://");
}

bool path_is_pipe(const char *path)
{
    struct stat status;

    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

static void search_stream(Discovery *discovery, const char *path)
{
    Folder folder = {0};
    Error error;
    bool ok = path_is_pipe(path) ? pipe_find(path, discovery->only, &folder, &error)
              : discovery->read_database
                  ? discovery->read_database(path, database_form, &folder, &error)
                  : fail(&error, "this command reads files, and no database");

    if (ok)
        report_sources(discovery, &folder);
    else if (!interrupted())
        report_failure(discovery, &error);
    folder_free(&folder);
}

static void search_path(Discovery *discovery, const char *path)
{
    size_t runs = discovery->runs, failures = discovery->failures;
    struct stat status;
    Error error;

    refusals_free(&discovery->refusals);
    if (stat(path, &status) != 0) {
        error_set_errno(&error, "cannot read %s", path);
        report_failure(discovery, &error);
    } else if (S_ISDIR(status.st_mode)) {
        search_folder(discovery, real_folder(path, path));
    } else {
        error_set(&error, "cannot read %s: it is a device, not a file", path);
        report_failure(discovery, &error);
    }
    search_links(discovery);
    if (discovery->runs == runs && discovery->failures == failures && goes_on(discovery))
        report_nothing_found(discovery, path);
}

void discover(Discovery *discovery, const char *const *paths, size_t count)
{
    const char **left = xcalloc(count, sizeof(*left));

    memcpy(left, paths, count * sizeof(*left));
    for (size_t i = 0; i < count && goes_on(discovery); i++) {
        if (left[i] != NULL && (path_is_pipe(left[i]) || path_is_database(left[i])))
            search_stream(discovery, left[i]);
        else if (left[i] != NULL && path_is_file(left[i]))
            search_files(discovery, left + i, count - i);
        else if (left[i] != NULL)
            search_path(discovery, left[i]);
        dict_free(&discovery->folders_seen);
    }
    free(left);
}

void discovery_free(Discovery *discovery)
{
    dict_free(&discovery->runs_seen);
    free(discovery->links.items);
    refusals_free(&discovery->refusals);
}
