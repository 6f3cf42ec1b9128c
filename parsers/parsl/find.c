/* A folder runinfo has a numbered folder for each run, and beside those what the runs share. */
#include "base/files.h"
#include "input/compression.h"
#include "parsers/common/sqlite_file.h"
#include "parsers/parsl/parsl.h"

#define LOG_NAME "parsl.log"
#define MONITORING_NAME "monitoring.db"

/* The run's id follows its configuration, which may be long. */
#define LINES_SEARCHED 5000

/* What each row counts for in the size of the logs. */
#define ROW_BYTES 64

/* An executor starts within so long of its run. */
#define LONGEST_START (7 * MINUTE)

typedef struct {
    char *id, *workflow;
    char *folder; /* in runinfo, or null if only the database has the run */
    char *number;
    int64_t start_ns, local_start_ns; /* 0 if not known */
    int64_t rows;                     /* in the database */
} Found;

typedef struct {
    Folder *folder; /* that gets the sources */
    Folder *runinfo;
    ARRAY(Found) runs;
    Dict ids; /* one for each of those */
    Sources executors;
} Search;

bool parsl_wants(Span name, Span head)
{
    name = name_without_compression(name);
    return span_equals(name, LOG_NAME) ||
           (span_equals(name, MONITORING_NAME) && is_sqlite_file(head)) ||
           (span_starts_with(name, "worker_") && span_ends_with(name, ".log"));
}

static Found *found_with_id(Search *search, Span id)
{
    bool added;
    int32_t number = dict_add(&search->ids, id, &added);

    if (added)
        array_push(&search->runs, (Found){xstrndup(id.data, id.length)});
    return &search->runs.items[number - 1];
}

static void replace(char **text, Span value)
{
    free(*text);
    *text = xstrndup(value.data, value.length);
}

static void survey_log(Search *search, const char *folder, const char *path)
{
    Error error;
    Reader *reader = reader_open(path, &error);
    ParslLine first = {0}, own;
    Found *run = NULL;

    for (Line line;
         reader != NULL && reader_next_line(reader, &line) && line.number < LINES_SEARCHED;) {
        if (line.is_unterminated || !parsl_read_line(line.text, &own))
            continue;
        first = first.local_ns ? first : own;
        if (run == NULL && span_skip(&own.message, "Run id is: ")) {
            run = found_with_id(search, span_trim(own.message));
            replace(&run->folder, span_of(folder));
            run->start_ns = first.ns;
            run->local_start_ns = first.local_ns;
        } else if (run != NULL && span_drop(&own.message, " as workflow name") &&
                   span_skip(&own.message, "Using ")) {
            replace(&run->workflow, own.message);
            break;
        }
    }
    if (reader == NULL || !reader_close(reader, &error))
        array_push(&search->folder->failures, error);
}

static void take_workflow_row(void *context, sqlite3_stmt *row)
{
    Found *run = found_with_id(context, sqlite_text(row, 0));

    replace(&run->workflow, sqlite_text(row, 1));
    replace(&run->number, span_after_last(sqlite_text(row, 2), "/"));
    run->local_start_ns = parsl_reading(sqlite_text(row, 3));
    run->rows += 1 + !span_is_empty(sqlite_text(row, 4));
}

static void take_count_row(void *context, sqlite3_stmt *row)
{
    Search *search = context;
    int32_t number = dict_find(&search->ids, sqlite_text(row, 0));

    if (number != 0)
        search->runs.items[number - 1].rows += sqlite3_column_int64(row, 1);
}

static void survey_monitoring(Search *search)
{
    Site site = site_inside(&search->runinfo->site, MONITORING_NAME);
    Error error;
    sqlite3 *db = sqlite_open(site.path, site.shown, &error);
    bool ok = db != NULL &&
              sqlite_each_row(db,
                              "SELECT run_id, workflow_name, rundir, time_began, time_completed "
                              "FROM workflow ORDER BY time_began",
                              (Span){0}, take_workflow_row, search, &error) &&
              sqlite_each_row(db,
                              "SELECT run_id, count(*) FROM status GROUP BY run_id UNION ALL "
                              "SELECT run_id, count(*) FROM resource GROUP BY run_id",
                              (Span){0}, take_count_row, search, &error);

    if (!ok && db != NULL)
        error_context(&error, "cannot read %s as Parsl's", site.shown);
    if (!ok)
        array_push(&search->folder->failures, error);
    sqlite3_close(db);
    site_free(&site);
}

/* The run that was the last to start before an executor did. A local time may be in any zone. */
static const Found *owner_of(const Search *search, const Source *executor)
{
    const Found *owner = NULL;
    int64_t least_ns = LONGEST_START;

    array_each(run, &search->runs) {
        int64_t after_ns =
            executor->started_ns - (run->start_ns ? run->start_ns : run->local_start_ns);

        if (run->start_ns == 0 && llabs(after_ns) < 15 * HOUR)
            after_ns -= zone_round(after_ns);
        if (after_ns > -SECOND && after_ns < least_ns) {
            least_ns = after_ns;
            owner = run;
        }
    }
    return owner;
}

static void free_executors(void *details)
{
    array_each(source, (Sources *)details)
        source_free(source);
    free(((Sources *)details)->items);
    free(details);
}

/* Its files are listed too, so that a change to them is a change to the run. */
static void adopt(Source *source, Source *executor)
{
    array_each(file, &executor->files) {
        SourceFile copy = *file;

        copy.role = PARSL_EXECUTOR_LOG;
        copy.path = xstrdup(file->path);
        copy.name = xasprintf("%s/%s", executor->name, file->name);
        copy.shown = xstrdup(file->shown);
        array_push(&source->files, copy);
    }
    source->bytes += executor->bytes;
    source_prove_by(source, executor->uid);
    array_push((Sources *)source->details, *executor);
    *executor = (Source){0};
}

/* HighThroughputExecutor's are LABEL/block-N/MANAGER/worker_N.log. */
static void add_worker_logs(Folder *runinfo, Source *source, const char *path, int depth)
{
    char *full = path_join(runinfo->site.path, path);
    Strings names = {0};

    folder_list(full, &names, &(Error){0});
    array_each(name, &names) {
        char *below = path_join(path, *name);

        if (depth == 3 && span_starts_with(span_of(*name), "worker_"))
            folder_list_file(runinfo, source, PARSL_WORKER_LOG, below, 0);
        else if (depth < 3 && (depth != 1 || span_starts_with(span_of(*name), "block-")))
            add_worker_logs(runinfo, source, below, depth + 1);
        free(below);
    }
    strings_free(&names);
    free(full);
}

static const char *log_in(Folder *below)
{
    folder_add_entries(below);

    const Entry *log = folder_file(below, span_of(LOG_NAME));
    return log ? log->name : NULL;
}

static void add_files(Search *search, const Found *run, Source *source)
{
    Folder *runinfo = search->runinfo;

    if (run->folder != NULL) {
        Folder below = folder_below(runinfo, run->folder);
        const char *log = log_in(&below);

        if (log != NULL && folder_add_file(&below, source, PARSL_LOG, log) && run->rows == 0)
            add_worker_logs(runinfo, source, run->folder, 0);
        array_each(failure, &below.failures)
            array_push(&search->folder->failures, *failure);
        folder_free(&below);
    }
    if (run->rows > 0)
        folder_list_file(runinfo, source, PARSL_MONITORING, MONITORING_NAME, run->rows * ROW_BYTES);
    array_each(executor, &search->executors) {
        if (executor->parser != NULL && owner_of(search, executor) == run)
            adopt(source, executor);
    }
}

static void add_run(Search *search, const Found *run)
{
    Site site = site_inside(&search->runinfo->site, run->folder ? run->folder : MONITORING_NAME);
    Span workflow = span_of(run->workflow ? run->workflow : "parsl");

    span_drop(&workflow, ".py");

    char *name = xasprintf("%.*s-%s", SPAN_ARGS(workflow), run->folder ? run->folder : run->number);
    Source *source = folder_add_source(search->folder, &parsl_parser, span_of(name), &site);

    source->uid = xstrdup(run->id);
    source_prove_by(source, source->uid);
    source->details = xcalloc(1, sizeof(Sources));
    source->free_details = free_executors;
    add_files(search, run, source);
    free(name);
    site_free(&site);
}

static bool is_number(const char *name)
{
    return span_to_int(span_of(name), &(int64_t){0});
}

/* Claims the folders of runs, and those that hold the logs of their executors. */
static void survey_folders(Search *search, const char *only)
{
    Folder *runinfo = search->runinfo;

    array_each(entry, &runinfo->entries) {
        if (!entry->is_folder ||
            !(is_number(entry->name) || span_equals(span_of(only), entry->name)))
            continue;

        Folder below = folder_below(runinfo, entry->name);
        const char *log = log_in(&below);
        char *path = log ? path_join(below.site.path, log) : NULL;
        size_t runs = search->runs.count;

        if (path != NULL)
            survey_log(search, entry->name, path);
        entry->is_claimed |= search->runs.count > runs;
        free(path);
        folder_free(&below);
    }
}

static void survey_executors(Search *search, const char *only)
{
    array_each(entry, &search->runinfo->entries) {
        size_t first = search->executors.count;
        bool is_own = entry->is_claimed;

        if (!entry->is_folder || entry->is_link ||
            (only && is_own && strcmp(entry->name, only) != 0))
            continue;
        beneath_find(search->runinfo, entry->name, is_own ? 3 : 2, &search->executors);
        for (size_t i = first; i < search->executors.count; i++)
            entry->is_claimed |= owner_of(search, &search->executors.items[i]) != NULL;
        /* The search for runs will come to this folder by itself. */
        while (!entry->is_claimed && search->executors.count > first)
            source_free(&search->executors.items[--search->executors.count]);
    }
}

/* With `only`, just the run in the folder of that name. */
static void find_in_runinfo(Folder *folder, Folder *runinfo, const char *only)
{
    Search search = {folder, runinfo};
    Entry *monitoring = folder_file(runinfo, span_of(MONITORING_NAME));

    survey_folders(&search, only);
    if (monitoring != NULL && strcmp(monitoring->name, MONITORING_NAME) == 0 &&
        is_sqlite_file(folder_head(runinfo, monitoring))) {
        monitoring->is_claimed = true;
        survey_monitoring(&search);
    }
    if (search.runs.count > 0)
        survey_executors(&search, only);
    array_each(run, &search.runs) {
        if (only == NULL || span_equals(span_of(run->folder), only))
            add_run(&search, run);
    }
    array_each(executor, &search.executors) {
        if (executor->parser != NULL && only == NULL)
            array_push(&folder->sources, *executor);
        else
            source_free(executor);
    }
    array_each(run, &search.runs) {
        free(run->id);
        free(run->workflow);
        free(run->folder);
        free(run->number);
    }
    free(search.runs.items);
    free(search.executors.items);
    dict_free(&search.ids);
}

/* The user has named one run's folder or its log. */
static void find_from_run(Folder *folder)
{
    Folder runinfo = {.site = site_above(&folder->site),
                      .name = xstrdup("runinfo"),
                      .trail = xstrdup("runinfo"),
                      .is_in_archive = folder->is_in_archive};
    char *own = path_name(folder->site.path);
    size_t sources = folder->sources.count;

    /* What lies beside an archive's top is no part of it. */
    if (folder->is_in_archive && folder->above == NULL)
        folder_add_entry(&runinfo, own);
    else
        folder_add_entries(&runinfo);
    find_in_runinfo(folder, &runinfo, own);
    array_each(entry, &folder->entries)
        entry->is_claimed |= folder->sources.count > sources &&
                             (!folder->is_partial || parsl_wants(span_of(entry->name), (Span){0}));
    folder_free(&runinfo);
    free(own);
}

void parsl_find(Folder *folder)
{
    const Entry *log = folder_file(folder, span_of(LOG_NAME));

    if (log != NULL && !log->is_claimed) {
        find_from_run(folder);
    } else if (folder->is_partial && folder_file(folder, span_of(MONITORING_NAME)) != NULL) {
        Folder whole = folder_reopen(folder);

        find_in_runinfo(folder, &whole, NULL);
        folder_file(folder, span_of(MONITORING_NAME))->is_claimed =
            folder_file(&whole, span_of(MONITORING_NAME))->is_claimed;
        folder_free(&whole);
    } else if (strcmp(folder->name, "runinfo") == 0 ||
               folder_file(folder, span_of(MONITORING_NAME)) != NULL) {
        find_in_runinfo(folder, folder, NULL);
    }
}
