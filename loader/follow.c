#include "loader/follow.h"

#include <fts.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/message.h"

#define POLL (150 * MILLISECOND)
#define PROMISED_DELAY (3 * SECOND)

/* Looking through all folders for new files gets one part in so many of the time. */
#define WALK_SHARE 50

/* An engine writes its other logs for a moment after the one that marks its end. */
#define AFTERMATH SECOND

/* What tells whether some files have changed. */
typedef struct {
    uint64_t hash;
    int64_t newest_ns;
} Stamp;

typedef struct {
    uint64_t hash; /* of its stamp when it was loaded */
    int64_t changed_ns;
    int32_t run_id;
    LogEnd end;
    Tracking tracking;
    bool is_live, is_found;
} Followed;

typedef ARRAY(int32_t) Ids;

typedef struct {
    const Follower *follower;
    Dict keys; /* of a location and a uid */
    ARRAY(Followed) runs;
    Ids shown_ids, added_ids;
    Dict complaints;
    Strings logs; /* the files of the runs that the last search found */
    uint64_t walk_hash;
    int64_t next_walk_ns;
    bool has_searched, had_live_runs, is_last_pass, has_changed, has_failed;
    int64_t costs_ns[2]; /* of the last updates */
    int64_t pace_told_ns, unvacuumed_ns, vacuum_ns;
} Following;

static void stamp_file(Stamp *stamp, const char *name, const struct stat *status)
{
    int64_t ns = status->st_mtim.tv_sec * SECOND + status->st_mtim.tv_nsec;
    uint64_t facts[] = {hash_bytes(span_of(name)), status->st_ino, (uint64_t)status->st_size,
                        (uint64_t)ns};

    stamp->hash += hash_bytes(DICT_KEY(facts));
    stamp->newest_ns = later(stamp->newest_ns, ns);
}

/* A file's neighbours may be parts of its run. */
static void stamp_path(Stamp *stamp, const char *path)
{
    bool is_folder = path_is_folder(path);
    char *top = is_folder ? xstrdup(path) : path_parent(path);
    FTS *walk = fts_open((char *[]){top, NULL}, FTS_LOGICAL, NULL);

    for (FTSENT *entry; walk != NULL && (entry = fts_read(walk)) != NULL;) {
        if (entry->fts_info == FTS_F)
            stamp_file(stamp, entry->fts_path, entry->fts_statp);
        else if (entry->fts_info == FTS_D && entry->fts_level > 0 && !is_folder)
            fts_set(walk, entry, FTS_SKIP);
    }
    if (walk != NULL)
        fts_close(walk);
    free(top);
}

static uint64_t stamp_paths(const Follower *follower)
{
    Stamp stamp = {0};

    for (size_t i = 0; i < follower->path_count; i++) {
        if (path_is_database(follower->paths[i]))
            return (uint64_t)clock_monotonic();
        stamp_path(&stamp, follower->paths[i]);
    }
    return stamp.hash;
}

/* Logs that are known are looked at on every poll, and the folders as often as is cheap. */
static uint64_t stamp_everything(Following *following)
{
    int64_t start_ns = clock_monotonic();
    Stamp stamp = {0};
    struct stat status;

    array_each(path, &following->logs) {
        if (stat(*path, &status) == 0)
            stamp_file(&stamp, *path, &status);
    }
    if (start_ns >= following->next_walk_ns) {
        start_ns = clock_monotonic();
        following->walk_hash = stamp_paths(following->follower);
        following->next_walk_ns = start_ns + WALK_SHARE * (clock_monotonic() - start_ns);
    }
    return stamp.hash + following->walk_hash;
}

static Stamp stamp_source(const Source *source)
{
    Stamp stamp = {(uint64_t)source->bytes};
    struct stat status;

    array_each(file, &source->files) {
        if (stat(file->path, &status) == 0)
            stamp_file(&stamp, file->name, &status);
    }
    return stamp;
}

/* A log that is half written may fail to load, and be fine a moment later. */
static void complain(void *context, const Error *error)
{
    Following *following = context;
    bool is_new = true;

    following->has_failed = true;
    if (following->is_last_pass) {
        say_error(error);
        return;
    }
    dict_add(&following->complaints, span_of(error->message), &is_new);
    if (is_new)
        say("waiting: %s", error->message);
}

static Followed *followed_as(Following *following, const Source *source)
{
    char *key = xasprintf("%s %s", source->location, source->uid);
    bool added;
    int32_t number = dict_add(&following->keys, span_of(key), &added);

    if (added)
        array_push(&following->runs, (Followed){0});
    free(key);
    return &following->runs.items[number - 1];
}

static bool is_over(const Following *following, const Followed *run)
{
    int64_t idle_ns = following->follower->idle_ns, still_ns = clock_now() - run->changed_ns;

    if (run->end == LOG_ENDED)
        return still_ns >= AFTERMATH;
    if (idle_ns == 0 && run->end == LOG_UNMARKED)
        idle_ns = UNMARKED_IDLE_SECONDS * SECOND;
    return idle_ns > 0 && still_ns >= idle_ns;
}

static bool load(Following *following, const Source *source, Tracking *tracking, LoadResult *result)
{
    const Follower *follower = following->follower;
    Error error;

    message_mute(!following->is_last_pass);

    bool ok = follower->load(follower->context, source, tracking, result, &error);
    message_mute(false);
    if (!ok && !interrupted()) {
        error_context(&error, "cannot load %s", source->shown);
        complain(following, &error);
    }
    return ok;
}

static bool is_among(const Ids *ids, int32_t id)
{
    array_each(each, ids) {
        if (*each == id)
            return true;
    }
    return false;
}

static void load_changed(Following *following, Followed *run, const Source *source)
{
    LoadResult result = {0};

    if (load(following, source, &run->tracking, &result)) {
        if (result.end == LOG_ENDED)
            tracking_free(&run->tracking);
        run->run_id = result.run_id;
        run->end = result.end;
        run->is_live = result.end != LOG_ENDED;
        following->has_changed = true;
        if (result.action == LOAD_ADDED)
            array_push(&following->added_ids, result.run_id);
        if (result.displaced[0] != '\0')
            say(DISPLACED_MESSAGE, source->shown, result.displaced);
        if (run->is_live && !is_among(&following->shown_ids, result.run_id)) {
            array_push(&following->shown_ids, result.run_id);
            say("following %s", result.name);
        }
    }
    free(result.name);
}

/* This is a plain load, so the rows are those of one, and its warnings are heard. */
static void load_last(Following *following, const Source *source)
{
    const Follower *follower = following->follower;
    LoadResult result = {0};

    if (load(following, source, NULL, &result)) {
        array_each(each, &following->runs)
            each->is_live &= each->run_id != result.run_id;
        if (is_among(&following->added_ids, result.run_id))
            result.action = LOAD_ADDED;
        if (!following->had_live_runs)
            array_push(&following->shown_ids, result.run_id);
        follower->tell(follower->context, source, &result);
    }
    free(result.name);
}

static bool on_run(void *context, const Source *source)
{
    Following *following = context;
    Followed *run = followed_as(following, source);
    Stamp stamp = stamp_source(source);

    run->is_found = true;
    array_each(file, &source->files) {
        if (file->is_main_log || source->files.count == 1)
            array_push(&following->logs, xstrdup(file->path));
    }
    if (following->is_last_pass) {
        load_last(following, source);
    } else if (stamp.hash != run->hash) {
        /* The file's own clock may be another host's, so it counts only where there is no other. */
        run->changed_ns = following->has_searched || stamp.newest_ns == 0
                              ? clock_now()
                              : earlier(stamp.newest_ns, clock_now());
        run->hash = stamp.hash;
        load_changed(following, run, source);
    }
    return PQstatus(following->follower->db) == CONNECTION_OK;
}

static void search(Following *following)
{
    Discovery discovery = following->follower->discovery;

    discovery.context = following;
    discovery.on_run = on_run;
    discovery.on_failure = complain;
    following->has_failed = false;
    strings_free(&following->logs);
    array_each(run, &following->runs)
        run->is_found = false;
    discover(&discovery, following->follower->paths, following->follower->path_count);
    discovery_free(&discovery);
    following->has_searched = true;
}

/* Each tick leaves dead rows. Vacuuming gets at most a third as much time as loading. */
static void vacuum_if_due(Following *following, int64_t cost_ns)
{
    int64_t start_ns = clock_monotonic();
    Error ignored; /* a user who may not vacuum leaves it to autovacuum */

    following->unvacuumed_ns += cost_ns;
    if (following->unvacuumed_ns < later(2 * SECOND, 3 * following->vacuum_ns))
        return;
    message_mute(true);
    db_run(following->follower->db,
           "VACUUM (SKIP_LOCKED, TRUNCATE false) event, ident, task, attempt, worker, edge, file",
           NULL, &ignored);
    message_mute(false);
    following->unvacuumed_ns = 0;
    following->vacuum_ns = clock_monotonic() - start_ns;
}

/* The first two updates catch up with what is there, so they say nothing of the pace. */
static void tell_pace(Following *following, int64_t latest_ns)
{
    int64_t *costs_ns = following->costs_ns;
    int64_t cost_ns = earlier(latest_ns, earlier(costs_ns[0], costs_ns[1]));

    costs_ns[0] = costs_ns[1];
    costs_ns[1] = latest_ns;
    if (3 * cost_ns > later(PROMISED_DELAY, 2 * following->pace_told_ns)) {
        say("an update takes %.1f s, so new events may take %.0f s to show", (double)cost_ns / 1e9,
            ceil(3 * (double)cost_ns / 1e9));
        following->pace_told_ns = 3 * cost_ns;
    }
}

/* Updates get a tenth of the time, or up to half where that keeps them a second apart. */
static int64_t period_for(int64_t cost_ns)
{
    return later(2 * cost_ns, earlier(10 * cost_ns, SECOND));
}

static bool all_are_over(const Following *following)
{
    bool has_any = false;

    array_each(run, &following->runs) {
        if (run->is_found && !is_over(following, run))
            return false;
        has_any |= run->is_found;
    }
    return has_any;
}

static void show(Following *following)
{
    const Follower *follower = following->follower;

    if (follower->on_tick != NULL && following->shown_ids.count > 0)
        follower->on_tick(follower->context, following->shown_ids.items, following->shown_ids.count,
                          following->has_changed);
    following->has_changed = false;
}

static void poll_until_over(Following *following)
{
    const Follower *follower = following->follower;
    int64_t next_ns = 0;

    for (uint64_t seen = 1; !interrupted() && PQstatus(follower->db) == CONNECTION_OK;
         clock_sleep(POLL)) {
        int64_t start_ns = clock_monotonic();

        if (start_ns >= next_ns) {
            uint64_t stamp = stamp_everything(following);

            if (stamp != seen)
                search(following);
            seen = stamp;

            int64_t cost_ns = clock_monotonic() - start_ns;
            next_ns = start_ns + period_for(cost_ns);
            if (!following->has_changed && all_are_over(following))
                return;
            if (following->has_changed && !all_are_over(following))
                tell_pace(following, cost_ns);
            if (following->has_changed)
                vacuum_if_due(following, cost_ns);
        }
        show(following);
    }
}

static void tell_why_over(const Following *following)
{
    array_each(run, &following->runs) {
        if (run->is_found && run->is_live) {
            say("the log shows no end, but has been still for %.0f s; --idle changes that limit",
                (double)(clock_now() - run->changed_ns) / 1e9);
            return;
        }
    }
}

bool follow(const Follower *follower, Error *error)
{
    Following following = {follower};

    poll_until_over(&following);

    bool ok = interrupt_check(error) && (PQstatus(follower->db) == CONNECTION_OK ||
                                         fail(error, "the connection to the database was lost"));
    if (ok) {
        tell_why_over(&following);
        following.had_live_runs = following.shown_ids.count > 0;
        following.is_last_pass = following.has_changed = true;
        search(&following);
        ok = !following.has_failed;
    }
    interrupt_hold(true);
    array_each(run, &following.runs) {
        if (run->is_live)
            settle_run(follower->db, run->run_id, &(Error){0});
        tracking_free(&run->tracking);
    }
    interrupt_hold(false);
    if (ok)
        show(&following);
    dict_free(&following.keys);
    dict_free(&following.complaints);
    strings_free(&following.logs);
    free(following.runs.items);
    free(following.shown_ids.items);
    free(following.added_ids.items);
    return ok;
}
