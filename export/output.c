#include "export/output.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "export/overwrite.h"

#define MOST_LINKS 40

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *final_target(const char *path)
{
    char *target = xstrdup(path), text[PATH_MAX];

    for (int i = 0; i < MOST_LINKS; i++) {
        ssize_t length = readlink(target, text, sizeof(text) - 1);

        if (length < 0)
            break;
        text[length] = '\0';

        char *folder = path_parent(target);
        free(target);
        target = text[0] == '/' ? xstrdup(text) : path_join(folder, text);
        free(folder);
    }

    char *absolute = path_absolute(target);
    free(target);
    return absolute;
}

static FILE *create_partial(const OutputFile *output)
{
    struct stat replaced;
    bool keeps_mode = !output->is_private && stat(output->path, &replaced) == 0;
    mode_t mode = output->is_private || keeps_mode ? 0600 : 0666;

    unlink(output->partial);

    int fd = open(output->partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd >= 0 && keeps_mode)
        fchmod(fd, replaced.st_mode & 0777);
    return fd >= 0 ? fdopen(fd, "w") : NULL;
}

bool output_open(OutputFile *output, const char *path, Error *error)
{
    output->file = stdout;
    if (path == NULL || strcmp(path, "-") == 0)
        return true;

    bool is_stream = (access(path, F_OK) == 0 && !path_is_file(path)) || path_is_descriptor(path);
    output->path = is_stream ? xstrdup(path) : final_target(path);
    output->partial = is_stream ? NULL : xasprintf("%s.%d.part", output->path, getpid());
    output->file = is_stream ? fopen(path, "we") : create_partial(output);
    return output->file != NULL || fail_errno(error, "cannot write %s", path);
}

static bool have_same_content(const char *path, const char *other_path)
{
    FILE *one = fopen(path, "re"), *other = fopen(other_path, "re");
    bool are_same = one != NULL && other != NULL;

    for (int c = 0; are_same && c != EOF;)
        are_same = (c = getc_unlocked(one)) == getc_unlocked(other);
    if (one != NULL)
        fclose(one);
    if (other != NULL)
        fclose(other);
    return are_same;
}

static bool put_in_place(const OutputFile *output, Error *error)
{
    bool loses_content =
        path_is_file(output->path) && !have_same_content(output->path, output->partial);

    return (!loses_content || overwrite_check(output->db, output->path, error)) &&
           (rename(output->partial, output->path) == 0 ||
            fail_errno(error, "cannot write %s", output->path));
}

bool output_close(OutputFile *output, bool ok, Error *error)
{
    if (output->path != NULL && output->file != NULL) {
        bool is_written = !ferror(output->file);

        is_written = fclose(output->file) == 0 && is_written;
        ok = ok && (is_written || fail_errno(error, "cannot write %s", output->path)) &&
             (output->partial == NULL || put_in_place(output, error));
    }
    if (!ok && output->partial != NULL)
        unlink(output->partial);
    free(output->partial);
    free(output->path);
    return ok;
}
