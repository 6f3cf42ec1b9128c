#include "cli/loading.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/collecting.h"
#include "cli/preview.h"

static TagChanges tags_for(const Loading *loading, const Source *source)
{
    TagChanges tags = {0};

    if (loading->pattern != NULL && !tag_pattern_match(loading->pattern, source->shown, &tags) &&
        !tag_pattern_match(loading->pattern, source->location, &tags))
        say("warning: --tag-from does not match %s", source->location);
    tags_add_all(&tags, &loading->tags);
    return tags;
}

static char *name_for(const Loading *loading, const Source *source)
{
    return loading->options.name ? source_name_as(source, loading->options.name) : NULL;
}

static bool rehearse(Loading *loading, const Source *source, Error *error)
{
    SinkTotals totals;

    if (!preview_run(source, &loading->options.parse, &totals, error))
        return false;

    TagChanges tags = tags_for(loading, source);
    char *name = name_for(loading, source);
    char *tags_json = tags_as_json(&tags);
    char *action =
        xasprintf("not stored: %s, %" PRId64 " events, %" PRId64 " lines skipped, tags %s",
                  source->system, totals.events, totals.problems, tags_json);
    cli_write_action(loading->writer, 0, name ? name : source->name, action);
    free(action);
    free(tags_json);
    free(name);
    tags_free(&tags);
    return true;
}

static bool connect_once(Loading *loading, Error *error)
{
    if (loading->db != NULL)
        return true;
    loading->db = cli_open_warehouse(loading->args, error);
    return loading->db != NULL && loader_admit(loading->db, error);
}

static bool load(void *context, const Source *source, Tracking *tracking, LoadResult *result,
                 Error *error)
{
    Loading *loading = context;
    TagChanges tags = tags_for(loading, source);
    LoadOptions options = loading->options;
    char *name = name_for(loading, source);

    options.name = name;
    options.tags = &tags;
    options.tracking = tracking;
    /* A line that is half written is no fault yet. */
    options.parse.is_strict &= tracking == NULL;
    if (options.reduces && !source->parser->has_calls)
        say("%s is no trace of function calls, so all of it is kept", source->shown);

    bool ok = load_run(loading->db, source, &options, result, error);
    free(name);
    tags_free(&tags);
    return ok;
}

static void tell(void *context, const Source *source, const LoadResult *result)
{
    Loading *loading = context;
    char *name = name_for(loading, source);
    bool is_job = loading->parallel.job_socket != 0;

    cli_tell_load(is_job ? NULL : loading->writer, source, name, result);
    if (is_job)
        parallel_tell(&loading->parallel, result);
    free(name);
}

/* One run that fails does not stop the others, but a database that fails does. */
static bool on_run(void *context, const Source *source)
{
    Loading *loading = context;
    bool is_dry = args_flag(loading->args, "dry-run");
    LoadResult result = {0};
    Error error;

    if (!is_dry && !connect_once(loading, &error)) {
        loading->has_failed = true;
        say_error(&error);
        return false;
    }

    bool ok =
        is_dry ? rehearse(loading, source, &error) : load(loading, source, NULL, &result, &error);
    if (ok && !is_dry)
        tell(loading, source, &result);
    if (!ok && !interrupted()) {
        error_context(&error, "cannot load %s", source->shown);
        say_error(&error);
    }
    free(result.name);
    loading->has_failed = loading->has_failed || !ok;
    return is_dry || PQstatus(loading->db) == CONNECTION_OK;
}

static bool read_following(Loading *loading, Error *error)
{
    const Args *args = loading->args;
    const char *idle = args_value(args, "idle"), *into = args_value(args, "into");
    const char *keep = args_value(args, "keep");

    if ((args_flag(args, "jobs") || loading->options.is_forced) && loading->follows)
        return fail_usage(error, "--jobs and --force do not go with --follow");
    if ((idle != NULL || into != NULL) && !loading->follows)
        return fail_usage(error, "--idle and --into go with --follow");
    if (idle != NULL &&
        (!span_to_scaled(span_of(idle), 9, &loading->idle_ns) || loading->idle_ns <= 0))
        return fail_usage(error, "--idle is a number of seconds above 0, not \"%s\"", idle);
    if (into != NULL && (into[0] == '\0' || !text_is_clean(span_of(into))))
        return fail_usage(error, "--into is the name of a run");
    if (into != NULL && (loading->options.name != NULL || args_value(args, "tag-from") != NULL ||
                         (keep && !loading->options.reduces)))
        return fail_usage(error, "--name, --tag-from and --keep all do not go with --into");
    return true;
}

static bool read_options(Loading *loading, Discovery *discovery, Error *error)
{
    const Args *args = loading->args;
    const char *pattern = args_value(args, "tag-from"), *keep = args_value(args, "keep");
    Words pairs = args_values(args, "tag");
    bool ok = cli_prepare_parsing(args, discovery, &loading->options.parse, error);

    array_each(pair, &pairs)
        ok = ok && tags_set_pair(&loading->tags, *pair, error);
    free(pairs.items);
    loading->options.name = args_value(args, "name");
    loading->options.is_forced = args_flag(args, "force");
    loading->options.reduces = keep != NULL && strcmp(keep, "anomalies") == 0;
    if (ok && loading->options.name != NULL && loading->options.name[0] == '\0')
        return fail_usage(error, "--name cannot be empty");
    if (ok && keep != NULL && !loading->options.reduces && strcmp(keep, "all") != 0)
        return fail_usage(error, "--keep is all or anomalies, not \"%s\"", keep);
    if (ok && args_flag(args, "dry-run") && (loading->follows || loading->options.reduces))
        return fail_usage(error,
                          "--follow and --keep need the database, which --dry-run does not use");
    ok = ok && read_following(loading, error);
    return ok && (pattern == NULL || (loading->pattern = tag_pattern_new(pattern, error)) != NULL);
}

static bool follow_operands(Loading *loading, const Discovery *discovery, Error *error)
{
    const Words *paths = &loading->args->operands;
    Follower follower = {.paths = paths->items,
                         .path_count = paths->count,
                         .discovery = *discovery,
                         .idle_ns = loading->idle_ns,
                         .context = loading,
                         .load = load,
                         .tell = tell,
                         .on_tick = loading->on_tick};

    if (!connect_once(loading, error) || !expect_signs_of_life(loading->db, error))
        return false;
    follower.db = loading->db;
    return follow(&follower, error);
}

static bool has_pipe(const Args *args)
{
    array_each(path, &args->operands) {
        if (path_is_pipe(*path))
            return true;
    }
    return false;
}

/* False if any load failed. */
static bool finish(void *context)
{
    Loading *loading = context;

    db_close(loading->db);
    pattern_free(loading->pattern);
    tags_free(&loading->tags);
    return !loading->has_failed;
}

static void write_row_of_job(void *context, int32_t run_id, const char *name, LoadAction action)
{
    cli_write_action(((Loading *)context)->writer, run_id, name, cli_action_name(action));
}

static bool load_operands(Loading *loading, Discovery *discovery, Error *error)
{
    const Args *args = loading->args;
    const char *text = args_value(args, "jobs");
    int64_t jobs = 1;

    if (text != NULL && (!span_to_int(span_of(text), &jobs) || jobs < 1 || jobs > MOST_JOBS))
        return fail_usage(error, "--jobs is a number from 1 to %d, not \"%s\"", MOST_JOBS, text);
    if (jobs == 1 || args_flag(args, "dry-run") || has_pipe(args))
        return cli_discover(args, discovery) && !loading->has_failed;

    /* What goes wrong with the database is then said once. */
    bool ok = connect_once(loading, error);
    db_close(loading->db);
    loading->db = NULL;
    loading->parallel = (ParallelLoad){.paths = &args->operands,
                                       .discovery = discovery,
                                       .context = loading,
                                       .end_job = finish,
                                       .on_loaded = write_row_of_job};
    ok = ok && parallel_load(&loading->parallel, (size_t)jobs, error);
    cli_tell_passed_over(discovery->passed_over, discovery->runs);
    return ok;
}

bool loading_run(Loading *loading, Error *error)
{
    Discovery discovery = {.context = loading, .on_run = on_run};
    bool ok = read_options(loading, &discovery, error);

    CollectOptions collected = {args_value(loading->args, "into"), &loading->tags,
                                loading->options.parse, loading->idle_ns};
    if (ok && loading->follows && collected.name == NULL && has_pipe(loading->args)) {
        say("a pipe's run shows when it closes, unless it is collected with --into");
        loading->follows = false;
    }
    if (ok && collected.name != NULL)
        ok = collect_operands(loading->args, &collected, loading->writer, error);
    else if (ok && loading->follows)
        ok = follow_operands(loading, &discovery, error);
    else if (ok)
        ok = load_operands(loading, &discovery, error);
    finish(loading);
    return ok;
}
