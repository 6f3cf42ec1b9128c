#include "export/output.h"

#include <unistd.h>

#include "base/files.h"

bool output_open(OutputFile *output, const char *path, Error *error)
{
    *output = (OutputFile){stdout};
    if (path == NULL || strcmp(path, "-") == 0)
        return true;
    output->path = xstrdup(path);
    if (access(path, F_OK) != 0 ||
        (path_is_file(path) && !span_starts_with(span_of(path), "/dev/")))
        output->partial = xasprintf("%s.%d.part", path, getpid());
    output->file = fopen(output->partial ? output->partial : path, "we");
    return output->file != NULL || fail_errno(error, "cannot write %s", path);
}

bool output_close(OutputFile *output, bool ok, Error *error)
{
    if (output->path != NULL && output->file != NULL) {
        bool is_written = !ferror(output->file);

        is_written = fclose(output->file) == 0 && is_written;
        if (ok && (!is_written || (output->partial && rename(output->partial, output->path) != 0)))
            ok = fail_errno(error, "cannot write %s", output->path);
    }
    if (!ok && output->partial != NULL)
        unlink(output->partial);
    free(output->partial);
    free(output->path);
    return ok;
}
