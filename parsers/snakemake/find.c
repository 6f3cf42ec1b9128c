#include <inttypes.h>

#include "base/date.h"
#include "base/files.h"
#include "input/compression.h"
#include "parsers/common/sqlite_file.h"
#include "parsers/snakemake/snakemake.h"

#define LOG_FOLDER ".snakemake/log"

static bool is_log_name(Span name)
{
    return span_ends_with(name_without_compression(name), ".snakemake.log");
}

static bool is_log(Span head)
{
    return span_starts_with(head, "Building DAG of jobs") ||
           span_contains(head, "\nBuilding DAG of jobs");
}

bool snakemake_wants(Span name, Span head)
{
    return is_log_name(name) || span_starts_with(head, "s\th:m:s") ||
           (span_equals(name, "metadata.db") && is_sqlite_file(head)) ||
           (span_starts_with(head, "{") &&
            (span_contains(head, "\"max_rss\"") || span_contains(head, "\"code\": ") ||
             span_contains(head, "\"starttime\"")));
}

/* As in 2026-12-30T193354.979387.snakemake.log. 0 for any other name. */
static int64_t reading_in(Span name)
{
    char *text = name.length < 24
                     ? NULL
                     : xasprintf("%.13s:%.2s:%.9s", name.data, name.data + 13, name.data + 15);
    Span rest = span_of(text);
    Date date = {0};
    int64_t ns = 0;

    if (!date_take(&rest, &date) || !date_local_ns(&date, &ns))
        ns = 0;
    free(text);
    return ns;
}

/* A hash of a log up to its first job. 0 if it has none, as when there was nothing to be done. */
static uint64_t hash_of_start(Folder *folder, const Entry *entry)
{
    char *path = path_join(folder->site.path, entry->name);
    Error error;
    Reader *reader = reader_open(path, &error);
    uint64_t hash = 0;
    bool has_job = false;

    for (Line line; reader != NULL && !has_job && reader_next_line(reader, &line);) {
        Span text = span_trim(line.text);

        hash = 31 * hash + hash_bytes(text);
        has_job = span_starts_with(text, "[") && span_ends_with(text, "]");
    }
    if (reader == NULL || !reader_close(reader, &error))
        array_push(&folder->failures, error);
    free(path);
    return has_job ? hash | 1 : 0;
}

static void free_invocation(void *details)
{
    free(((Invocation *)details)->workdir);
    free(details);
}

/* The folder two above, if this one is .snakemake/log. */
static bool find_workdir(const Folder *logs, Site *workdir)
{
    if (!span_ends_with(span_of(logs->site.location), "/" LOG_FOLDER))
        return false;

    Site above = site_above(&logs->site);
    *workdir = site_above(&above);
    site_free(&above);
    return true;
}

static void add_run(Folder *logs, const Entry *entry, bool is_latest)
{
    uint64_t hash = hash_of_start(logs, entry);

    if (hash == 0)
        return;

    Invocation *invocation = xcalloc(1, sizeof(*invocation));
    Site site = site_inside(&logs->site, entry->name), workdir = {0};
    Span stem = name_stem(name_stem(span_of(entry->name)));

    *invocation =
        (Invocation){.workdir = find_workdir(logs, &workdir) ? xstrdup(workdir.path) : NULL,
                     .reading_ns = reading_in(span_of(entry->name)),
                     .is_latest = is_latest,
                     .is_in_archive = logs->is_in_archive};

    char *top = workdir.location ? path_name(workdir.location) : NULL;
    char *name = top && invocation->reading_ns ? xasprintf("%s-%.17s", top, entry->name)
                                               : xstrndup(stem.data, stem.length);
    Source *source = folder_add_source(logs, &snakemake_parser, span_of(name), &site);

    source->details = invocation;
    source->free_details = free_invocation;
    source->uid = xasprintf("%016" PRIx64 "@%" PRId64, hash, invocation->reading_ns / MICROSECOND);
    if (invocation->reading_ns != 0)
        source_prove_by(source, source->uid);
    if (!folder_add_file(logs, source, 0, entry->name))
        folder_drop_source(logs);
    free(name);
    free(top);
    site_free(&workdir);
    site_free(&site);
}

/* What Snakemake prints is its log once more, so a file of another name counts only if it is named.
 */
static void find_logs(Folder *logs)
{
    Strings names = {0};
    const char *latest = "";

    array_each(entry, &logs->entries) {
        if (!entry->is_file || entry->is_claimed ||
            !(is_log_name(span_of(entry->name)) ||
              (logs->is_partial && is_log(folder_head(logs, entry)))))
            continue;
        if (names.count == 0 && folder_list(logs->site.path, &names, &(Error){0})) {
            array_each(name, &names)
                latest = is_log_name(span_of(*name)) && strcmp(*name, latest) > 0 ? *name : latest;
        }

        size_t sources = logs->sources.count;
        add_run(logs, entry, strcmp(entry->name, latest) >= 0);
        entry->is_claimed = logs->sources.count > sources;
    }
    strings_free(&names);
}

void snakemake_find(Folder *folder)
{
    find_logs(folder);
    /* Beside its logs it keeps whole conda environments. */
    if (strcmp(folder->name, ".snakemake") == 0) {
        array_each(entry, &folder->entries)
            entry->is_claimed |= strcmp(entry->name, "log") != 0;
    }
}
