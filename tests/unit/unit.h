/* tests/unit/unit.h: CUnit tests that register themselves, in a suite named after their file. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <CUnit/Basic.h>

#include "base/buffer.h"

void unit_register(const char *file, const char *name, CU_TestFunc test);

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        unit_register(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

/* These show both texts when they differ. */
#define ASSERT_SPAN(actual, expected) unit_assert_span(actual, expected, __FILE__, __LINE__)
#define ASSERT_TEXT(actual, expected) ASSERT_SPAN(span_of(actual), expected)

/* Also empties the buffer. */
#define ASSERT_BUFFER(buffer, expected) \
    (ASSERT_SPAN(buffer_span(buffer), expected), buffer_free(buffer))

/* A literal with its NULs. */
#define BYTES(literal) ((Span){literal, sizeof(literal) - 1})

void unit_assert_span(Span actual, const char *expected, const char *file, unsigned line);

#endif
