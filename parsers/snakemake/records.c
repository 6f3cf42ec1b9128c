/*
 * The metadata of each output, and the benchmark files. A later invocation overwrites both, so a
 * record counts only if its times fit the job's.
 */
#include "base/files.h"
#include "base/json.h"
#include "parsers/common/sqlite_file.h"
#include "parsers/snakemake/snakemake.h"

/* The log's seconds are cut, and a file system's clock may be a little off. */
#define SLACK (2 * SECOND)

/* A longer name is cut into folders, each with an @ before it. */
#define LONGEST_NAME 254

typedef struct {
    SnakeRun *run;
    JsonReader *json;
    Buffer text;
} Records;

/* The text of a file that Snakemake may be writing, or nothing. */
static Span text_of(Records *records, const char *path)
{
    const Invocation *invocation = records->run->invocation;
    bool may_read = path_is_file(path) &&
                    (!invocation->is_in_archive || path_is_within(path, invocation->workdir));

    records->text.length = 0;
    return may_read && file_read(path, &records->text, &(Error){0}) ? buffer_span(&records->text)
                                                                    : (Span){0};
}

/* ---- Metadata ---- */

static void add_base64(Buffer *out, Span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

    for (size_t at = 0; at < bytes.length; at += 3) {
        uint32_t group = 0;

        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes.length ? (uint8_t)bytes.data[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            buffer_add_char(out, at + i <= bytes.length ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

static char *metadata_path(const char *workdir, Span output)
{
    Buffer name = {0}, path = {0};

    add_base64(&name, output);
    buffer_printf(&path, "%s/.snakemake/metadata", workdir);

    Span rest = buffer_span(&name);
    for (; rest.length > LONGEST_NAME; rest = span_from(rest, LONGEST_NAME))
        buffer_printf(&path, "/@%.*s", LONGEST_NAME, rest.data);
    buffer_printf(&path, "/%.*s", SPAN_ARGS(rest));
    buffer_free(&name);
    return buffer_take(&path);
}

static Metadata metadata_of(SnakeRun *run, double start_s, double end_s, Span command)
{
    double latest_s = (double)LATEST_INSTANT / SECOND;

    if (!(start_s > 0 && start_s < latest_s && end_s > 0 && end_s < latest_s))
        return (Metadata){0};
    return (Metadata){true, llround(start_s * 1e6) * MICROSECOND,
                      llround(end_s * 1e6) * MICROSECOND, arena_span(&run->arena, command)};
}

static Span first_output(const SnakeJob *job)
{
    Span list = job->outputs, path = {0};

    snakemake_next_path(&list, &path);
    return path;
}

static bool has_succeeded(const SnakeJob *job)
{
    return span_equals(span_of(array_last(&job->tries)->outcome), "succeeded");
}

static void read_metadata_file(Records *records, SnakeJob *job)
{
    char *path = metadata_path(records->run->invocation->workdir, first_output(job));
    Span text = text_of(records, path);
    const Json *record = span_is_empty(text) ? NULL : json_parse(records->json, text);

    if (record != NULL)
        job->metadata = metadata_of(records->run, json_number(record, "starttime"),
                                    json_number(record, "endtime"), json_text(record, "shellcmd"));
    free(path);
}

typedef struct {
    SnakeRun *run;
    Dict outputs;
    ARRAY(SnakeJob *) jobs; /* one for each of those */
} Wanted;

static void take_metadata_row(void *context, sqlite3_stmt *row)
{
    Wanted *wanted = context;
    int32_t number = dict_find(&wanted->outputs, sqlite_text(row, 0));

    if (number != 0)
        wanted->jobs.items[number - 1]->metadata = metadata_of(
            wanted->run, sqlite_number(row, 1), sqlite_number(row, 2), sqlite_text(row, 3));
}

/* From 9.17 the records may be in a database. */
static void read_metadata_table(SnakeRun *run)
{
    char *path = path_join(run->invocation->workdir, ".snakemake/metadata.db");
    Wanted wanted = {run};
    Error error;
    bool added;

    array_each(job, &run->jobs) {
        if (has_succeeded(job) && (dict_add(&wanted.outputs, first_output(job), &added), added))
            array_push(&wanted.jobs, job);
    }

    sqlite3 *db = path_is_file(path) ? sqlite_open(path, ".snakemake/metadata.db", &error) : NULL;
    if (path_is_file(path) &&
        (db == NULL ||
         !sqlite_each_row(db, "SELECT target, starttime, endtime, shellcmd FROM snakemake_metadata",
                          (Span){0}, take_metadata_row, &wanted, &error)))
        sink_note(run->sink, "metadata",
                  "metadata.db cannot be read, so times are in whole seconds: %s", error.message);
    sqlite3_close(db);
    dict_free(&wanted.outputs);
    free(wanted.jobs.items);
    free(path);
}

/* Whether a job's record fits its last try, if the log's times are so far ahead. */
static bool fits(const SnakeJob *job, int64_t ahead_ns)
{
    const int64_t *at_ns = array_last(&job->tries)->at_ns;

    return job->metadata.is_there &&
           job->metadata.start_ns + ahead_ns >= at_ns[STEP_DISPATCH] - SLACK &&
           later(job->metadata.start_ns, job->metadata.end_ns) + ahead_ns <=
               at_ns[STEP_DONE] + SLACK;
}

/* The zone that most records fit, of those that lie within 14 hours of UTC. */
static bool find_zone(SnakeRun *run)
{
    enum {
        QUARTERS = 14 * 4
    };
    int votes[2 * QUARTERS + 1] = {0}, most = 0;

    array_each(job, &run->jobs) {
        int64_t ahead_ns =
            zone_round(array_last(&job->tries)->at_ns[STEP_DONE] - job->metadata.end_ns);
        int64_t quarter = ahead_ns / (15 * MINUTE);

        if (llabs(quarter) <= QUARTERS && fits(job, ahead_ns) &&
            ++votes[QUARTERS + quarter] > most) {
            most = votes[QUARTERS + quarter];
            run->ahead_ns = ahead_ns;
        }
    }
    return most > 0;
}

/* ---- Benchmarks ---- */

/* A rule may be repeated, with a row for each time. NA is NAN. */
static void add_repeat(Benchmark *benchmark, double wall_s, double cpu_s, double mebibytes)
{
    if (!(wall_s > 0 && wall_s < 1e9))
        return;
    benchmark->cpu_s += cpu_s;
    benchmark->wall_s += wall_s;
    if (mebibytes > 0 && mebibytes < 1e12)
        benchmark->memory_bytes = fmax(benchmark->memory_bytes, round(mebibytes * MEBIBYTE));
}

static double cell(Span heading, Span row, const char *column)
{
    double number;

    for (Span name; span_split(&heading, '\t', &name) && !span_equals(name, column);) {
        if (!span_skip_past(&row, "\t") ||
            (!span_contains(heading, "\t") && !span_equals(heading, column)))
            return NAN;
    }
    return span_to_double(span_until(row, "\t"), &number) ? number : NAN;
}

static void read_benchmark(Records *records, SnakeJob *job)
{
    Span own = job->benchmark_path, heading = {0};
    char *path = span_starts_with(own, "/")
                     ? xstrndup(own.data, own.length)
                     : xasprintf("%s/%.*s", records->run->invocation->workdir, SPAN_ARGS(own));
    Span text = text_of(records, path);

    job->benchmark = (Benchmark){.memory_bytes = NAN};
    for (Span line; span_next_line(&text, &line);) {
        const Json *row = span_starts_with(line, "{") ? json_parse(records->json, line) : NULL;

        line = span_trim_end(line);
        if (row != NULL)
            add_repeat(&job->benchmark, json_number(row, "s"), json_number(row, "cpu_time"),
                       json_number(row, "max_rss"));
        else if (span_is_empty(heading))
            heading = line;
        else
            add_repeat(&job->benchmark, cell(heading, line, "s"), cell(heading, line, "cpu_time"),
                       cell(heading, line, "max_rss"));
    }
    free(path);
}

bool snakemake_read_records(SnakeRun *run)
{
    if (run->invocation->workdir == NULL)
        return false;

    Records records = {run, json_reader_new()};
    array_each(job, &run->jobs) {
        if (has_succeeded(job) && !span_is_empty(job->outputs))
            read_metadata_file(&records, job);
    }
    read_metadata_table(run);

    bool has_zone = run->clock.zone == NULL && find_zone(run);
    array_each(job, &run->jobs) {
        bool is_own =
            job->metadata.is_there ? fits(job, run->ahead_ns) : run->invocation->is_latest;

        job->metadata.is_there &= is_own;
        if (is_own && has_succeeded(job) && !span_is_empty(job->benchmark_path))
            read_benchmark(&records, job);
    }
    json_reader_free(records.json);
    buffer_free(&records.text);
    return has_zone;
}
