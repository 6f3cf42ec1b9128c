/* Snakemake's log: a line with the time, and then a block on a job or a line of news. */
#include "parsers/common/spelling.h"
#include "parsers/snakemake/snakemake.h"

#define MOST_PLANNED_JOBS 10000000

typedef enum {
    IN_NOTHING,
    IN_STATS,
    IN_JOB,
    IN_ERROR,
} Within;

typedef struct {
    SnakeRun *run;
    Sequence times;
    Within within;
    SnakeJob block; /* what the block that is being read has said */
    Try try;
} Log;

bool snakemake_next_path(Span *list, Span *path)
{
    if (span_is_empty(*list))
        return false;
    if (!span_split_at(list, ", ", path)) {
        *path = *list;
        *list = (Span){0};
    }

    /* As in "a.txt (temp)" or "s3://b (retrieve from storage)". */
    Span remark = *path;
    if (span_ends_with(remark, ")"))
        span_split_at(&remark, " (", path);
    return true;
}

/* [Wed Dec 30 19:33:55 2026] */
static bool read_time(Log *log, Span line)
{
    Date date;
    int64_t ns;

    if (!formatted_date(line, "[%a %b %d %T %Y]", &date) || !date_local_ns(&date, &ns))
        return false;
    log->run->latest_ns = local_clock_read(&log->run->clock, &log->times, ns);
    if (log->run->start_ns == 0)
        log->run->start_ns = log->run->latest_ns;
    return true;
}

static SnakeJob *job_with_id(const SnakeRun *run, Span digits)
{
    int64_t id;
    int32_t number = span_to_int(span_until(span_trim(digits), " .,:"), &id)
                         ? dict_find(&run->job_ids, DICT_KEY(id))
                         : 0;

    return number ? &run->jobs.items[number - 1] : NULL;
}

/* Version 9 tells of each failure once more at the end, by when its try is closed. */
static void end_try(SnakeRun *run, SnakeJob *job, const char *outcome)
{
    Try *try = job ? array_last(&job->tries) : NULL;

    if (try != NULL && try->outcome == NULL) {
        try->outcome = outcome;
        try->at_ns[STEP_DONE] = run->latest_ns;
    }
}

static void begin_block(Log *log, Span rule)
{
    log->within = IN_JOB;
    log->block = (SnakeJob){
        .id = NONE, .rule = arena_span(&log->run->arena, rule), .has_files = rule.length > 0};
    log->try = NEW_TRY;
    log->try.place = sink_place(log->run->sink);
    log->try.at_ns[STEP_DISPATCH] = log->run->latest_ns;
    log->try.asked.cores = log->block.has_files ? 1 : NAN;
}

static void end_block(Log *log)
{
    SnakeRun *run = log->run;
    bool is_job = log->within == IN_JOB && log->block.id != NONE && run->latest_ns != 0, added;

    log->within = IN_NOTHING;
    if (!is_job)
        return;

    int32_t number = dict_add(&run->job_ids, DICT_KEY(log->block.id), &added);
    if (added)
        array_push(&run->jobs, log->block);

    SnakeJob *job = &run->jobs.items[number - 1];
    if (!added)
        end_try(run, job, "failed");
    log->try.number = (int32_t)job->tries.count + 1;
    array_push(&job->tries, log->try);
}

/* As in "tmpdir=/tmp, mem_mb=100, mem_mib=96". A value may be <TBD>. */
static void read_resources(Span list, Allocation *into)
{
    double amount;

    for (Span item, key; snakemake_next_path(&list, &item);) {
        if (!span_split(&item, '=', &key) || !span_to_double(item, &amount) ||
            !(amount > 0 && amount < 1e12))
            continue;
        if (span_equals(key, "mem_mb"))
            into->memory_bytes = amount * 1e6;
        else if (span_equals(key, "mem_mib") && isnan(into->memory_bytes))
            into->memory_bytes = amount * MEBIBYTE;
        else if (span_equals(key, "disk_mb"))
            into->disk_bytes = amount * 1e6;
        else if (span_equals(key, "gpu") || span_equals(key, "gpus") ||
                 span_equals(key, "nvidia_gpu"))
            into->gpus = amount;
        else if (span_equals(key, "runtime"))
            into->wall_s = amount * 60;
    }
}

static void read_field(Log *log, Span line)
{
    SnakeJob *block = &log->block;
    const struct {
        const char *label;
        Span *text;
    } texts[] = {{"input: ", &block->inputs},
                 {"output: ", &block->outputs},
                 {"wildcards: ", &block->wildcards},
                 {"benchmark: ", &block->benchmark_path}};

    for (size_t i = 0; i < LENGTH(texts); i++) {
        if (span_skip(&line, texts[i].label)) {
            *texts[i].text = arena_span(&log->run->arena, line);
            return;
        }
    }
    if (span_skip(&line, "resources: "))
        read_resources(line, &log->try.asked);
    else if ((span_skip(&line, "jobid: ") && !span_to_int(line, &block->id)) ||
             (span_skip(&line, "threads: ") && !span_to_double(line, &log->try.asked.cores)))
        sink_reject(log->run->sink, "expected a number");
}

/* "RULE COUNT", and until version 8 the least and the most threads. */
static void read_stats(Log *log, Span line)
{
    Planned planned = {span_next_word(&line)};

    if (span_equals(planned.rule, "total") || span_is_empty(planned.rule)) {
        log->within = IN_NOTHING;
    } else if (span_to_int(span_next_word(&line), &planned.jobs) &&
               planned.jobs <= MOST_PLANNED_JOBS) {
        planned.rule = arena_span(&log->run->arena, planned.rule);
        array_push(&log->run->plan, planned);
    }
}

static bool is_heading(Span *line)
{
    Span rest = *line;

    span_skip(&rest, "local");
    if (!(span_skip(&rest, "rule ") || span_skip(&rest, "checkpoint ")) || !span_drop(&rest, ":") ||
        span_contains(rest, " "))
        return false;
    *line = rest;
    return true;
}

static void read_submission(SnakeRun *run, SnakeJob *job, Span rest)
{
    run->is_remote = true;
    if (job != NULL && span_skip_past(&rest, "jobid ")) {
        job->is_submitted = true;
        span_skip(&rest, "'");
        job->external_id = arena_span(&run->arena, span_until(rest, "' "));
    }
}

static void read_job_news(Log *log, Span line)
{
    SnakeRun *run = log->run;
    Span rest = line;
    int64_t id;

    if (span_skip(&rest, "Finished job ") || span_skip(&rest, "Finished jobid: ")) {
        SnakeJob *job = job_with_id(run, rest);

        end_try(run, job, "succeeded");
        if (job != NULL && span_is_empty(job->rule) && span_skip_past(&rest, "(Rule: "))
            job->rule = arena_span(&run->arena, span_until(rest, ")"));
    } else if (span_starts_with(line, "Error in rule ") ||
               span_starts_with(line, "Error in group ")) {
        log->within = IN_ERROR;
    } else if (span_skip(&rest, "Error executing rule ") && span_skip_past(&rest, "(jobid: ")) {
        end_try(run, job_with_id(run, rest), "failed");
    } else if (span_skip(&rest, "Trying to restart job ")) {
        end_try(run, job_with_id(run, rest), "failed");
        run->has_failed = false;
    } else if (span_skip(&rest, "Submitted job ") ||
               (span_contains(line, " has been submitted with ") && span_skip(&rest, "Job "))) {
        read_submission(run, job_with_id(run, rest), rest);
    } else if (span_skip(&rest, "Job ") && span_contains(rest, ": ") &&
               span_to_int(span_until(rest, ":"), &id)) {
        begin_block(log, (Span){0});
        log->block.id = id;
        end_block(log);
    }
}

/* "21 of 21 steps (100%) done". The share alone may be rounded up. */
static bool is_last_step(Span line)
{
    Span done = span_next_word(&line);

    return span_equals(span_next_word(&line), "of") && span_same(done, span_next_word(&line));
}

/* As in "MissingOutputException in rule a" or "WorkflowError:". */
static bool names_exception(Span line)
{
    Span word = span_until(line, " :");

    return span_ends_with(word, "Exception") || span_equals(word, "WorkflowError");
}

static void read_run_news(Log *log, Span line)
{
    SnakeRun *run = log->run;

    if (span_equals(line, "Job stats:") && run->jobs.count == 0) {
        log->within = IN_STATS;
        run->plan.count = 0;
    } else if (span_skip(&line, "Provided cores: ")) {
        span_to_double(span_next_word(&line), &run->provided.cores);
    } else if (span_skip(&line, "Provided resources: ")) {
        read_resources(line, &run->provided);
    } else if (span_starts_with(line, "Provided ") && span_contains(line, " nodes: ")) {
        run->is_remote = true;
    } else if (run->jobs.count == 0 && (span_skip(&line, "host: ") || span_skip(&line, "Host: "))) {
        run->host = arena_span(&run->arena, span_trim(line));
    } else if (run->jobs.count == 0 && span_skip(&line, "Snakemake version: ")) {
        run->version = arena_span(&run->arena, span_trim(line));
    } else if (span_starts_with(line, "Terminating processes on user request")) {
        array_each(job, &run->jobs)
            end_try(run, job, "cancelled");
        run->has_ended = run->has_failed = true;
    } else if (span_starts_with(line, "Exiting because a job execution failed") ||
               names_exception(line)) {
        run->has_failed = true;
    } else {
        run->has_ended |= span_starts_with(line, "Complete log");
        run->is_all_done |= span_ends_with(line, "(100%) done") && is_last_step(line);
    }
}

static void read_line(Log *log, Span raw)
{
    Span line = span_trim(raw), rest = line;
    bool is_indented = !span_is_empty(line) && is_blank(raw.data[0]);

    if (log->within == IN_STATS) {
        read_stats(log, line);
    } else if (span_starts_with(line, "[") && read_time(log, line)) {
        end_block(log);
    } else if (log->within == IN_ERROR && is_indented) {
        if (span_skip(&rest, "jobid: "))
            end_try(log->run, job_with_id(log->run, rest), "failed");
    } else if (is_heading(&rest)) {
        end_block(log);
        begin_block(log, rest);
    } else if (log->within == IN_JOB && is_indented) {
        read_field(log, line);
    } else {
        end_block(log);
        read_job_news(log, line);
        read_run_news(log, line);
    }
}

void snakemake_read_log(SnakeRun *run, const SourceFile *file)
{
    Log log = {run};

    if (run->invocation->reading_ns != 0) {
        int64_t fraction_ns = run->invocation->reading_ns % SECOND;

        run->start_ns = fraction_ns + local_clock_read(&run->clock, &log.times,
                                                       run->invocation->reading_ns - fraction_ns);
    }
    sink_open(run->sink, file);
    for (Line line; sink_next_line(run->sink, &line);) {
        if (!line.is_unterminated || span_starts_with(line.text, "Complete log"))
            read_line(&log, line.text);
    }
    end_block(&log);
    run->has_failed &= !run->is_all_done;
    /* A job whose outputs are missing has no error of its own. */
    array_each(job, &run->jobs) {
        if (run->has_ended && run->has_failed)
            end_try(run, job, "failed");
        run->has_failed |=
            run->has_ended && span_equals(span_of(array_last(&job->tries)->outcome), "failed");
    }
}
