#include "input/decoder.h"

#include <lzf.h>
#include <unistd.h>
#include <zstd.h>

#ifdef HAVE_LZ4
#include <lz4.h>
#endif
#ifdef HAVE_SNAPPY
#include <snappy-c.h>
#endif

#include "base/buffer.h"

#define READ_SIZE ((size_t)64 << 10)
#define LARGEST_BLOCK ((size_t)64 << 20)
#define LZ4_MAGIC "LZ4Block"
#define SNAPPY_MAGIC "\x82SNAPPY"

typedef enum {
    BLOCK_DONE,
    BLOCK_NEEDS_MORE,
    BLOCK_DAMAGED,
    BLOCK_NO_LIBRARY
} BlockEnd;

/* Takes a block off `packed`, and appends what it holds to the decoder's `plain`. */
typedef BlockEnd Unpacker(Decoder *decoder, Span *packed);

typedef struct {
    const char *name, *package;
    Span magic;
    Unpacker *unpack;
} Codec;

struct Decoder {
    const Codec *codec;
    int fd;
    Buffer packed, plain;
    size_t unpacked, given; /* bytes at the start of each */
    ZSTD_DStream *zstd;
    bool is_in_frame, was_cut;
};

static size_t number_at(Span bytes, size_t at, int width, bool is_big_endian)
{
    size_t number = 0;

    for (int i = 0; i < width; i++)
        number =
            number << 8 | (uint8_t)bytes.data[at + (size_t)(is_big_endian ? i : width - 1 - i)];
    return number;
}

static char *add_room(Decoder *decoder, size_t size)
{
    buffer_grow(&decoder->plain, size);
    decoder->plain.length += size;
    return decoder->plain.data + decoder->plain.length - size;
}

static BlockEnd take_body(Span *packed, size_t header, size_t size, Span *body)
{
    if (size > LARGEST_BLOCK)
        return BLOCK_DAMAGED;
    if (packed->length < header + size)
        return BLOCK_NEEDS_MORE;
    *body = (Span){packed->data + header, size};
    *packed = span_from(*packed, header + size);
    return BLOCK_DONE;
}

static BlockEnd unpack_zstd(Decoder *decoder, Span *packed)
{
    if (decoder->zstd == NULL)
        decoder->zstd = ZSTD_createDStream();
    buffer_grow(&decoder->plain, ZSTD_DStreamOutSize());

    ZSTD_inBuffer in = {packed->data, packed->length, 0};
    ZSTD_outBuffer out = {decoder->plain.data, ZSTD_DStreamOutSize(), 0};
    size_t wanted = ZSTD_decompressStream(decoder->zstd, &out, &in);

    if (ZSTD_isError(wanted))
        return BLOCK_DAMAGED;
    if (in.pos + out.pos == 0)
        return BLOCK_NEEDS_MORE;
    decoder->is_in_frame = wanted != 0;
    decoder->plain.length = out.pos;
    *packed = span_from(*packed, in.pos);
    return BLOCK_DONE;
}

/* The magic; how it is stored; the packed size, plain size and checksum; the data. */
static BlockEnd unpack_lz4(Decoder *decoder, Span *packed)
{
    const size_t header = 21;
    Span body;

    if (packed->length < header)
        return BLOCK_NEEDS_MORE;

    bool is_stored = (packed->data[8] & 0xf0) == 0x10;
    size_t size = number_at(*packed, 13, 4, false);
    BlockEnd end = span_starts_with(*packed, LZ4_MAGIC) && size <= LARGEST_BLOCK
                       ? take_body(packed, header, number_at(*packed, 9, 4, false), &body)
                       : BLOCK_DAMAGED;
    if (end == BLOCK_DONE && is_stored)
        buffer_add_span(&decoder->plain, body);
    if (end != BLOCK_DONE || is_stored)
        return end;
#ifdef HAVE_LZ4
    int written =
        LZ4_decompress_safe(body.data, add_room(decoder, size), (int)body.length, (int)size);
    return written == (int)size ? BLOCK_DONE : BLOCK_DAMAGED;
#else
    return BLOCK_NO_LIBRARY;
#endif
}

/* A header of 16 bytes, which may come again, and blocks that start with their size. */
static BlockEnd unpack_snappy(Decoder *decoder, Span *packed)
{
    Span body;

    if (packed->length < 8)
        return BLOCK_NEEDS_MORE;
    if (span_starts_with(*packed, SNAPPY_MAGIC))
        return take_body(packed, 16, 0, &body);

    BlockEnd end = take_body(packed, 4, number_at(*packed, 0, 4, true), &body);
    if (end != BLOCK_DONE)
        return end;
#ifdef HAVE_SNAPPY
    size_t size;
    return snappy_uncompressed_length(body.data, body.length, &size) == SNAPPY_OK &&
                   size <= LARGEST_BLOCK &&
                   snappy_uncompress(body.data, body.length, add_room(decoder, size), &size) ==
                       SNAPPY_OK
               ? BLOCK_DONE
               : BLOCK_DAMAGED;
#else
    (void)decoder;
    return BLOCK_NO_LIBRARY;
#endif
}

/* "ZV"; whether it is packed; its size; if packed, its plain size; the data. */
static BlockEnd unpack_lzf(Decoder *decoder, Span *packed)
{
    Span start = *packed, body;

    if (start.length < 5)
        return BLOCK_NEEDS_MORE;

    bool is_stored = start.data[2] == 0;
    BlockEnd end = span_starts_with(start, "ZV")
                       ? take_body(packed, is_stored ? 5 : 7, number_at(start, 3, 2, true), &body)
                       : BLOCK_DAMAGED;
    if (end == BLOCK_DONE && is_stored)
        buffer_add_span(&decoder->plain, body);
    if (end != BLOCK_DONE || is_stored)
        return end;

    size_t size = number_at(start, 5, 2, true);
    if (size == 0 || body.length == 0)
        return BLOCK_DAMAGED;

    size_t written =
        lzf_decompress(body.data, (unsigned)body.length, add_room(decoder, size), (unsigned)size);
    return written == size ? BLOCK_DONE : BLOCK_DAMAGED;
}

static const Codec *codec_of(int fd)
{
    static const Codec codecs[] = {{"zstd", "", SPAN("\x28\xb5\x2f\xfd"), unpack_zstd},
                                   {"LZ4", "liblz4-dev", SPAN(LZ4_MAGIC), unpack_lz4},
                                   {"Snappy", "libsnappy-dev", SPAN(SNAPPY_MAGIC), unpack_snappy},
                                   {"LZF", "", SPAN("ZV\0"), unpack_lzf},
                                   {"LZF", "", SPAN("ZV\1"), unpack_lzf}};
    char start[MAGIC_SIZE];
    ssize_t length = pread(fd, start, sizeof(start), 0);

    for (size_t i = 0; i < LENGTH(codecs); i++) {
        if (length >= (ssize_t)codecs[i].magic.length &&
            memcmp(start, codecs[i].magic.data, codecs[i].magic.length) == 0)
            return &codecs[i];
    }
    return NULL;
}

bool decoder_recognises(int fd)
{
    return codec_of(fd) != NULL;
}

Decoder *decoder_new(int fd)
{
    const Codec *codec = codec_of(fd);
    Decoder *decoder = codec ? xcalloc(1, sizeof(*decoder)) : NULL;

    if (decoder != NULL)
        *decoder = (Decoder){.codec = codec, .fd = fd};
    return decoder;
}

static ssize_t read_more(Decoder *decoder)
{
    Buffer *packed = &decoder->packed;

    buffer_grow(packed, READ_SIZE);
    packed->length -= decoder->unpacked;
    memmove(packed->data, packed->data + decoder->unpacked, packed->length);
    decoder->unpacked = 0;

    ssize_t count = read(decoder->fd, packed->data + packed->length, READ_SIZE);
    packed->length += count > 0 ? (size_t)count : 0;
    decoder->was_cut = count == 0 && (packed->length > 0 || decoder->is_in_frame);
    return count;
}

ssize_t decoder_read(Decoder *decoder, char *out, size_t size, Error *error)
{
    while (decoder->given == decoder->plain.length) {
        Span rest = span_from(buffer_span(&decoder->packed), decoder->unpacked);

        decoder->given = decoder->plain.length = 0;

        BlockEnd end = decoder->codec->unpack(decoder, &rest);
        decoder->unpacked = decoder->packed.length - rest.length;

        ssize_t count = end == BLOCK_DONE ? 1 : end == BLOCK_NEEDS_MORE ? read_more(decoder) : -1;
        if (end == BLOCK_NO_LIBRARY)
            error_set(error, "%s needs a runsilo that was built with %s", decoder->codec->name,
                      decoder->codec->package);
        else if (end == BLOCK_DAMAGED)
            error_set(error, "its %s data is damaged", decoder->codec->name);
        else if (count < 0)
            error_set_errno(error, "reading failed");
        if (count <= 0)
            return count;
    }
    if (size > decoder->plain.length - decoder->given)
        size = decoder->plain.length - decoder->given;
    memcpy(out, decoder->plain.data + decoder->given, size);
    decoder->given += size;
    return (ssize_t)size;
}

bool decoder_was_cut(const Decoder *decoder)
{
    return decoder->was_cut;
}

void decoder_free(Decoder *decoder)
{
    if (decoder == NULL)
        return;
    ZSTD_freeDStream(decoder->zstd);
    buffer_free(&decoder->packed);
    buffer_free(&decoder->plain);
    free(decoder);
}
