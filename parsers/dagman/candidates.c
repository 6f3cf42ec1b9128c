/* Works out which files of a folder belong to which workflow. */
#include "base/files.h"
#include "input/compression.h"
#include "parsers/dagman/jobstate.h"
#include "parsers/dagman/records.h"
#include "parsers/dagman/workflow.h"

Workflow *workflow_new(const Folder *folder)
{
    Workflow *workflow = xcalloc(1, sizeof(*workflow));

    workflow->path = xstrdup(folder->site.path);
    workflow->top = xstrdup(folder_top(folder)->site.path);
    return workflow;
}

void workflow_free(void *details)
{
    Workflow *workflow = details;

    if (workflow == NULL)
        return;
    array_each(sub, &workflow->subs) {
        free(sub->node);
        free(sub->uid);
    }
    free(workflow->subs.items);
    dag_free(&workflow->dag);
    buffer_free(&workflow->braindump);
    free(workflow->path);
    free(workflow->top);
    free(workflow);
}

static bool drop_log_ending(Span *name)
{
    return span_drop(name, ".nodes.log") || span_drop(name, ".dagman.out") ||
           span_drop(name, ".dagman.log");
}

static bool is_braindump(Span name)
{
    return span_equals(name, "braindump.txt") || span_equals(name, "braindump.yml");
}

bool is_sign_of_workflow(Span name)
{
    name = name_without_compression(name);
    return span_equals(name, "jobstate.log") || is_braindump(name) || drop_log_ending(&name);
}

Entry *candidate_file(const Folder *folder, const Candidate *candidate, const char *ending)
{
    if (candidate->base == NULL)
        return NULL;

    char *name = xasprintf("%s%s", candidate->base, ending);
    Entry *entry = folder_file(folder, span_of(name));
    free(name);
    return entry;
}

static Candidate *candidate_named(Candidates *candidates, Span base)
{
    array_each(candidate, candidates) {
        if (candidate->base != NULL && span_equals(base, candidate->base))
            return candidate;
    }
    return NULL;
}

static Candidate *add_candidate(Folder *folder, Candidates *candidates, Strings *bases, Span base)
{
    Candidate *known = candidate_named(candidates, base);
    Candidate candidate = {.workflow = known ? NULL : workflow_new(folder)};
    Error error;

    if (known != NULL)
        return known;
    if (!span_is_empty(base)) {
        array_push(bases, xstrndup(base.data, base.length));
        candidate.base = *array_last(bases);
        candidate.dag = folder_file(folder, base);
    }
    if (candidate.dag != NULL &&
        !dag_read(&candidate.workflow->dag, folder->site.path, candidate.dag->name,
                  folder->is_in_archive ? candidate.workflow->top : NULL, &error)) {
        error_context(&error, "cannot load %s", folder->site.shown);
        array_push(&folder->failures, error);
        candidate.dag->is_unreadable = true;
    }
    array_push(candidates, candidate);
    return array_last(candidates);
}

static void add_by_braindump(Folder *folder, Candidates *candidates, Strings *bases, Entry *entry)
{
    Buffer text = {0};

    buffer_add_span(&text, folder_head(folder, entry));
    if (span_is_empty(braindump_value(&text, "dag")) &&
        span_is_empty(braindump_value(&text, "wf_uuid"))) {
        buffer_free(&text);
        return;
    }

    Span base = span_after_last(braindump_value(&text, "dag"), "/");
    Candidate *candidate = add_candidate(folder, candidates, bases, base);
    buffer_free(&candidate->workflow->braindump);
    candidate->workflow->braindump = text;
    candidate->braindump = entry;
    candidate->is_run = true;
}

/* A file that another DAG includes or splices is no workflow, and a sub-DAG comes after its parent.
 */
static void mark_inner(Candidates *candidates)
{
    array_each(outer, candidates) {
        const Dag *dag = &outer->workflow->dag;
        Candidate *inner;

        for (size_t i = 1; i < dag->files.keys.count; i++) {
            if ((inner = candidate_named(candidates, dag->files.keys.items[i])) != NULL)
                inner->is_inner = true;
        }
        array_each(node, &dag->nodes) {
            if (node->is_subdag && node->file != NULL &&
                (inner = candidate_named(candidates, span_of(node->file))) != NULL)
                inner->is_inner = true;
        }
    }
}

/* The first node that a job state log or an event log names. */
static Span first_node_in(Span head)
{
    JobstateLine line;
    Span node = event_log_first_node(head);

    if (!span_is_empty(node))
        return node;
    for (Span text; span_next_line(&head, &text);) {
        if (jobstate_read_line(text, &line) == NULL && !span_is_empty(line.change.node))
            return line.change.node;
    }
    return (Span){0};
}

/* Of several, one that is known to have run and then one that has the log's first node. */
static Candidate *owner_of(Candidates *candidates, Span head, bool is_jobstate)
{
    Span node = first_node_in(head);
    Candidate *best = NULL;
    int most = 0;

    array_each(candidate, candidates) {
        int marks = 1 + !candidate->is_inner + 2 * candidate->is_run +
                    4 * (dag_node(&candidate->workflow->dag, node) != NULL);

        if (marks > most && !(is_jobstate && candidate->jobstate != NULL)) {
            most = marks;
            best = candidate;
        }
    }
    return best;
}

static bool is_taken(const Candidates *candidates, const Entry *entry)
{
    array_each(candidate, candidates) {
        if (candidate->jobstate == entry)
            return true;
    }
    return false;
}

static void find_jobstates(Folder *folder, Candidates *candidates, Strings *bases)
{
    array_each(candidate, candidates) {
        const Workflow *workflow = candidate->workflow;
        Span name = workflow->dag.jobstate_log ? span_of(workflow->dag.jobstate_log)
                                               : braindump_value(&workflow->braindump, "jsd");
        name = span_after_last(name, "/");

        Entry *entry = span_is_empty(name) ? NULL : folder_file(folder, name);
        if (entry != NULL && !is_taken(candidates, entry) &&
            (candidate->is_run || !span_equals(name, "jobstate.log"))) {
            candidate->jobstate = entry;
            candidate->is_run = true;
        }
    }

    Entry *usual = folder_file(folder, span_of("jobstate.log"));
    if (usual == NULL || is_taken(candidates, usual))
        return;

    Candidate *owner = owner_of(candidates, folder_head(folder, usual), true);
    if (owner == NULL)
        owner = add_candidate(folder, candidates, bases, (Span){0});
    owner->jobstate = usual;
    owner->is_run = true;
}

/* Pegasus's NAME.log outlives a rescue run. Other event logs count where there is no nodes.log. */
static void add_event_log(Folder *folder, Candidates *candidates, Entry *entry)
{
    Span head = folder_head(folder, entry);
    Candidate *owner = owner_of(candidates, head, false);

    if (owner == NULL ||
        (owner->dag != NULL && dag_node(&owner->workflow->dag, first_node_in(head)) == NULL))
        return;
    if (owner->braindump != NULL || candidate_file(folder, owner, ".nodes.log") == NULL)
        array_push(&owner->event_logs, entry);
    owner->is_run = true;
}

static void find_other_logs(Folder *folder, Candidates *candidates)
{
    array_each(entry, &folder->entries) {
        Span name = name_without_compression(span_of(entry->name));
        Candidate *owner;

        if (!entry->is_file || !span_contains(name, "log") || is_sign_of_workflow(name) ||
            is_taken(candidates, entry))
            continue;

        Span head = folder_head(folder, entry);
        if (event_log_recognises(head)) {
            add_event_log(folder, candidates, entry);
        } else if (jobstate_recognises(head) &&
                   (owner = owner_of(candidates, head, true)) != NULL) {
            owner->jobstate = entry;
            owner->is_run = true;
        }
    }
}

Candidates candidates_find(Folder *folder, Strings *bases)
{
    Candidates candidates = {0};

    array_each(entry, &folder->entries) {
        Span name = name_without_compression(span_of(entry->name));

        if (entry->is_file && is_braindump(name))
            add_by_braindump(folder, &candidates, bases, entry);
        else if (entry->is_file && drop_log_ending(&name))
            add_candidate(folder, &candidates, bases, name)->is_run = true;
        else if (entry->is_file && span_ends_with(name, ".dag"))
            add_candidate(folder, &candidates, bases, name);
    }
    mark_inner(&candidates);
    find_jobstates(folder, &candidates, bases);
    if (candidates.count > 0)
        find_other_logs(folder, &candidates);
    return candidates;
}

void candidates_free(Candidates *candidates)
{
    array_each(candidate, candidates) {
        workflow_free(candidate->workflow);
        free(candidate->event_logs.items);
        free(candidate->records.items);
    }
    free(candidates->items);
}
