/* Makes a source of a workflow: lists its files, names it, and does the same for its sub-workflows.
 */
#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/files.h"
#include "input/compression.h"
#include "parsers/dagman/kickstart.h"
#include "parsers/dagman/workflow.h"

/* Of folders between a DAG and its jobs' files, and of workflows within workflows. */
#define DEEPEST_FOLDER 32

typedef struct {
    Folder *into, *from;
    Candidate *candidate;
    Source *source;
    Strings inner_folders; /* that hold a workflow of their own */
    bool ok;
} Gathering;

static void add_entry(Gathering *gathering, Entry *entry, FileRole role)
{
    Folder *from = gathering->from;

    if (entry == NULL)
        return;
    entry->is_claimed = true;
    if (!folder_add_file(from, gathering->source, (int)role, entry->name))
        gathering->ok = false;
}

static bool is_wanted_output(const Gathering *gathering, const char *name, int64_t number)
{
    Buffer head = {0};
    Error error;

    /* In a plain DAG, NODE.out is whatever the job printed. */
    if (number != NONE || gathering->candidate->braindump != NULL)
        return true;

    char *path = path_join(gathering->from->site.path, name);
    bool is_wanted = reader_head(path, &head, &error) && kickstart_recognises(buffer_span(&head));
    buffer_free(&head);
    free(path);
    return is_wanted;
}

static void add_job_file(Gathering *gathering, const char *name)
{
    const Dag *dag = &gathering->candidate->workflow->dag;
    struct stat status;
    int64_t number;
    Span node;

    bool is_output = output_name_read(span_of(name), ".out", &node, &number);
    if (!is_output && !output_name_read(span_of(name), ".err", &node, &number))
        return;
    if (dag->nodes.count > 0 ? dag_node(dag, node) == NULL : span_ends_with(node, ".dagman"))
        return;
    if (!is_output) {
        folder_list_file(gathering->from, gathering->source, FILE_ERROR, name, 0);
        return;
    }

    char *path = path_join(gathering->from->site.path, name);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        is_wanted_output(gathering, name, number))
        folder_list_file(gathering->from, gathering->source, FILE_OUTPUT, name, status.st_size);
    free(path);
}

static bool is_real_folder(const char *folder, const struct dirent *entry)
{
    struct stat status;

    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;

    char *path = path_join(folder, entry->d_name);
    bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    free(path);
    return is_folder;
}

/* Follows no link to a folder: Pegasus makes one to each sub-workflow. */
static void walk(Gathering *gathering, const char *below, int depth)
{
    char *path = path_join(gathering->from->site.path, below);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    bool is_another = false;

    for (int i = 0; i < count && depth > 0; i++)
        is_another = is_another || is_sign_of_workflow(span_of(entries[i]->d_name));
    if (is_another)
        array_push(&gathering->inner_folders, xstrdup(below));
    for (int i = 0; i < count; i++) {
        const char *own = entries[i]->d_name;
        char *name = depth > 0 ? path_join(below, own) : xstrdup(own);

        if (!is_another && !is_real_folder(path, entries[i]) && !is_macos_metadata(span_of(own)))
            add_job_file(gathering, name);
        else if (!is_another && own[0] != '.' && depth < DEEPEST_FOLDER)
            walk(gathering, name, depth + 1);
        free(name);
        free(entries[i]);
    }
    free(entries);
    free(path);
}

static void read_last_rescue(Gathering *gathering)
{
    const Entry *last = NULL;
    Error error;

    array_each(entry, &gathering->from->entries) {
        Span name = name_without_compression(span_of(entry->name));
        int64_t number;

        if (span_skip(&name, gathering->candidate->base) && span_skip(&name, ".rescue") &&
            span_to_int(name, &number) && entry->is_file)
            last = entry;
    }
    if (last == NULL)
        return;

    char *path = path_join(gathering->from->site.path, last->name);
    if (!dag_read_rescue(&gathering->candidate->workflow->dag, path, &error)) {
        array_push(&gathering->from->failures, error);
        gathering->ok = false;
    }
    free(path);
}

static Entry *static_file(const Folder *folder, const Candidate *candidate)
{
    Span stem = span_of(candidate->base ? candidate->base : "");

    span_drop(&stem, ".dag");

    char *name = xasprintf("%.*s.static.bp", SPAN_ARGS(stem));
    Entry *entry = folder_file(folder, span_of(name));
    free(name);
    return entry;
}

static void add_files(Gathering *gathering)
{
    Folder *from = gathering->from;
    Candidate *candidate = gathering->candidate;
    Source *source = gathering->source;
    Entry *out = candidate_file(from, candidate, ".dagman.out");
    Entry *nodes_log = candidate_file(from, candidate, ".nodes.log");

    array_each(name, &candidate->workflow->dag.files.keys)
        gathering->ok = gathering->ok && folder_add_file(from, source, FILE_DAG, name->data);
    add_entry(gathering, candidate->jobstate, FILE_JOBSTATE);
    add_entry(gathering, out, FILE_DAGMAN_OUT);
    add_entry(gathering, nodes_log, FILE_EVENT_LOG);
    /* A rescue run starts nodes.log afresh, which must not make the longer run look shorter. */
    if (nodes_log != NULL && (candidate->jobstate != NULL || out != NULL))
        source->bytes -= array_last(&source->files)->bytes;
    array_each(entry, &candidate->event_logs)
        add_entry(gathering, *entry, FILE_EVENT_LOG);
    add_entry(gathering, candidate_file(from, candidate, ".dagman.log"), FILE_DAGMAN_LOG);
    add_entry(gathering, candidate_file(from, candidate, ".metrics"), FILE_METRICS);
    add_entry(gathering, static_file(from, candidate), FILE_STATIC);
    array_each(entry, &candidate->records)
        add_entry(gathering, *entry, FILE_OUTPUT);
    if (candidate->dag != NULL)
        read_last_rescue(gathering);
    if (source->owns_subfolders)
        walk(gathering, ".", 0);
}

/* Whether a line tells one run from another. monitord's own changes when it reads a run again. */
static bool is_telling(FileRole role, Span line)
{
    if (role == FILE_OUTPUT)
        return span_contains(line, " start");
    /* The first lines of an event log in XML or JSON are the same in every run. */
    if (role == FILE_EVENT_LOG && !(line.length > 0 && is_digit(*line.data)))
        return span_contains(line, "\"EventTime\"");
    return !span_is_empty(line) && !span_ends_with(line, "****") &&
           !span_contains(line, "D_STARTED ***");
}

/* Of the first such line, or 0. */
static uint64_t hash_of_start(const SourceFile *file)
{
    Buffer head = {0};
    uint64_t hash = 0;

    if (file != NULL)
        reader_head(file->path, &head, &(Error){0});
    for (Span rest = buffer_span(&head), line; hash == 0 && span_split(&rest, '\n', &line);) {
        span_drop(&line, "\r");
        if (is_telling((FileRole)file->role, span_trim(line)))
            hash = hash_bytes(span_trim(line));
    }
    buffer_free(&head);
    return hash;
}

static bool is_partition(Span name)
{
    int64_t number;
    return span_skip(&name, "PID") && span_to_int(name, &number);
}

static char *uid_from(uint64_t start_hash, uint64_t nodes_hash, const char *suffix)
{
    uint64_t hashes[] = {start_hash, nodes_hash};

    return xasprintf("%016" PRIx64 "%s", hash_bytes(DICT_KEY(hashes)), suffix);
}

/*
 * A workflow goes by Pegasus's id for it, or else by its nodes and the start of the log that is
 * best at keeping that. With fewer files it would have another of the ids that are listed here.
 */
static void identify(const Folder *from, const Workflow *workflow, Source *source)
{
    static const FileRole roles[] = {FILE_JOBSTATE, FILE_DAGMAN_OUT, FILE_EVENT_LOG, FILE_OUTPUT};
    Span uuid = braindump_value(&workflow->braindump, "wf_uuid");
    /* Partitions may be copies of one another but for their folder's name. */
    bool has_partition = is_partition(span_of(from->name));
    char *suffix = has_partition ? xasprintf("/%s", from->name) : xstrdup("");
    Strings *ids = &source->known_as;
    uint64_t nodes_hash = 0;

    if (has_partition)
        source_add_tag(source, span_of("p.id"), span_of(from->name));
    array_each(node, &workflow->dag.nodes)
        nodes_hash += hash_bytes(node->name);
    if (!span_is_empty(uuid))
        array_push(ids, xasprintf("%.*s%s", SPAN_ARGS(uuid), suffix));
    for (size_t i = 0; i < LENGTH(roles); i++) {
        uint64_t start_hash = hash_of_start(source_file(source, (int)roles[i]));

        if (start_hash != 0)
            array_push(ids, uid_from(start_hash, nodes_hash, suffix));
        if (start_hash != 0 && nodes_hash != 0)
            array_push(ids, uid_from(start_hash, 0, suffix));
    }
    source->uid = ids->count > 0 ? xstrdup(ids->items[0]) : uid_from(0, nodes_hash, suffix);
    free(suffix);
}

static int depth_of(const Folder *folder)
{
    return folder->above ? depth_of(folder->above) + 1 : 0;
}

/* Pegasus plans the node X_ID02 into a folder such as inner_ID02.000. */
static Span node_planned_into(const Dag *dag, Span folder_name)
{
    Span found = {0};

    folder_name = span_until(folder_name, ".");
    array_each(node, &dag->nodes) {
        Span id = node->name;

        if ((span_skip(&id, "pegasus-plan") || span_skip(&id, "subdax_")) &&
            id.length <= folder_name.length && node->name.length > found.length &&
            span_same(span_from(folder_name, folder_name.length - id.length), id))
            found = node->name;
    }
    return found;
}

static bool is_sub_workflow(const Workflow *parent, const Candidate *candidate, const char *base)
{
    Span root = braindump_value(&parent->braindump, "root_wf_uuid");

    if (base != NULL)
        return candidate->is_run && candidate->base != NULL && strcmp(candidate->base, base) == 0;
    return !span_is_empty(root) &&
           span_same(root, braindump_value(&candidate->workflow->braindump, "root_wf_uuid"));
}

/* Adds the workflow of the DAG `base` in a folder, or with a null base, one that Pegasus planned.
 */
static void add_subs(Folder *into, Folder *from, Workflow *parent, const char *path,
                     const char *base, Span node)
{
    Folder below = folder_below(from, path);
    size_t top_length = strcspn(below.trail, "/");
    Strings bases = {0};

    if (depth_of(&below) < 2 * DEEPEST_FOLDER && path_is_folder(below.site.path) &&
        (!below.is_in_archive || path_is_within(below.site.path, parent->top)))
        folder_add_entries(&below);

    Candidates candidates = candidates_find(&below, &bases);
    size_t runs = 0;
    array_each(candidate, &candidates)
        runs += candidate->is_run;
    array_each(candidate, &candidates) {
        if (!is_sub_workflow(parent, candidate, base))
            continue;

        char *name = runs > 1 && base
                         ? xasprintf("%s/%.*s", below.trail, SPAN_ARGS(name_stem(span_of(base))))
                         : xstrdup(below.trail);
        const char *uid = workflow_add(into, &below, candidate, name, top_length);
        if (base == NULL)
            node = node_planned_into(&parent->dag, span_of(below.name));
        if (uid != NULL)
            array_push(&parent->subs,
                       (SubWorkflow){xstrndup(node.data, node.length), xstrdup(uid)});
        free(name);
    }
    array_each(failure, &below.failures)
        array_push(&into->failures, *failure);
    candidates_free(&candidates);
    strings_free(&bases);
    folder_free(&below);
}

/* A DAG that names itself, or one above it, as a sub-DAG. */
static bool is_listed(const Folder *into, const char *path)
{
    char *real = path_absolute(path);
    bool is_found = false;

    array_each(source, &into->sources) {
        const SourceFile *dag =
            source->parser == &dagman_parser ? source_file(source, FILE_DAG) : NULL;

        is_found = is_found || (dag != NULL && strcmp(dag->path, real) == 0);
    }
    free(real);
    return is_found;
}

static void add_sub_dags(Folder *into, Folder *from, Workflow *workflow)
{
    array_each(node, &workflow->dag.nodes) {
        if (!node->is_subdag || node->file == NULL)
            continue;

        Site site = site_inside(&from->site, node->file);
        char *folder = path_parent(node->file), *base = path_name(node->file);
        if (!is_listed(into, site.path))
            add_subs(into, from, workflow, folder, base, node->name);
        free(base);
        free(folder);
        site_free(&site);
    }
}

const char *workflow_add(Folder *into, Folder *from, Candidate *candidate, const char *name,
                         size_t top_length)
{
    Workflow *workflow = candidate->workflow;
    Source *source = folder_add_source(into, &dagman_parser, span_of(name), &from->site);
    Gathering gathering = {into, from, candidate, source, .ok = true};

    source->top_length = top_length;
    source->owns_subfolders = candidate->is_run;
    source->details = workflow;
    source->free_details = workflow_free;
    if (candidate->braindump != NULL || candidate->records.count > 0)
        source->system = "pegasus";
    add_files(&gathering);
    candidate->workflow = workflow_new(from);
    if (!gathering.ok || (candidate->dag != NULL && candidate->dag->is_unreadable)) {
        folder_drop_source(into);
        strings_free(&gathering.inner_folders);
        return NULL;
    }
    identify(from, workflow, source);

    /* Adding sources moves this one, but not its uid. */
    const char *uid = source->uid;
    add_sub_dags(into, from, workflow);
    array_each(folder, &gathering.inner_folders) {
        if (candidate->braindump != NULL)
            add_subs(into, from, workflow, *folder, NULL, (Span){0});
    }
    strings_free(&gathering.inner_folders);
    return uid;
}
