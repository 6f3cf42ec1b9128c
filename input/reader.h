/*
 * input/reader.h: streams a log: plain, or compressed with gzip, bzip2, xz, lz4 or as in
 * decoder.h. What is common to all text input is settled here: a byte-order mark, CRLF or
 * CR, and the NULs that a crash leaves at the edge of a line.
 */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "base/buffer.h"
#include "base/error.h"

#define READER_LONGEST_LINE ((size_t)256 << 20)
#define READER_LARGEST_WHOLE ((size_t)2 << 30) /* of what must be in memory at once */
#define READER_HEAD_SIZE 8192

typedef struct Reader Reader;

typedef struct {
    Span text; /* without its line ending; valid until the next line is read */
    int32_t number;
    bool is_unterminated; /* the file stops here with no newline, so it may be cut short */
} Line;

/* Some whole lines of a file. */
typedef struct {
    int64_t from, to; /* in bytes */
    int32_t first_line;
} LineRange;

/* The path "-" is standard input. */
Reader *reader_open(const char *path, Error *error);

/* Takes over a pipe, whose bytes are not decompressed. `name` is for errors. */
Reader *reader_of_pipe(int fd, const char *name);

/* The first `count` bytes or more, or all that there are. They are still to be read. */
Span reader_peek(Reader *reader, size_t count);

/* False at the end of the file, and after a failure, which reader_close() reports. */
bool reader_next_line(Reader *reader, Line *line);

/* The line that was read last will be the next as well. */
void reader_unread_line(Reader *reader);

/* Where the next line starts, in bytes after decompression. */
int64_t reader_position(const Reader *reader);

/* Gives the lines of a range from now on, and no others. The file must not be compressed. */
void reader_select(Reader *reader, LineRange range);

/* Takes all that is left as one text, less any byte-order mark. It lasts until the reader ends. */
Span reader_rest(Reader *reader);

/*
 * For what is not lines. `rest` is what the caller has not used of the bytes given before, and more
 * are added to it. False if there are none.
 */
bool reader_more_bytes(Reader *reader, Span *rest);

/* What is done while a log is still being written. Zeroed, nothing is waited for. */
typedef struct {
    void *context;
    /* Called before each read, and ten times a second while there is nothing to read. */
    bool (*awaits_more)(void *context, int64_t still_ns);
} Tail;

/* Returns once reading would not block or end early. False if the tail has given up. */
bool reader_await(Reader *reader, Tail tail);

/* Goes on in the file that is now at `path`. False if that is compressed, or shorter than before.
 */
bool reader_reopen(Reader *reader, const char *path);

/* Whether its compressed data stopped short. All before that was read. */
bool reader_was_cut(const Reader *reader);

/* False if reading failed or was interrupted. */
bool reader_check(Reader *reader, Error *error);

/* The same, and frees the reader. */
bool reader_close(Reader *reader, Error *error);

/* Appends the first READER_HEAD_SIZE bytes of a file, or fewer, for recognising its format. */
bool reader_head(const char *path, Buffer *head, Error *error);

/* The size of a file after decompression, for which a compressed one is read through. */
bool reader_size(const char *path, int64_t *size, Error *error);

#endif
