#include "input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>
#include <utime.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "input/compression.h"
#include "input/reader.h"

#define BLOCK_SIZE ((size_t)256 * 1024)
#define TAR_MAGIC_AT 257

typedef struct {
    struct archive *archive;
    const char *folder;
    UnpackFilter *keep;
    void *context;
    size_t left_out;
    char *block;
    int64_t written;
} Unpacking;

bool unpack_recognises(Span head)
{
    return span_starts_with(head, "PK\x03\x04") ||
           (head.length > TAR_MAGIC_AT && span_starts_with(span_from(head, TAR_MAGIC_AT), "ustar"));
}

static bool fail_to_read(struct archive *archive, Error *error)
{
    const char *cause = archive_error_string(archive);
    return fail(error, "%s", cause ? cause : "it is damaged or cut short");
}

/* Where a member goes. Null if its name climbs out of the folder. */
static char *destination(const Unpacking *unpacking, const char *member, Error *error)
{
    char *bracketed = xasprintf("/%s/", member);
    bool climbs = strstr(bracketed, "/../") != NULL;

    free(bracketed);
    if (climbs) {
        error_set(error, "its member %s points outside the archive", member);
        return NULL;
    }
    return path_join(unpacking->folder, member);
}

static bool make_parent(const char *path, Error *error)
{
    char *parent = path_parent(path);
    bool ok = folder_make(parent, 0700, error);

    free(parent);
    return ok;
}

/* Writes the member's first `count` bytes, which are in the block, and then the rest. */
static bool write_member(Unpacking *unpacking, const char *path, ssize_t count, Error *error)
{
    if (!make_parent(path, error))
        return false;

    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = fd >= 0;
    while (written && count > 0 && !interrupted()) {
        unpacking->written += count;
        if (!compression_check_expansion(archive_filter_bytes(unpacking->archive, -1),
                                         unpacking->written, error)) {
            close(fd);
            return false;
        }
        written = write_all(fd, (Span){unpacking->block, (size_t)count});
        if (written)
            count = archive_read_data(unpacking->archive, unpacking->block, BLOCK_SIZE);
    }
    if (!written) {
        error_set_errno(error, "cannot write %s", path);
        error_hint(error, "set TMPDIR to a folder with room for the unpacked logs");
    }
    if (fd >= 0)
        close(fd);
    return written && (count >= 0 || fail_to_read(unpacking->archive, error));
}

/* Tar stores a file's second name as a link to the first, which may have been left out. */
static bool link_member(Unpacking *unpacking, const char *first, const char *path, Error *error)
{
    char *target = destination(unpacking, first, error);
    bool ok = target != NULL;

    if (ok && !path_is_file(target))
        unpacking->left_out++;
    else if (ok && (ok = make_parent(path, error)) && !path_is_file(path) && link(target, path))
        ok = fail_errno(error, "cannot write %s", path);
    free(target);
    return ok;
}

static bool unpack_file(Unpacking *unpacking, const char *path, Error *error)
{
    ssize_t count = archive_read_data(unpacking->archive, unpacking->block, READER_HEAD_SIZE);

    if (count < 0)
        return fail_to_read(unpacking->archive, error);

    Span name = span_of(strrchr(path, '/') + 1), head = {unpacking->block, (size_t)count};
    span_skip(&head, BYTE_ORDER_MARK);
    if (unpacking->keep(unpacking->context, name, head))
        return write_member(unpacking, path, count, error);
    unpacking->left_out++;
    return true;
}

static bool unpack_member(Unpacking *unpacking, struct archive_entry *entry, Error *error)
{
    const char *member = archive_entry_pathname(entry);
    const char *first_name = archive_entry_hardlink(entry);

    if (first_name == NULL && archive_entry_filetype(entry) != AE_IFREG)
        return true;
    if (member == NULL)
        return fail(error, "the name of a member cannot be decoded");

    char *path = destination(unpacking, member, error);
    bool ok = path != NULL && (first_name ? link_member(unpacking, first_name, path, error)
                                          : unpack_file(unpacking, path, error));

    /* It is all that tells the year of some logs. */
    if (ok && archive_entry_mtime(entry) > 0)
        utime(path, &(struct utimbuf){archive_entry_mtime(entry), archive_entry_mtime(entry)});
    free(path);
    return ok;
}

bool unpack(const char *archive, const char *folder, UnpackFilter *keep, void *context,
            size_t *left_out, Error *error)
{
    Unpacking unpacking = {archive_read_new(),        folder, keep, context, 0,
                           xrealloc(NULL, BLOCK_SIZE)};

    /* Not every format: libarchive would take a log of key=value lines for an mtree. */
    compression_enable(unpacking.archive);
    archive_read_support_format_tar(unpacking.archive);
    archive_read_support_format_zip(unpacking.archive);

    bool ok = archive_read_open_filename(unpacking.archive, archive, BLOCK_SIZE) == ARCHIVE_OK ||
              fail_to_read(unpacking.archive, error);
    while (ok && (ok = interrupt_check(error))) {
        struct archive_entry *entry;
        int status = archive_read_next_header(unpacking.archive, &entry);

        if (status == ARCHIVE_EOF)
            break;
        ok = status == ARCHIVE_OK || status == ARCHIVE_WARN
                 ? unpack_member(&unpacking, entry, error)
                 : fail_to_read(unpacking.archive, error);
    }
    *left_out = unpacking.left_out;
    archive_read_free(unpacking.archive);
    free(unpacking.block);
    return ok;
}
