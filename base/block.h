/* base/block.h: looks at 16 bytes at once, for searches too short to repay a call of memchr. */
#ifndef BASE_BLOCK_H
#define BASE_BLOCK_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define BLOCK_BYTES 16

/* Comparing one gives another, which marks the bytes for which the comparison holds. */
typedef int8_t Block __attribute__((vector_size(BLOCK_BYTES)));

static inline Block block_at(const char *bytes)
{
    Block block;

    memcpy(&block, bytes, sizeof(block));
    return block;
}

/* The index of the first mark, or BLOCK_BYTES. */
static inline int block_first(Block marks)
{
#ifdef __SSE2__
    return __builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)marks) | 1U << BLOCK_BYTES);
#else
    uint64_t halves[2];

    memcpy(halves, &marks, sizeof(halves));
    return halves[0]   ? __builtin_ctzll(le64toh(halves[0])) / 8
           : halves[1] ? 8 + __builtin_ctzll(le64toh(halves[1])) / 8
                       : BLOCK_BYTES;
#endif
}

#endif
