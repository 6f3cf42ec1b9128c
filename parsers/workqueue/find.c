/* The program names its logs, so they are known by their content. */
#include <inttypes.h>

#include "base/clock.h"
#include "input/compression.h"
#include "parsers/workqueue/workqueue.h"

/* TaskVine's has the pid once more before START. */
static bool starts_manager(Span line, int64_t *ns, int64_t *pid)
{
    if (!stamp_take(&line, ns, pid))
        return false;

    Span who = span_next_word(&line);
    return (span_equals(who, "MANAGER") || span_equals(who, "MASTER")) &&
           span_equals(span_next_word(&line), "START");
}

static bool is_transactions(Span head)
{
    int64_t ns, pid;

    /* TaskVine's of January 2023 differs only in its legend. Work Queue's has "taskid". */
    if (span_contains(head, " TASK task_id "))
        return false;
    for (Span line; span_next_line(&head, &line);) {
        if (!span_is_empty(span_trim(line)) && !span_starts_with(line, "#"))
            return starts_manager(line, &ns, &pid);
    }
    return false;
}

static bool is_debug(Span head)
{
    return head.length > 4 && head.data[4] == '/' && span_contains(head, "]wq: ");
}

static bool is_performance(Span head)
{
    return span_starts_with(head, "# timestamp workers_connected") &&
           span_contains(head, "tasks_waiting");
}

bool queue_wants(Span name, Span head)
{
    (void)name;
    return is_transactions(head) || is_debug(head);
}

typedef struct {
    QueueStretch stretch;
    int64_t start_ns;
} Manager;

typedef ARRAY(Manager) Managers;

static Managers managers_in(Folder *folder, const Site *site)
{
    Managers managers = {0};
    Span path = span_of(site->path);
    Manager next = {.stretch = {.can_seek = name_without_compression(path).length == path.length}};
    Error error;
    Reader *reader = reader_open(site->path, &error);

    for (Line line; reader != NULL && reader_next_line(reader, &line);) {
        if (starts_manager(line.text, &next.start_ns, &next.stretch.pid)) {
            next.stretch.lines.first_line = line.number;
            array_push(&managers, next);
        }
        next.stretch.lines.from = reader_position(reader);
        if (managers.count > 0) {
            array_last(&managers)->stretch.lines.to = next.stretch.lines.from;
            array_last(&managers)->stretch.last_line = line.number;
        }
    }
    if (reader == NULL || !reader_close(reader, &error)) {
        array_push(&folder->failures, error);
        managers.count = 0;
    }
    return managers;
}

/* Those beside it that may be its managers'. Lines of other processes are passed over. */
static void add_debug_logs(Folder *folder, Folder *siblings, Source *source, int64_t pid)
{
    char *mark = xasprintf("[%" PRId64 "]", pid);

    array_each(entry, &siblings->entries) {
        Span head = folder_head(siblings, entry);

        if (is_debug(head) && (span_contains(head, mark) || !source->is_alone))
            folder_list_file(folder, source, QUEUE_DEBUG, entry->name, 0);
    }
    free(mark);
}

static void add_runs(Folder *folder, Folder *siblings, const Entry *entry)
{
    Site site = site_inside(&folder->site, entry->name);
    Managers managers = managers_in(folder, &site);
    Span stem = name_stem(span_of(entry->name));

    if (span_starts_with(stem, "transaction"))
        stem = span_of(folder->name);
    array_each(manager, &managers) {
        char *name = managers.count > 1
                         ? xasprintf("%.*s-%td", SPAN_ARGS(stem), manager - managers.items + 1)
                         : xstrndup(stem.data, stem.length);
        Source *source = folder_add_source(folder, &workqueue_parser, span_of(name), &site);
        LineRange lines = manager->stretch.lines;

        source->uid = xasprintf("%" PRId64 "@%" PRId64, manager->stretch.pid,
                                manager->start_ns / MICROSECOND);
        source_prove_by(source, source->uid);
        source->started_ns = manager->start_ns;
        source->is_alone = managers.count == 1;
        source->details =
            memcpy(xcalloc(1, sizeof(QueueStretch)), &manager->stretch, sizeof(QueueStretch));
        source->free_details = free;
        folder_list_file(folder, source, QUEUE_TRANSACTIONS, entry->name, lines.to - lines.from);
        if (source->is_alone)
            source_watch_file(source->files.items);
        add_debug_logs(folder, siblings, source, manager->stretch.pid);
        free(name);
    }
    free(managers.items);
    site_free(&site);
}

void queue_find(Folder *folder)
{
    Folder siblings = {0};
    bool has_runs = false;

    array_each(entry, &folder->entries) {
        if (entry->is_claimed || !is_transactions(folder_head(folder, entry)))
            continue;
        if (!has_runs)
            siblings = folder_reopen(folder);
        has_runs = entry->is_claimed = true;
        add_runs(folder, &siblings, entry);
    }
    if (!has_runs)
        return;
    array_each(entry, &folder->entries)
        entry->is_claimed |=
            is_debug(folder_head(folder, entry)) || is_performance(folder_head(folder, entry));
    folder_free(&siblings);
}
