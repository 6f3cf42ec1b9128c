#include "input/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "input/reader.h"

static bool copy_into(int fd, const char *path, Error *error)
{
    Reader *reader = reader_open(path, error);
    bool is_written = true;

    if (reader == NULL)
        return false;
    for (Span bytes = {0}; is_written && reader_more_bytes(reader, &bytes); bytes.length = 0) {
        is_written = write_all(fd, bytes) ||
                     fail_errno(error, "cannot copy %s to %s", path, temporary_folder());
    }
    return reader_close(reader, error) && is_written;
}

bool spool_make(Spool *spool, const char *path, Error *error)
{
    char *name = path_join(temporary_folder(), "runsilo-XXXXXX");

    spool->fd = mkostemp(name, O_CLOEXEC);
    if (spool->fd < 0)
        error_set_errno(error, "cannot create a file in %s", temporary_folder());
    else
        unlink(name);
    free(name);
    snprintf(spool->path, sizeof(spool->path), "/proc/self/fd/%d", spool->fd);
    return spool->fd >= 0 && (path == NULL || copy_into(spool->fd, path, error));
}
