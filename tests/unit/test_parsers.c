#include <unistd.h>

#include "base/files.h"
#include "input/reader.h"
#include "input/spill.h"
#include "parsers/api/folder.h"
#include "parsers/common/cctools.h"
#include "parsers/taskvine/debug_line.h"
#include "tests/unit/unit.h"

/* Each line of a file with these bytes as "NUMBER:LENGTH:FIRST_BYTES ", and "!" if unterminated. */
static Buffer describe_lines(Span bytes)
{
    char path[] = "/tmp/runsilo-unit-XXXXXX";
    int fd = mkstemp(path);
    Buffer out = {0};
    Error error;

    CU_ASSERT(fd >= 0 && write_all(fd, bytes));
    close(fd);

    Reader *reader = reader_open(path, &error);
    for (Line line; reader_next_line(reader, &line);)
        buffer_printf(&out, "%d:%zu:%.*s%s ", line.number, line.text.length,
                      line.text.length ? 1 : 0, line.text.data, line.is_unterminated ? "!" : "");
    CU_ASSERT(reader_close(reader, &error));
    unlink(path);
    return out;
}

TEST(lines_lose_their_marks_endings_and_nuls)
{
    Buffer lines = describe_lines(BYTES(BYTE_ORDER_MARK "a\r\n\n\0\0bb\ncc\0"));
    ASSERT_BUFFER(&lines, "1:1:a 2:0: 3:2:b 4:2:c! ");
}

TEST(a_line_may_be_longer_than_the_buffer)
{
    Buffer bytes = {0};

    buffer_printf(&bytes, "a\nb%*s\nc\n", 999999, "");

    Buffer lines = describe_lines(buffer_span(&bytes));
    ASSERT_BUFFER(&lines, "1:1:a 2:1000000:b 3:1:c ");
    buffer_free(&bytes);
}

TEST(a_version_is_not_an_extension)
{
    ASSERT_SPAN(name_stem(span_of("run-7.10.0.tar.zst")), "run-7.10.0");
    ASSERT_SPAN(name_stem(span_of("run-7.10.0")), "run-7.10.0");
    ASSERT_SPAN(name_stem(span_of(".hidden")), ".hidden");
}

TEST(taskvine_resources)
{
    Resources resources;

    CU_ASSERT(resources_read(span_of("{\"time_worker_start\":[1798184651.371917,\"s\"],"
                                     "\"time_worker_end\":[0,\"s\"],\"new\":1,"
                                     "\"time_output_mgr\":[18444945889051.48,\"s\"],"
                                     "\"memory\":[5e1,\"MB\"]}"),
                             &resources));
    CU_ASSERT_EQUAL(resources.worker_start_ns, 1798184651371917000);
    CU_ASSERT_EQUAL(resources.worker_end_ns, 0);
    CU_ASSERT_EQUAL(resources.allocation.memory_bytes, 50 << 20);
    CU_ASSERT(isnan(resources.allocation.cores) && !resources.is_measured);
    CU_ASSERT(resources_read(span_of("{}"), &resources));
    CU_ASSERT_FALSE(resources_read(span_of("{\"cores\":[1,\"cores\"]"), &resources));
    CU_ASSERT_FALSE(resources_read(span_of("{\"time_worker_end\":[x,\"s\"]}"), &resources));
}

#define STAMP "2023/11/14 22:13:20.25 vine_manager[77]"

TEST(a_taskvine_command_is_never_a_managers_start)
{
    DebugLine line = {0};

    CU_ASSERT(debug_line_read(&line, span_of(STAMP " vine: manager start")) && line.starts_manager);
    CU_ASSERT(line.pid == 77 && line.local_ns == 1700000000250 * MILLISECOND);
    CU_ASSERT(debug_line_read(&line, span_of(STAMP "vine: tx to h (1.2.3.4:5): cmd 13")));
    CU_ASSERT(debug_line_read(&line, span_of(STAMP "vine: manager start")));
    CU_ASSERT(line.is_command && !line.starts_manager);
    CU_ASSERT_FALSE(debug_line_read(&line, span_of("2023/13/14 22:13:20.25 p[1]vine: x")));
}

TEST(an_array_that_has_spilled_keeps_what_was_written)
{
    SPILLING(int64_t) numbers = {0};
    const int64_t count = 5000000; /* 40 MB */
    int64_t sum = 0;

    for (int64_t n = 0; n < count; n++)
        spilling_push(&numbers, n);
    *spilling_at(&numbers, 7) += 1;
    for (int64_t n = 0; n < count; n++)
        sum += *spilling_at(&numbers, n);
    CU_ASSERT_PTR_NOT_NULL(numbers.spill);
    CU_ASSERT_EQUAL(sum, count * (count - 1) / 2 + 1);
    spilling_free(&numbers);
}
