#include <inttypes.h>

#include "base/files.h"
#include "base/text.h"
#include "input/compression.h"
#include "parsers/taskvine/debug_clock.h"
#include "parsers/taskvine/model.h"

#define PERFORMANCE_LOG "performance"

/* "1798184651345053 4095 MANAGER 4095 START 0", or any other record. */
static bool read_record_start(Span line, int64_t *ns, int64_t *pid)
{
    if (!microseconds_read(span_next_word(&line), ns) || !span_to_int(span_next_word(&line), pid))
        return false;

    Span type = span_next_word(&line);
    return span_equals(type, "MANAGER") || span_equals(type, "TASK") || span_equals(type, "WORKER");
}

static bool find_first_record(Span head, int64_t *ns, int64_t *pid)
{
    for (Span line; span_next_line(&head, &line);) {
        if (read_record_start(line, ns, pid))
            return true;
    }
    return false;
}

/* Which log has these first bytes, or VINE_LOG_COUNT. */
static VineLog classify(Span head)
{
    DebugLine stamped = {0};
    Span rest = head, first = {0};
    int64_t ns, pid;

    while (span_next_line(&rest, &first) && span_is_empty(span_trim(first)))
        continue;
    if (span_starts_with(first, "# taskvine taskgraph") ||
        span_starts_with(first, "digraph \"taskvine\""))
        return VINE_TASKGRAPH;
    if (debug_line_read(&stamped, first) && span_contains(head, "vine: manager start"))
        return VINE_DEBUG;
    /* Work Queue writes a log of the same shape and another meaning. Its legend says taskid. */
    if (span_starts_with(first, "#") && !span_contains(head, " TASK task_id "))
        return VINE_LOG_COUNT;
    return (span_starts_with(first, "#") || read_record_start(first, &ns, &pid)) &&
                   find_first_record(head, &ns, &pid)
               ? VINE_TRANSACTIONS
               : VINE_LOG_COUNT;
}

/* Which log has this name, compressed or not, or VINE_LOG_COUNT. */
static VineLog log_named(Span name)
{
    VineLog log = VINE_TRANSACTIONS;

    while (log < VINE_LOG_COUNT &&
           !span_equals(name_without_compression(name), vine_log_names[log]))
        log++;
    return log;
}

bool vine_wants(Span name, Span head)
{
    return log_named(name) != VINE_LOG_COUNT || span_equals(name, PERFORMANCE_LOG) ||
           classify(head) != VINE_LOG_COUNT;
}

bool vine_explain(Span name, Span head, Buffer *why)
{
    DebugLine stamped = {0};

    if (span_starts_with(head, "# time manager_pid "))
        buffer_add(why, "it is a transactions log with no record after its legend");
    else if (debug_line_read(&stamped, span_until(head, "\n")) && span_contains(head, "vine: "))
        buffer_add(why, "it is a TaskVine debug log with no \"manager start\" line, such as a "
                        "worker's or one of early 2023; load the manager's transactions log");
    else if (span_equals(name, PERFORMANCE_LOG) ||
             span_starts_with(head, "# timestamp workers_connected"))
        buffer_add(why,
                   "it is a performance log, which has only totals; load the transactions log");
    return why->length > 0;
}

static char *debug_uid(int64_t pid, int64_t local_ns)
{
    return xasprintf("%" PRId64 "@local:%" PRId64, pid, local_ns / MICROSECOND);
}

/*
 * The uid of a debug log whose first manager is the one that a transactions log starts with, which
 * saves reading it through. Null if it is another's, as in a folder that was reused.
 */
static char *debug_uid_beside(Span debug_head, Span transactions_head)
{
    DebugLine line = {0};
    int64_t ns, pid;

    for (Span text; !line.starts_manager && span_next_line(&debug_head, &text);)
        debug_line_read(&line, text);
    if (!line.starts_manager || !find_first_record(transactions_head, &ns, &pid) || pid != line.pid)
        return NULL;

    int64_t ahead_ns = line.local_ns - ns;
    return llabs(ahead_ns - zone_round(ahead_ns)) < SECOND ? debug_uid(pid, line.local_ns) : NULL;
}

/* A run is its manager's pid and start, as one log gives them. */
static char *identify(Folder *folder, const SourceFile *file, Span head)
{
    DebugSurvey survey;
    int64_t ns, pid;
    char *uid = NULL;
    Error error;

    if (file->role == VINE_TRANSACTIONS && find_first_record(head, &ns, &pid))
        return xasprintf("%" PRId64 "@%" PRId64, pid, ns / MICROSECOND);
    if (file->role != VINE_DEBUG)
        return xasprintf("taskgraph:%016" PRIx64, hash_bytes(head));

    if (!debug_survey(file->path, &survey, &error))
        array_push(&folder->failures, error);
    else if (survey.stretches.count > 0)
        uid = debug_uid(survey.pid, survey.stretches.items[0].local_ns);
    free(survey.stretches.items);
    return uid;
}

/* Takes over `uid`. Any number of runs can have the same taskgraph, so that proves nothing alone.
 */
static void add_identity(Source *source, VineLog log, char *uid)
{
    if (uid != NULL && (log != VINE_TASKGRAPH || source->uid != NULL))
        source_prove_by(source, uid);
    if (source->uid == NULL)
        source->uid = uid;
    else
        free(uid);
}

/* A log that is left out only because of its encoding must not pass for one that is missing. */
static bool check_is_text(Folder *into, Folder *from, Entry *entry)
{
    if (entry == NULL)
        return true;

    char *shown = path_join(from->site.shown, entry->name);
    Error error;
    bool ok = text_check(shown, span_until(folder_head(from, entry), "\n"), &error);

    if (!ok)
        array_push(&into->failures, error);
    free(shown);
    return ok;
}

/* `entries` has a place for each role. A log that has no first line yet counts as missing. */
static void add_run(Folder *into, Folder *from, Entry *entries[], Span name, const Site *site)
{
    Source *source = folder_add_source(into, &taskvine_parser, name, site);
    bool ok = true;

    for (VineLog log = VINE_TRANSACTIONS; log < VINE_LOG_COUNT && ok; log++) {
        if (entries[log] == NULL)
            continue;

        Span head = folder_head(from, entries[log]);
        bool is_recognised = classify(head) == log;
        ok = !entries[log]->is_unreadable;
        /* Beside a log that is recognised, even a damaged one is read, to say what is wrong. */
        if (!ok || span_is_empty(head) || (!is_recognised && source->uid == NULL))
            continue;
        ok = folder_add_file(into, source, (int)log, entries[log]->name);
        if (!ok || !is_recognised)
            continue;
        if (log == VINE_TRANSACTIONS)
            find_first_record(head, &source->started_ns, &(int64_t){0});

        char *uid = log == VINE_DEBUG && entries[VINE_TRANSACTIONS] != NULL
                        ? debug_uid_beside(head, folder_head(from, entries[VINE_TRANSACTIONS]))
                        : NULL;
        add_identity(source, log, uid ? uid : identify(into, array_last(&source->files), head));
    }
    if (ok && source->uid != NULL && source_file(source, VINE_TRANSACTIONS) == NULL)
        ok = check_is_text(into, from, entries[VINE_TRANSACTIONS]);
    if (!ok || source->uid == NULL) {
        folder_drop_source(into);
        return;
    }
    for (VineLog log = VINE_TRANSACTIONS; log < VINE_LOG_COUNT; log++) {
        if (entries[log] != NULL)
            entries[log]->is_claimed = true;
    }
}

/* The logs under their own names are one run, even if the user named only one of them. */
static void find_run_in_folder(Folder *folder)
{
    Folder siblings = folder_reopen(folder);
    Entry *entries[VINE_LOG_COUNT + 1] = {0};

    array_each(entry, &siblings.entries) {
        VineLog log = log_named(span_of(entry->name));
        if (entry->is_file && entries[log] == NULL)
            entries[log] = entry;
    }

    bool is_log_folder = strcmp(folder->name, "vine-logs") == 0;
    Site above = site_above(&folder->site);
    char *name_above = path_name(above.location);
    Span name = span_of(is_log_folder ? name_above : folder->name);

    /* Where vine-logs is at the top of an archive, the archive is the run's folder. */
    if (is_log_folder && (span_ends_with(name_without_compression(name), ".tar") ||
                          span_ends_with(name, ".tgz") || span_ends_with(name, ".zip")))
        name = name_stem(name);

    size_t sources = folder->sources.count;
    const Entry *performance = folder_file(&siblings, span_of(PERFORMANCE_LOG));
    add_run(folder, &siblings, entries, name, is_log_folder ? &above : &folder->site);
    if (folder->sources.count > sources && performance != NULL)
        folder_list_file(folder, array_last(&folder->sources), VINE_PERFORMANCE, performance->name,
                         0);

    array_each(failure, &siblings.failures)
        array_push(&folder->failures, *failure);
    free(name_above);
    site_free(&above);
    folder_free(&siblings);
}

static bool is_part_of_run(const Entry *entry)
{
    Span name = name_without_compression(span_of(entry->name));

    return entry->is_file &&
           (log_named(name) != VINE_LOG_COUNT || span_equals(name, PERFORMANCE_LOG) ||
            span_equals(name, "workflow.json"));
}

/* A log that was renamed is a run by itself. */
static void find_renamed_log(Folder *folder, Entry *entry)
{
    Entry *entries[VINE_LOG_COUNT + 1] = {0};
    VineLog log = classify(folder_head(folder, entry));

    if (log == VINE_LOG_COUNT)
        return;

    Site site = site_inside(&folder->site, entry->name);
    entries[log] = entry;
    add_run(folder, folder, entries, name_stem(span_of(entry->name)), &site);
    site_free(&site);
}

/* What TaskVine keeps beside its logs holds users' data and no run, and can be huge. */
static bool is_working_folder(const Entry *entry, bool is_in_run)
{
    Span name = span_of(entry->name);

    return entry->is_folder &&
           (span_equals(name, "vine-cache") ||
            (is_in_run && (span_equals(name, "staging") || span_equals(name, "cache"))));
}

void vine_find(Folder *folder)
{
    bool has_logs = false, has_log_folder = false;
    size_t sources = folder->sources.count, failures = folder->failures.count;

    array_each(entry, &folder->entries) {
        has_logs = has_logs || (!entry->is_claimed && is_part_of_run(entry));
        has_log_folder = has_log_folder || strcmp(entry->name, "vine-logs") == 0;
    }
    if (has_logs)
        find_run_in_folder(folder);

    bool is_dealt_with = folder->sources.count > sources || folder->failures.count > failures;
    array_each(entry, &folder->entries) {
        if ((is_dealt_with && is_part_of_run(entry)) || is_working_folder(entry, has_log_folder))
            entry->is_claimed = true;
        if (entry->is_file && !entry->is_claimed)
            find_renamed_log(folder, entry);
    }
}
