#include "loader/log_digests.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_writer.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define DIGEST_SIZE 17

#define SEAM_SIZE 4096
#define SMALLEST_REMEMBERED ((int64_t)1 << 20)

/* The digest of a file's first bytes, ready to take more. */
typedef struct {
    int64_t bytes; /* 0 if there is none */
    uint64_t seams;
    XXH3_state_t *state;
} Checkpoint;

/* A load asks for the digest of what is there now, and of what was there the last time. */
struct RememberedLog {
    Checkpoint earlier, latest;
};

/* A hash of the start and the end of a file's first bytes. */
static uint64_t hash_of_seams(int fd, int64_t bytes)
{
    char seams[2 * SEAM_SIZE];
    bool is_whole = pread(fd, seams, SEAM_SIZE, 0) == SEAM_SIZE &&
                    pread(fd, seams + SEAM_SIZE, SEAM_SIZE, bytes - SEAM_SIZE) == SEAM_SIZE;

    return is_whole ? XXH3_64bits(seams, sizeof(seams)) : 0;
}

static RememberedLog *remembered(DigestMemory *memory, const char *path)
{
    int32_t number = dict_add(&memory->paths, span_of(path), NULL);

    array_reach(&memory->logs, number, (RememberedLog){0});
    return &memory->logs.items[number];
}

/* Gives how many of the file's bytes are in the state by now. */
static int64_t recall(const RememberedLog *log, int fd, int64_t bytes, XXH3_state_t *state)
{
    const Checkpoint *known = log->latest.bytes <= bytes ? &log->latest : &log->earlier;

    if (known->bytes == 0 || known->bytes > bytes ||
        known->seams != hash_of_seams(fd, known->bytes))
        return 0;
    XXH3_copyState(state, known->state);
    return known->bytes;
}

/* Takes over the state. */
static void remember(RememberedLog *log, Checkpoint now)
{
    if (now.bytes > log->latest.bytes) {
        XXH3_freeState(log->earlier.state);
        log->earlier = log->latest;
    } else {
        XXH3_freeState(log->latest.state);
    }
    log->latest = now;
}

void log_digests_forget(DigestMemory *memory)
{
    array_each(log, &memory->logs) {
        XXH3_freeState(log->earlier.state);
        XXH3_freeState(log->latest.state);
    }
    free(memory->logs.items);
    dict_free(&memory->paths);
}

/* Of the first bytes of a file as they lie on disk, compressed or not. False if it is shorter. */
static bool digest_start(DigestMemory *memory, const char *path, int64_t bytes,
                         char digest[static DIGEST_SIZE])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    RememberedLog *log = memory && bytes >= SMALLEST_REMEMBERED ? remembered(memory, path) : NULL;
    XXH3_state_t *state = XXH3_createState();
    char *block = xrealloc(NULL, BLOCK_SIZE);

    XXH3_64bits_reset(state);

    int64_t from = log ? recall(log, fd, bytes, state) : 0, at = from;
    for (ssize_t got;
         at < bytes && (got = pread(fd, block, (size_t)earlier(bytes - at, BLOCK_SIZE), at)) > 0;
         at += got)
        XXH3_64bits_update(state, block, (size_t)got);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64, (uint64_t)XXH3_64bits_digest(state));
    if (log != NULL && at == bytes && at > from)
        remember(log, (Checkpoint){bytes, hash_of_seams(fd, bytes), state});
    else
        XXH3_freeState(state);
    free(block);
    if (fd >= 0)
        close(fd);
    return fd >= 0 && at == bytes;
}

static bool has_changed(const char *shown, Error *error)
{
    error_set(error, "%s was truncated or replaced while it was read", shown);
    error_hint(error, "nothing was changed; load it again");
    return false;
}

static bool put_log(DigestMemory *memory, JsonWriter *json, const SourceFile *file, Error *error)
{
    char digest[DIGEST_SIZE];
    struct stat now;

    if (stat(file->path, &now) != 0)
        return fail_errno(error, "cannot read %s", file->shown);
    if (now.st_ino != file->inode || now.st_size < file->disk_bytes ||
        !digest_start(memory, file->path, now.st_size, digest))
        return has_changed(file->shown, error);
    json_open_object(json, file->name);
    json_put_int(json, "bytes", now.st_size);
    json_put_text(json, "digest", digest);
    json_close_object(json);
    return true;
}

bool log_digests_take(DigestMemory *memory, const Source *source, char **json, Error *error)
{
    Buffer text = {0};
    JsonWriter *writer = json_writer_new(&text);
    bool ok = true, has_any = false;

    json_open_object(writer, NULL);
    array_each(file, &source->files) {
        ok = ok && (!file->is_main_log || put_log(memory, writer, file, error));
        has_any |= file->is_main_log;
    }
    json_close_object(writer);
    json_writer_free(writer);
    *json = ok && has_any ? xstrdup(buffer_text(&text)) : NULL;
    buffer_free(&text);
    return ok;
}

typedef struct {
    const SourceFile *file;
    const Json *digest;
} Log;

/* The main logs of a source, by name. */
typedef struct {
    Dict names;
    ARRAY(Log) logs;
} Logs;

/* `digests` has a member for each main log, in their order. */
static Logs logs_of(const Source *source, const Json *digests)
{
    const Json *digest = digests + 1;
    Logs logs = {0};

    array_each(file, &source->files) {
        bool is_new = false;

        if (!file->is_main_log)
            continue;
        dict_add(&logs.names, digest->key, &is_new);
        if (is_new)
            array_push(&logs.logs, (Log){file, digest});
        digest += digest->size;
    }
    return logs;
}

static LogChange compare_log(DigestMemory *memory, const Log *log, const Json *before,
                             bool reads_again)
{
    int64_t bytes_before = json_scaled(before, "bytes", 0);
    bool has_same_size = bytes_before == json_scaled(log->digest, "bytes", 0);
    Span digest_now = json_text(log->digest, "digest");
    char digest[DIGEST_SIZE];

    if (!has_same_size || reads_again)
        digest_now = digest_start(memory, log->file->path, bytes_before, digest) ? span_of(digest)
                                                                                 : (Span){0};
    if (span_is_empty(digest_now) || !span_same(digest_now, json_text(before, "digest")))
        return LOGS_DIFFER;
    return has_same_size ? LOGS_SAME : LOGS_GROWN;
}

static LogChange compare_logs(DigestMemory *memory, const Logs *logs, const Json *before,
                              bool reads_again)
{
    LogChange change = LOGS_SAME;
    size_t count = 0;

    json_each(earlier, before) {
        /* A run of one file is the same under any name. */
        bool is_lone = logs->logs.count == 1 && earlier->size + 1 == before->size;
        int32_t number = is_lone ? 1 : dict_find(&logs->names, earlier->key);
        LogChange own =
            number == 0 || logs->logs.items == NULL
                ? LOGS_DIFFER
                : compare_log(memory, &logs->logs.items[number - 1], earlier, reads_again);

        if (own == LOGS_DIFFER)
            return LOGS_DIFFER;
        change = own == LOGS_GROWN ? LOGS_GROWN : change;
        count++;
    }
    if (count == 0)
        return LOGS_DIFFER;
    return count < logs->logs.count ? LOGS_GROWN : change;
}

static LogChange compare(DigestMemory *memory, const Source *source, const char *now,
                         const char *before, bool reads_again)
{
    JsonReader *readers[] = {json_reader_new(), json_reader_new()};
    Logs logs = logs_of(source, json_parse(readers[0], span_of(now)));
    LogChange change =
        compare_logs(memory, &logs, json_parse(readers[1], span_of(before)), reads_again);

    dict_free(&logs.names);
    free(logs.logs.items);
    json_reader_free(readers[0]);
    json_reader_free(readers[1]);
    return change;
}

LogChange log_digests_compare(DigestMemory *memory, const Source *source, const char *now,
                              const char *before)
{
    return now != NULL && before != NULL ? compare(memory, source, now, before, false)
                                         : LOGS_DIFFER;
}

bool log_digests_check(DigestMemory *memory, const Source *source, const char *taken, Error *error)
{
    return taken == NULL || compare(memory, source, taken, taken, true) != LOGS_DIFFER ||
           has_changed(source->shown, error);
}
