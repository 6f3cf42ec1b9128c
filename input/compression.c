#include "input/compression.h"

#include <archive.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "input/decoder.h"

#define EXPANSION_ALWAYS_ALLOWED (INT64_C(512) << 20)
#define GREATEST_EXPANSION 500

static const struct {
    const char *extension;
    Span magic;
    int (*enable)(struct archive *);
} compressions[] = {
    {".gz", {"\x1f\x8b", 2}, archive_read_support_filter_gzip},
    {".bz2", {"BZh", 3}, archive_read_support_filter_bzip2},
    {".xz", {"\xfd\x37zXZ", 5}, archive_read_support_filter_xz},
    {".zst", {"\x28\xb5\x2f\xfd", 4}, archive_read_support_filter_zstd},
    {".lz4", {"\x04\x22\x4d\x18", 4}, archive_read_support_filter_lz4},
};

Span name_without_compression(Span name)
{
    for (size_t i = 0; i < LENGTH(compressions); i++) {
        if (span_drop(&name, compressions[i].extension))
            break;
    }
    return name;
}

char *path_or_compressed(const char *path)
{
    for (size_t i = 0; i < LENGTH(compressions) && !path_is_file(path); i++) {
        char *longer = xasprintf("%s%s", path, compressions[i].extension);

        if (path_is_file(longer))
            return longer;
        free(longer);
    }
    return xstrdup(path);
}

void compression_enable(struct archive *archive)
{
    for (size_t i = 0; i < LENGTH(compressions); i++)
        compressions[i].enable(archive);
}

bool fd_is_compressed(int fd)
{
    char start[MAGIC_SIZE] = {0};

    if (pread(fd, start, sizeof(start), 0) <= 0)
        return false;
    for (size_t i = 0; i < LENGTH(compressions); i++) {
        if (memcmp(start, compressions[i].magic.data, compressions[i].magic.length) == 0)
            return true;
    }
    return decoder_recognises(fd);
}

bool path_is_compressed(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool answer = fd >= 0 && fd_is_compressed(fd);

    if (fd >= 0)
        close(fd);
    return answer;
}

bool compression_check_expansion(int64_t compressed, int64_t expanded, Error *error)
{
    if (expanded <= EXPANSION_ALWAYS_ALLOWED || expanded / GREATEST_EXPANSION <= compressed)
        return true;
    error_set(error, "it decompresses to over %d MiB, and past the limit of %d times its size",
              (int)(EXPANSION_ALWAYS_ALLOWED >> 20), GREATEST_EXPANSION);
    error_hint(error, "if it is a real log, decompress it first");
    return false;
}
