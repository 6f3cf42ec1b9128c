#include "input/reader.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "input/decoder.h"

#define MAGIC_SIZE 8
#define BLOCK_SIZE ((size_t)128 * 1024)

#define EXPANSION_ALWAYS_ALLOWED (INT64_C(512) << 20)
#define GREATEST_EXPANSION 500

struct Reader {
    char *path;
    int fd;
    Decoder *decoder; /* a compressed file has one of these two */
    struct archive *decompressor;
    iconv_t from_utf16; /* or this, or none */
    Buffer buffer;
    size_t consumed;  /* bytes at the start of the buffer that were handed out */
    int64_t position; /* of the buffer's end */
    int64_t end;      /* of the selected range, or 0 */
    int32_t line_number;
    bool has_peeked, has_read, ends_lines_with_cr;
    bool failed;
    Error error;
};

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

void reader_enable_compression(struct archive *archive)
{
    for (size_t i = 0; i < LENGTH(compressions); i++)
        compressions[i].enable(archive);
}

static Span read_magic(int fd, char bytes[MAGIC_SIZE])
{
    ssize_t count = pread(fd, bytes, MAGIC_SIZE, 0);
    return (Span){bytes, count > 0 ? (size_t)count : 0};
}

static bool is_compressed(int fd)
{
    Span start = read_magic(fd, (char[MAGIC_SIZE]){0});

    for (size_t i = 0; i < LENGTH(compressions); i++) {
        if (memcmp(start.data, compressions[i].magic.data, compressions[i].magic.length) == 0)
            return true;
    }
    return decoder_recognises(start) || is_utf16(start);
}

static void fail_to_decompress(Reader *reader)
{
    const char *cause = archive_error_string(reader->decompressor);

    error_set(&reader->error, "cannot decompress %s: %s", reader->path,
              cause ? cause : "it is damaged or cut short");
    reader->failed = true;
}

static void start_decompressing(Reader *reader)
{
    struct archive_entry *entry;

    reader->decompressor = archive_read_new();
    reader_enable_compression(reader->decompressor);
    archive_read_support_format_raw(reader->decompressor);
    archive_read_support_format_empty(reader->decompressor);
    if (archive_read_open_fd(reader->decompressor, reader->fd, BLOCK_SIZE) != ARCHIVE_OK) {
        fail_to_decompress(reader);
        return;
    }

    int status = archive_read_next_header(reader->decompressor, &entry);
    if (status == ARCHIVE_EOF) {
        /* Nothing was compressed, so read on as from the end of a plain file. */
        archive_read_free(reader->decompressor);
        reader->decompressor = NULL;
        lseek(reader->fd, 0, SEEK_END);
    } else if (status != ARCHIVE_OK) {
        fail_to_decompress(reader);
    }
}

static void start_converting(Reader *reader)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");

    if ((intptr_t)converter == -1)
        reader->failed = !fail_errno(&reader->error, "cannot read the UTF-16 of %s", reader->path);
    else
        reader->from_utf16 = converter;
}

/* As read() does. What is not converted, for want of room or of its other half, is read again. */
static ssize_t read_utf16(Reader *reader, char *out, size_t size)
{
    char block[4096], *in = block;
    ssize_t count = read(reader->fd, block, sizeof(block));
    size_t left = count < 0 ? 0 : (size_t)count, room = size;

    bool is_wrong =
        iconv(reader->from_utf16, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ;
    if (count < 0 || (is_wrong && room == size))
        return -1;
    lseek(reader->fd, -(off_t)left, SEEK_CUR);
    return (ssize_t)(size - room);
}

bool reader_check_expansion(int64_t compressed, int64_t expanded, Error *error)
{
    if (expanded <= EXPANSION_ALWAYS_ALLOWED || expanded / GREATEST_EXPANSION <= compressed)
        return true;
    error_set(error, "it decompresses to over %d MiB, and past the limit of %d times its size",
              (int)(EXPANSION_ALWAYS_ALLOWED >> 20), GREATEST_EXPANSION);
    error_hint(error, "if it is a real log, decompress it first");
    return false;
}

Reader *reader_of_pipe(int fd, const char *name)
{
    Reader *reader = xcalloc(1, sizeof(*reader));

    reader->path = xstrdup(name);
    reader->fd = fd;
    return reader;
}

Reader *reader_open(const char *path, Error *error)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }

    Reader *reader = reader_of_pipe(fd, path);
    reader->decoder = decoder_new(fd, read_magic(fd, (char[MAGIC_SIZE]){0}));
    if (is_utf16(read_magic(fd, (char[MAGIC_SIZE]){0})))
        start_converting(reader);
    else if (reader->decoder == NULL && is_compressed(fd))
        start_decompressing(reader);
    return reader;
}

/* A file whose first block has CRs and no LF ends its lines as old Macs and some spreadsheets do.
 */
static void translate_line_ends(Reader *reader, char *bytes, size_t count)
{
    if (!reader->has_read && count > 1)
        reader->ends_lines_with_cr = !memchr(bytes, '\n', count) && memchr(bytes, '\r', count - 1);
    reader->has_read = true;
    for (size_t i = 0; reader->ends_lines_with_cr && i < count; i++)
        bytes[i] = bytes[i] == '\r' ? '\n' : bytes[i];
}

/* Drops what was handed out and reads up to `size` more bytes. False if none came. */
static bool refill(Reader *reader, size_t size)
{
    Buffer *buffer = &reader->buffer;

    reader->failed = reader->failed || !interrupt_check(&reader->error);
    if (reader->failed)
        return false;
    if (reader->consumed > 0) {
        buffer->length -= reader->consumed;
        memmove(buffer->data, buffer->data + reader->consumed, buffer->length);
        reader->consumed = 0;
    }
    if (reader->end != 0 && (int64_t)size > reader->end - reader->position)
        size = (size_t)(reader->end - reader->position);
    if (size == 0)
        return false;
    buffer_grow(buffer, size);

    char *space = buffer->data + buffer->length;
    ssize_t count = reader->decoder ? decoder_read(reader->decoder, space, size, &reader->error)
                    : reader->decompressor ? archive_read_data(reader->decompressor, space, size)
                    : reader->from_utf16   ? read_utf16(reader, space, size)
                    : reader->end != 0     ? pread(reader->fd, space, size, reader->position)
                                           : read(reader->fd, space, size);
    if (count < 0 && reader->decompressor != NULL) {
        fail_to_decompress(reader);
    } else if (count < 0 && reader->decoder != NULL) {
        error_context(&reader->error, "cannot decompress %s", reader->path);
        reader->failed = true;
    } else if (count < 0) {
        error_set_errno(&reader->error, "cannot read %s", reader->path);
        reader->failed = true;
    } else {
        translate_line_ends(reader, space, (size_t)count);
        buffer->length += (size_t)count;
        reader->position += count;
    }
    if (count > 0 && (reader->decoder != NULL || reader->decompressor != NULL) &&
        !reader_check_expansion(lseek(reader->fd, 0, SEEK_CUR), reader->position, &reader->error)) {
        error_context(&reader->error, "%s", reader->path);
        reader->failed = true;
    }
    return count > 0;
}

static Span unread(const Reader *reader)
{
    return span_from(buffer_span(&reader->buffer), reader->consumed);
}

/* The length of the next line, newline included. 0 at the end. */
static size_t find_line(Reader *reader)
{
    for (size_t searched = 0;;) {
        Span rest = span_from(unread(reader), searched), before;

        if (span_split(&rest, '\n', &before))
            return searched + before.length + 1;
        searched += rest.length;
        if (searched > READER_LONGEST_LINE) {
            error_set(&reader->error, "%s:%d: the line is longer than the limit of %zu MiB",
                      reader->path, reader->line_number + 1, READER_LONGEST_LINE >> 20);
            reader->failed = true;
        }
        if (!refill(reader, BLOCK_SIZE))
            return reader->failed ? 0 : searched;
    }
}

bool reader_next_line(Reader *reader, Line *line)
{
    size_t length = find_line(reader);

    if (length == 0)
        return false;
    if (reader->line_number == INT32_MAX - 1) {
        error_set(&reader->error, "%s has more than 2^31 lines", reader->path);
        reader->failed = true;
        return false;
    }

    Span text = {unread(reader).data, length};
    reader->consumed += length;
    line->number = ++reader->line_number;
    line->is_unterminated = !span_drop(&text, "\n");
    span_skip(&text, BYTE_ORDER_MARK); /* on any line, since logs get concatenated */
    while (text.length > 0 && text.data[0] == '\0')
        text = span_from(text, 1);
    while (text.length > 0 && (text.data[text.length - 1] == '\r' || !text.data[text.length - 1]))
        text.length--;
    line->text = text;
    return true;
}

int64_t reader_position(const Reader *reader)
{
    return reader->position - (int64_t)unread(reader).length;
}

void reader_select(Reader *reader, LineRange range)
{
    reader->buffer.length = reader->consumed = 0;
    reader->position = range.from;
    reader->end = range.to;
    reader->line_number = range.first_line - 1;
}

Span reader_rest(Reader *reader)
{
    /* Most files that are read whole are small, and many. */
    for (size_t size = 16384; refill(reader, size); size = BLOCK_SIZE) {
        if (reader->buffer.length > READER_LARGEST_WHOLE)
            reader->failed =
                !fail(&reader->error, "%s is read whole, and is larger than the limit of %zu GiB",
                      reader->path, READER_LARGEST_WHOLE >> 30);
    }

    Span text = unread(reader);
    reader->consumed += text.length;
    span_skip(&text, BYTE_ORDER_MARK);
    return text;
}

Span reader_peek(Reader *reader, size_t count)
{
    reader->has_read = reader->has_peeked = true;
    while (unread(reader).length < count && refill(reader, BLOCK_SIZE))
        continue;
    return unread(reader);
}

bool reader_more_bytes(Reader *reader, Span *rest)
{
    if (reader->has_peeked) {
        reader->has_peeked = false;
        *rest = unread(reader);
        return rest->length > 0;
    }
    reader->has_read = true;
    reader->consumed = reader->buffer.length - rest->length;

    bool has_more = refill(reader, BLOCK_SIZE);
    *rest = unread(reader);
    return has_more;
}

bool reader_was_cut(const Reader *reader)
{
    return reader->decoder != NULL && decoder_was_cut(reader->decoder);
}

bool reader_check(Reader *reader, Error *error)
{
    if (reader->failed)
        *error = reader->error;
    return !reader->failed;
}

bool reader_close(Reader *reader, Error *error)
{
    bool ok = reader_check(reader, error);

    archive_read_free(reader->decompressor);
    decoder_free(reader->decoder);
    if (reader->from_utf16 != NULL)
        iconv_close(reader->from_utf16);
    close(reader->fd);
    buffer_free(&reader->buffer);
    free(reader->path);
    free(reader);
    return ok;
}

bool reader_head(const char *path, Buffer *head, Error *error)
{
    Reader *reader = reader_open(path, error);

    if (reader == NULL)
        return false;
    while (reader->buffer.length < READER_HEAD_SIZE &&
           refill(reader, READER_HEAD_SIZE - reader->buffer.length))
        continue;

    Span start = unread(reader);
    span_skip(&start, BYTE_ORDER_MARK);
    buffer_add_span(head, start);
    return reader_close(reader, error);
}

bool reader_size(const char *path, int64_t *size, Error *error)
{
    Reader *reader = reader_open(path, error);
    struct stat status;

    if (reader == NULL)
        return false;
    if (!is_compressed(reader->fd) && fstat(reader->fd, &status) == 0) {
        *size = status.st_size;
    } else {
        while (refill(reader, BLOCK_SIZE))
            reader->consumed = reader->buffer.length;
        *size = reader->position;
    }
    return reader_close(reader, error);
}

static bool copy_into(int fd, const char *path, Error *error)
{
    Reader *reader = reader_open(path, error);
    bool is_written = true;

    if (reader == NULL)
        return false;
    while (is_written && refill(reader, BLOCK_SIZE)) {
        is_written = write_all(fd, unread(reader)) ||
                     fail_errno(error, "cannot copy %s to %s", path, temporary_folder());
        reader->consumed = reader->buffer.length;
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

bool path_is_compressed(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool answer = fd >= 0 && is_compressed(fd);

    if (fd >= 0)
        close(fd);
    return answer;
}
