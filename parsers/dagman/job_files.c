/* The files that each job has to itself: its submit description and its standard error. */
#include <sys/stat.h>

#include "base/files.h"
#include "input/compression.h"
#include "parsers/dagman/submit.h"
#include "parsers/dagman/workflow.h"

typedef struct {
    Jobs *jobs;
    const Workflow *workflow;
    Dict error_keys; /* "NODE NUMBER" */
    ARRAY(const SourceFile *) error_files;
    Dict submit_files;
    ARRAY(size_t) nodes_with_file;

    /* The description that was read last, since many nodes may share one. */
    const char *submit_file;
    Buffer submit_text;
    Submit submit;
} JobFiles;

static char *full_path(const JobFiles *files, const char *path)
{
    char *joined = path[0] == '/' ? xstrdup(path) : path_join(files->workflow->path, path);
    char *found = path_or_compressed(joined);

    free(joined);
    return found;
}

static void append_file(const char *path, bool only_tail, Buffer *out)
{
    Error error;
    Reader *reader = path_is_file(path) ? reader_open(path, &error) : NULL;
    struct stat status;

    if (reader == NULL)
        return;
    if (only_tail && stat(path, &status) == 0 && status.st_size > 2L * STDERR_TAIL_BYTES &&
        !path_is_compressed(path))
        reader_select(reader,
                      (LineRange){status.st_size - 2L * STDERR_TAIL_BYTES, status.st_size, 1});
    buffer_add_span(out, reader_rest(reader));
    reader_close(reader, &error);
}

/* Blank if the node has none, or it is gone. */
static const Submit *submit_of(JobFiles *files, const DagNode *node)
{
    const char *file = node->file && !node->is_subdag ? node->file : "";

    if (files->submit_file == NULL || strcmp(file, files->submit_file) != 0) {
        char *path = full_path(files, file);
        bool is_nearby = file[0] != '/' && strstr(file, "..") == NULL;

        files->submit_file = file;
        files->submit_text.length = 0;
        if (*file != '\0' && (is_nearby || path_is_within(path, files->workflow->top)))
            append_file(path, false, &files->submit_text);
        files->submit = submit_read(buffer_span(&files->submit_text));
        free(path);
    }
    return &files->submit;
}

static int32_t error_key(JobFiles *files, Span node, int64_t number, bool adds)
{
    Buffer key = {0};

    buffer_add_span(&key, node);
    buffer_add_span(&key, DICT_KEY(number));

    int32_t entry = adds ? dict_add(&files->error_keys, buffer_span(&key), NULL)
                         : dict_find(&files->error_keys, buffer_span(&key));
    buffer_free(&key);
    return entry;
}

static void keep_stderr(JobFiles *files, JobAttempt *attempt, const char *name, const char *path)
{
    Buffer text = {0};

    if (path_is_within(path, files->workflow->top))
        append_file(path, true, &text);
    jobs_keep_stderr(files->jobs, attempt, span_of(name), buffer_span(&text));
    buffer_free(&text);
}

/* Where the submit description sends it, from the workflow's folder. The caller frees it. */
static char *described_stderr(JobFiles *files, const DagNode *node, const JobAttempt *attempt)
{
    const Submit *submit = submit_of(files, node);
    char *file = submit_expand(submit, submit->error, node, attempt);
    char *folder = submit_expand(submit, submit->initial_folder, node, attempt);
    char *joined = file == NULL || strcmp(file, "/dev/null") == 0 ? NULL
                   : file[0] == '/'                               ? xstrdup(file)
                   : folder && folder[0] == '/'
                       ? path_join(folder, file)
                       : xasprintf("%s/%s/%s", node->folder, folder ? folder : ".", file);
    char *path = joined ? path_normal(joined) : NULL;

    free(joined);
    free(folder);
    free(file);
    return path;
}

static void find_stderr(JobFiles *files, Span name, const DagNode *node, JobAttempt *attempt,
                        int64_t number)
{
    JobAttempt *next = jobs_attempt(files->jobs, attempt->next);
    int32_t entry =
        error_key(files, name, attempt->has_output ? attempt->output_number : number, false);

    if (entry != 0 && files->error_files.items != NULL) {
        const SourceFile *file = files->error_files.items[entry - 1];

        keep_stderr(files, attempt, file->name, file->path);
        return;
    }

    /* A file that the next attempt wrote too no longer holds this one's. */
    char *own = node ? described_stderr(files, node, attempt) : NULL;
    char *nexts = own && next ? described_stderr(files, node, next) : NULL;
    if (own != NULL && (nexts == NULL || strcmp(own, nexts) != 0)) {
        char *path = full_path(files, own);

        keep_stderr(files, attempt, own, path);
        free(path);
    }
    free(own);
    free(nexts);
}

static Span kept(JobFiles *files, const DagNode *node, Span setting)
{
    char *text = submit_expand(&files->submit, setting, node, NULL);
    Span copy = arena_span(&files->jobs->arena, text ? span_of(text) : setting);

    free(text);
    return copy;
}

/* Nodes that share a submit description are alike, if nothing else groups them. */
static Span category_by_file(const JobFiles *files, const DagNode *declared)
{
    Span name = span_of(declared->file ? declared->file : "");
    int32_t entry = dict_find(&files->submit_files, name);

    if (entry == 0 || files->nodes_with_file.items == NULL ||
        files->nodes_with_file.items[entry - 1] < 2)
        return (Span){0};
    return name_stem(span_after_last(name, "/"));
}

static void describe_node(JobFiles *files, Node *node, const DagNode *declared)
{
    const Submit *submit = submit_of(files, declared);
    int64_t number;

    /* A clustered job's description names only the program that runs the cluster. */
    bool is_cluster = span_equals(submit->transformation, "pegasus::seqexec") ||
                      span_equals(submit->transformation, "pegasus::mpiexec");
    if (!span_is_empty(submit->transformation) && !(is_cluster && node->category.length > 0))
        node->category = kept(files, declared, submit->transformation);
    if (span_is_empty(node->category))
        node->category = declared->category;
    if (span_is_empty(node->category))
        node->category = category_by_file(files, declared);
    if (!span_is_empty(submit->executable))
        node->command = kept(files, declared, submit->executable);
    if (span_is_empty(node->type) && span_to_int(submit->job_class, &number))
        node_set_type(node, number);
    if (span_to_int(submit->multiplier, &number))
        node->multiplier = number;
    if (node->subtasks == NONE && span_equals(submit->subtask, "null"))
        node->subtasks = 0;
}

static void describe_attempts(JobFiles *files, Span name, const Node *node, const DagNode *declared)
{
    Jobs *jobs = files->jobs;
    JobAttempt *attempt = jobs_attempt(jobs, node->last_attempt);
    int64_t number = 0;

    while (attempt != NULL && attempt->previous != 0)
        attempt = jobs_attempt(jobs, attempt->previous);
    for (; attempt != NULL; attempt = jobs_attempt(jobs, attempt->next)) {
        if (attempt->processes == 0)
            continue;
        if (declared != NULL && isnan(attempt->asked.cores) && isnan(attempt->asked.memory_bytes))
            attempt->asked = submit_requests(submit_of(files, declared), declared);
        if (attempt_had_trouble(attempt) && span_is_empty(attempt->stderr_tail))
            find_stderr(files, name, declared, attempt, number);
        number++;
    }
}

static void list_files(JobFiles *files, const Source *source)
{
    array_each(file, &source->files) {
        Span node;
        int64_t number;

        if (file->role == FILE_ERROR &&
            output_name_read(span_of(file->name), ".err", &node, &number) &&
            (size_t)error_key(files, node, number, true) > files->error_files.count)
            array_push(&files->error_files, file);
    }
    array_each(node, &files->workflow->dag.nodes) {
        bool added = false;
        int32_t entry =
            node->file ? dict_add(&files->submit_files, span_of(node->file), &added) : 0;

        if (added)
            array_push(&files->nodes_with_file, 0);
        if (entry != 0)
            files->nodes_with_file.items[entry - 1]++;
    }
}

void job_files_read(Jobs *jobs, const Source *source)
{
    JobFiles files = {jobs, source->details};

    list_files(&files, source);
    for (size_t i = 0; i < jobs->nodes.count; i++) {
        Span name = dict_key(&jobs->names, (int32_t)i + 1);
        const DagNode *declared = dag_node(&files.workflow->dag, name);

        if (declared != NULL)
            describe_node(&files, &jobs->nodes.items[i], declared);
        describe_attempts(&files, name, &jobs->nodes.items[i], declared);
    }
    dict_free(&files.error_keys);
    dict_free(&files.submit_files);
    free(files.error_files.items);
    free(files.nodes_with_file.items);
    buffer_free(&files.submit_text);
}
