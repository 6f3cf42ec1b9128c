/* Finds the workflows in a folder, and then the logs that belong to none. */
#include "input/compression.h"
#include "input/unpack.h"
#include "parsers/dagman/jobstate.h"
#include "parsers/dagman/kickstart.h"
#include "parsers/dagman/records.h"
#include "parsers/dagman/submit.h"
#include "parsers/dagman/workflow.h"

bool dagman_wants(Span name, Span head)
{
    static const char *const parts[] = {".dag", ".sub", ".out", ".err", "stderr", ".static.bp"};

    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (span_contains(name, parts[i]))
            return true;
    }
    return is_sign_of_workflow(name) || dag_recognises(head) || jobstate_recognises(head) ||
           event_log_recognises(head) || kickstart_recognises(head) || submit_recognises(head);
}

static bool is_named(const Folder *folder, const Entry *entry)
{
    return entry != NULL && folder_file(folder, span_of(entry->name)) != NULL;
}

/* Whether the user named one of its main files. */
static bool is_asked_for(const Folder *folder, const Folder *whole, const Candidate *candidate)
{
    static const char *const endings[] = {"", ".nodes.log", ".dagman.out", ".dagman.log"};
    bool is_asked = is_named(folder, candidate->jobstate) || is_named(folder, candidate->braindump);

    for (size_t i = 0; i < LENGTH(endings); i++)
        is_asked = is_asked || is_named(folder, candidate_file(whole, candidate, endings[i]));
    array_each(entry, &candidate->event_logs)
        is_asked = is_asked || is_named(folder, *entry);
    return is_asked;
}

static bool has_records(const Folder *folder, const Candidate *candidate)
{
    array_each(entry, &folder->entries) {
        int64_t number;
        Span node;

        if (output_name_read(span_of(entry->name), ".out", &node, &number) && number != NONE &&
            dag_node(&candidate->workflow->dag, node) != NULL)
            return true;
    }
    return false;
}

/* The one outermost workflow goes by its folder, and any other by its DAG within that. */
static void add_workflows(Folder *folder, Folder *whole, Candidates *candidates)
{
    size_t outer = 0;

    array_each(candidate, candidates) {
        if (!candidate->is_run && !candidate->is_inner)
            candidate->is_run = folder->is_partial ? is_named(folder, candidate->dag)
                                                   : has_records(whole, candidate);
        outer += candidate->is_run && !candidate->is_inner;
    }
    for (int is_inner = 0; is_inner <= 1; is_inner++) {
        array_each(candidate, candidates) {
            if (!candidate->is_run || candidate->is_inner != is_inner ||
                (folder->is_partial && !is_asked_for(folder, whole, candidate)))
                continue;

            bool is_plain = candidate->base == NULL || outer == (is_inner ? 0 : 1);
            char *name = is_plain ? xstrdup(folder->trail)
                                  : xasprintf("%s/%.*s", folder->trail,
                                              SPAN_ARGS(name_stem(span_of(candidate->base))));
            workflow_add(folder, whole, candidate, name, strcspn(name, "/"));
            free(name);
        }
    }
}

/* What a workflow leaves in its folder holds no other run, and there can be a great deal of it. */
static bool is_workflows_own(Folder *folder, Entry *entry, bool is_pegasus)
{
    static const char *const parts[] = {".dag",      ".sub",       ".out.",
                                        ".err.",     "braindump.", "jobstate.log",
                                        "monitord.", ".metrics",   ".static.bp"};
    Span name = span_of(entry->name);
    int64_t number;

    if (entry->is_folder)
        return is_pegasus && span_to_int(name, &number);
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (span_contains(name, parts[i]) && !span_contains(name, ".tar"))
            return true;
    }

    Span head = folder_head(folder, entry);
    if (unpack_recognises(head))
        return false;
    return event_log_recognises(head) || jobstate_recognises(head) || dag_recognises(head) ||
           kickstart_recognises(head) ||
           (!folder->is_partial && !span_contains(head, " event=rs.run ") &&
            (span_contains(head, " event=stampede.") || span_contains(head, " event=pegasus.") ||
             span_contains(head, " event=condor.dag.")));
}

static void add_loose(Folder *folder, Candidate candidate, const Entry *named_after)
{
    Span stem = named_after ? name_stem(span_of(named_after->name)) : span_of(folder->trail);
    char *name = xstrndup(stem.data, stem.length);

    candidate.workflow = workflow_new(folder);
    workflow_add(folder, folder, &candidate, name, named_after ? 0 : strcspn(name, "/"));
    workflow_free(candidate.workflow);
    free(candidate.event_logs.items);
    free(candidate.records.items);
    free(name);
}

/* An event log or a job state log is a run by itself, and kickstart records are one together. */
static void find_loose_logs(Folder *folder)
{
    Candidate records = {0};

    array_each(entry, &folder->entries) {
        Span head = entry->is_claimed ? (Span){0} : folder_head(folder, entry);
        Candidate log = {0};

        if (span_is_empty(head) || unpack_recognises(head))
            continue;
        if (event_log_recognises(head))
            array_push(&log.event_logs, entry);
        else if (jobstate_recognises(head))
            log.jobstate = entry;
        else if (kickstart_recognises(head))
            array_push(&records.records, entry);
        if (log.jobstate != NULL || log.event_logs.count > 0)
            add_loose(folder, log, entry);
    }
    if (records.records.count > 0)
        add_loose(folder, records,
                  folder->is_partial && records.records.count == 1 ? records.records.items[0]
                                                                   : NULL);
}

static bool may_hold_workflow(const Folder *folder)
{
    array_each(entry, &folder->entries) {
        Span name = name_without_compression(span_of(entry->name));

        if (entry->is_file && (is_sign_of_workflow(name) || span_ends_with(name, ".dag") ||
                               (folder->is_partial && span_contains(name, "log"))))
            return true;
    }
    return false;
}

static void find_workflows(Folder *folder)
{
    Folder reopened = folder->is_partial ? folder_reopen(folder) : (Folder){0};
    Folder *whole = folder->is_partial ? &reopened : folder;
    size_t sources = folder->sources.count, failures = folder->failures.count;
    Strings bases = {0};
    Candidates candidates = candidates_find(whole, &bases);
    bool is_pegasus = false;

    add_workflows(folder, whole, &candidates);
    array_each(failure, &reopened.failures)
        array_push(&folder->failures, *failure);
    array_each(candidate, &candidates)
        is_pegasus = is_pegasus || candidate->braindump != NULL;
    array_each(entry, &folder->entries) {
        if (folder->sources.count > sources || folder->failures.count > failures)
            entry->is_claimed = entry->is_claimed || is_workflows_own(folder, entry, is_pegasus);
    }
    candidates_free(&candidates);
    strings_free(&bases);
    folder_free(&reopened);
}

void dagman_find(Folder *folder)
{
    if (may_hold_workflow(folder))
        find_workflows(folder);
    if (!folder_is_owned(folder))
        find_loose_logs(folder);
}

bool dagman_explain(Span name, Span head, Buffer *why)
{
    if (span_ends_with(name_without_compression(name), ".dag"))
        buffer_add(why, "it is a DAG with no log beside it; name the file itself to load it alone");
    else if (submit_recognises(head))
        buffer_add(why, "it is an HTCondor submit description; load the file that its `log` names");
    return why->length > 0;
}
