#include "loader/log_digests.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/dict.h"
#include "base/json.h"
#include "base/json_writer.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define DIGEST_SIZE 17

/* Of the first bytes of a file as they lie on disk, compressed or not. False if it is shorter. */
static bool digest_start(const char *path, int64_t bytes, char digest[static DIGEST_SIZE])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    XXH3_state_t *state = XXH3_createState();
    char *block = xrealloc(NULL, BLOCK_SIZE);

    XXH3_64bits_reset(state);
    for (ssize_t got;
         fd >= 0 && bytes > 0 &&
         (got = read(fd, block, bytes < (int64_t)BLOCK_SIZE ? (size_t)bytes : BLOCK_SIZE)) > 0;
         bytes -= got)
        XXH3_64bits_update(state, block, (size_t)got);
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64, (uint64_t)XXH3_64bits_digest(state));
    XXH3_freeState(state);
    free(block);
    if (fd >= 0)
        close(fd);
    return fd >= 0 && bytes == 0;
}

static bool has_changed(const char *shown, Error *error)
{
    error_set(error, "%s was truncated or replaced while it was read", shown);
    error_hint(error, "nothing was changed; load it again");
    return false;
}

static bool put_log(JsonWriter *json, const SourceFile *file, Error *error)
{
    char digest[DIGEST_SIZE];
    struct stat now;

    if (stat(file->path, &now) != 0)
        return fail_errno(error, "cannot read %s", file->shown);
    if (now.st_ino != file->inode || now.st_size < file->disk_bytes ||
        !digest_start(file->path, now.st_size, digest))
        return has_changed(file->shown, error);
    json_open_object(json, file->name);
    json_put_int(json, "bytes", now.st_size);
    json_put_text(json, "digest", digest);
    json_close_object(json);
    return true;
}

bool log_digests_take(const Source *source, char **json, Error *error)
{
    Buffer text = {0};
    JsonWriter *writer = json_writer_new(&text);
    bool ok = true, has_any = false;

    json_open_object(writer, NULL);
    array_each(file, &source->files) {
        ok = ok && (!file->is_main_log || put_log(writer, file, error));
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

static LogChange compare_log(const Log *log, const Json *before, bool reads_again)
{
    int64_t bytes_before = json_scaled(before, "bytes", 0);
    bool has_same_size = bytes_before == json_scaled(log->digest, "bytes", 0);
    Span digest_now = json_text(log->digest, "digest");
    char digest[DIGEST_SIZE];

    if (!has_same_size || reads_again)
        digest_now =
            digest_start(log->file->path, bytes_before, digest) ? span_of(digest) : (Span){0};
    if (span_is_empty(digest_now) || !span_same(digest_now, json_text(before, "digest")))
        return LOGS_DIFFER;
    return has_same_size ? LOGS_SAME : LOGS_GROWN;
}

static LogChange compare_logs(const Logs *logs, const Json *before, bool reads_again)
{
    LogChange change = LOGS_SAME;
    size_t count = 0;

    json_each(earlier, before) {
        /* A run of one file is the same under any name. */
        bool is_lone = logs->logs.count == 1 && earlier->size + 1 == before->size;
        int32_t number = is_lone ? 1 : dict_find(&logs->names, earlier->key);
        LogChange own = number == 0 || logs->logs.items == NULL
                            ? LOGS_DIFFER
                            : compare_log(&logs->logs.items[number - 1], earlier, reads_again);

        if (own == LOGS_DIFFER)
            return LOGS_DIFFER;
        change = own == LOGS_GROWN ? LOGS_GROWN : change;
        count++;
    }
    if (count == 0)
        return LOGS_DIFFER;
    return count < logs->logs.count ? LOGS_GROWN : change;
}

static LogChange compare(const Source *source, const char *now, const char *before,
                         bool reads_again)
{
    JsonReader *readers[] = {json_reader_new(), json_reader_new()};
    Logs logs = logs_of(source, json_parse(readers[0], span_of(now)));
    LogChange change = compare_logs(&logs, json_parse(readers[1], span_of(before)), reads_again);

    dict_free(&logs.names);
    free(logs.logs.items);
    json_reader_free(readers[0]);
    json_reader_free(readers[1]);
    return change;
}

LogChange log_digests_compare(const Source *source, const char *now, const char *before)
{
    return now != NULL && before != NULL ? compare(source, now, before, false) : LOGS_DIFFER;
}

bool log_digests_check(const Source *source, const char *taken, Error *error)
{
    return taken == NULL || compare(source, taken, taken, true) != LOGS_DIFFER ||
           has_changed(source->shown, error);
}
