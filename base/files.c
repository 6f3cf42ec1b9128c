#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

char *path_join(const char *folder, const char *name)
{
    return xasprintf("%s%s%s", folder, span_ends_with(span_of(folder), "/") ? "" : "/", name);
}

static char *path_part(const char *path, char *(*pick)(char *))
{
    char *scratch = xstrdup(path);
    char *part = xstrdup(pick(scratch));

    free(scratch);
    return part;
}

char *path_name(const char *path)
{
    return path_part(path, basename);
}

char *path_parent(const char *path)
{
    return path_part(path, dirname);
}

char *path_absolute(const char *path)
{
    char *absolute = realpath(path, NULL);

    if (absolute != NULL)
        return absolute;

    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    absolute = here ? path_join(here, path) : xstrdup(path);
    free(here);
    return absolute;
}

char *path_normal(const char *path)
{
    char *slashed = xasprintf("%s/", path);
    Buffer out = {0};
    ARRAY(size_t) starts = {0}; /* of the parts that a ".." can take back */

    buffer_add(&out, path[0] == '/' ? "/" : "");
    for (Span rest = span_of(slashed), part; span_split(&rest, '/', &part);) {
        if (span_equals(part, "..") && starts.count > 0) {
            out.length = starts.items[--starts.count];
        } else if (!span_is_empty(part) && !span_equals(part, ".")) {
            if (!span_equals(part, ".."))
                array_push(&starts, out.length);
            buffer_printf(&out, "%.*s/", SPAN_ARGS(part));
        }
    }
    if (out.length == 0)
        buffer_add(&out, ".");
    out.length -= out.length > 1;
    free(starts.items);
    free(slashed);
    return buffer_take(&out);
}

bool path_is_within(const char *path, const char *folder)
{
    char *real = realpath(path, NULL);
    Span rest = span_of(real ? real : "");
    bool is_within = real != NULL && span_skip(&rest, folder) &&
                     (span_is_empty(rest) || rest.data[0] == '/' || strcmp(folder, "/") == 0);

    free(real);
    return is_within;
}

bool path_is_descriptor(const char *path)
{
    Span text = span_of(path);

    return span_starts_with(text, "/dev/std") || span_starts_with(text, "/dev/fd/") ||
           span_starts_with(text, "/proc/self/fd/");
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, mode_t mode, Error *error)
{
    if (path_is_folder(path))
        return true;

    char *parent = path_parent(path);
    bool ok = strcmp(parent, path) == 0 || folder_make(parent, mode, error);
    free(parent);
    if (ok && mkdir(path, mode) != 0 && !(errno == EEXIST && path_is_folder(path)))
        return fail_errno(error, "cannot create the folder %s", path);
    return ok;
}

bool is_macos_metadata(Span path)
{
    for (Span name; span_split(&path, '/', &name);) {
        if (span_equals(name, "__MACOSX"))
            return true;
    }
    return span_starts_with(path, "._") || span_equals(path, "__MACOSX") ||
           span_equals(path, ".DS_Store");
}

bool folder_list(const char *path, Strings *names, Error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);

    if (count < 0)
        return fail_errno(error, "cannot read the folder %s", path);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !is_macos_metadata(span_of(name)))
            array_push(names, xstrdup(name));
        free(entries[i]);
    }
    free(entries);
    return true;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder != NULL && *folder != '\0' ? folder : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool file_read(const char *path, Buffer *out, Error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char block[16384];
    size_t length, start = out->length;

    if (file == NULL)
        return fail_errno(error, "cannot read %s", path);
    for (bool first = true; (length = fread(block, 1, sizeof(block), file)) > 0; first = false) {
        Span bytes = {block, length};
        if (first)
            span_skip(&bytes, BYTE_ORDER_MARK);
        buffer_add_span(out, bytes);
    }

    bool ok = !ferror(file) || fail_errno(error, "cannot read %s", path);
    if (file != stdin)
        fclose(file);
    while (out->length > start && out->data[out->length - 1] == '\0')
        out->length--;

    Span text = span_from(buffer_span(out), start);
    if (text.length > 0 && memchr(text.data, '\n', text.length) == NULL) {
        for (size_t i = start; i < out->length; i++)
            out->data[i] = out->data[i] == '\r' ? '\n' : out->data[i];
    }
    return ok && text_check(path, text, error);
}

bool write_all(int fd, Span bytes)
{
    while (!span_is_empty(bytes)) {
        ssize_t written = write(fd, bytes.data, bytes.length);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = span_from(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

Strings paths_in_variable(const char *name)
{
    Strings paths = {0};

    for (Span rest = span_of(getenv(name)); !span_is_empty(rest); span_skip(&rest, ":")) {
        Span path = span_until(rest, ":");

        if (!span_is_empty(path))
            array_push(&paths, xstrndup(path.data, path.length));
        rest = span_from(rest, path.length);
    }
    return paths;
}

bool file_write(const char *path, Span bytes, bool appends, Error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : O_TRUNC), 0600);
    bool ok = (fd >= 0 && write_all(fd, bytes)) || fail_errno(error, "cannot write %s", path);

    if (fd >= 0)
        close(fd);
    return ok;
}
