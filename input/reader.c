#include "input/reader.h"

#include <archive.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "input/compression.h"
#include "input/decoder.h"

#define BLOCK_SIZE ((size_t)128 * 1024)
#define TAIL_POLL (100 * MILLISECOND)

struct Reader {
    char *path;
    int fd;
    Decoder *decoder; /* a compressed file has one of these two */
    struct archive *decompressor;
    Buffer buffer;
    size_t consumed;  /* bytes at the start of the buffer that were handed out */
    int64_t position; /* of the buffer's end */
    int64_t end;      /* of the selected range, or 0 */
    int32_t line_number;
    size_t line_length; /* of the last, with its ending */
    bool has_peeked, has_read, has_waited, ends_lines_with_cr;
    bool failed;
    Error error;
};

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
    compression_enable(reader->decompressor);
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
    reader->decoder = decoder_new(fd);
    if (reader->decoder == NULL && fd_is_compressed(fd))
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

/* As read() does, from wherever the bytes come. */
static ssize_t read_bytes(Reader *reader, char *out, size_t size)
{
    if (reader->decoder != NULL)
        return decoder_read(reader->decoder, out, size, &reader->error);
    if (reader->decompressor != NULL)
        return archive_read_data(reader->decompressor, out, size);
    if (reader->end != 0)
        return pread(reader->fd, out, size, reader->position);
    return read(reader->fd, out, size);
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
    ssize_t count = read_bytes(reader, space, size);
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
        !compression_check_expansion(lseek(reader->fd, 0, SEEK_CUR), reader->position,
                                     &reader->error)) {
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
    reader->line_length = length;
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

void reader_unread_line(Reader *reader)
{
    reader->consumed -= reader->line_length;
    reader->line_number--;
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

/* Waits a moment if there is nothing to read yet. A compressed file is taken to be whole. */
static bool is_ready(Reader *reader, int64_t *changed_ns)
{
    struct stat status;

    if (reader->has_peeked || reader->decoder != NULL || reader->decompressor != NULL ||
        interrupted() || fstat(reader->fd, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return poll(&(struct pollfd){reader->fd, POLLIN}, 1, TAIL_POLL / MILLISECOND) > 0;
    if (status.st_size < reader->position)
        reader->failed = !fail(&reader->error, "%s was truncated while it was read", reader->path);
    if (status.st_size != reader->position)
        return true;
    /* The file's clock may be another host's, so it counts only where there is no other. */
    if (!reader->has_waited)
        *changed_ns = earlier(*changed_ns, status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec);
    reader->has_waited = true;
    clock_sleep(TAIL_POLL);
    return false;
}

bool reader_await(Reader *reader, Tail tail)
{
    if (tail.awaits_more == NULL)
        return true;

    int64_t changed_ns = clock_now();
    while (!is_ready(reader, &changed_ns)) {
        if (!tail.awaits_more(tail.context, later(1, clock_now() - changed_ns)))
            return false;
    }
    tail.awaits_more(tail.context, 0);
    return true;
}

bool reader_reopen(Reader *reader, const char *path)
{
    if (reader->decoder != NULL || reader->decompressor != NULL)
        return false;
    close(reader->fd);
    reader->fd = open(path, O_RDONLY | O_CLOEXEC);
    return lseek(reader->fd, 0, SEEK_END) >= reader->position &&
           lseek(reader->fd, reader->position, SEEK_SET) >= 0;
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
    if (!fd_is_compressed(reader->fd) && fstat(reader->fd, &status) == 0) {
        *size = status.st_size;
    } else {
        while (refill(reader, BLOCK_SIZE))
            reader->consumed = reader->buffer.length;
        *size = reader->position;
    }
    return reader_close(reader, error);
}
