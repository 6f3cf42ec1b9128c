#include "parsers/taskvine/debug_line.h"

#include "parsers/taskvine/model.h"

#define STAMP_LENGTH (sizeof("2026/12/25 07:42:06.60 ") - 1)

/* -1 unless they are all digits. */
static int digits(const char *text, int count)
{
    int value = 0;

    for (int i = 0; i < count; i++) {
        if (!is_digit(text[i]))
            return -1;
        value = value * 10 + (text[i] - '0');
    }
    return value;
}

static bool read_minute(DebugLine *line, const char *text)
{
    if (line->minute_ns != 0 && memcmp(line->minute, text, DEBUG_MINUTE_LENGTH) == 0)
        return true;

    CivilTime civil = {digits(text, 4),      digits(text + 5, 2),  digits(text + 8, 2),
                       digits(text + 11, 2), digits(text + 14, 2), 0};
    if (text[4] != '/' || text[7] != '/' || !clock_from_civil(civil, &line->minute_ns))
        return false;
    memcpy(line->minute, text, DEBUG_MINUTE_LENGTH);
    return true;
}

/* tx to HOST (ADDRESS): cmd LENGTH */
static bool announces_command(Span text)
{
    if (!span_starts_with(text, "tx to "))
        return false;
    text = span_trim_end(text);
    while (is_digit(text.data[text.length - 1]))
        text.length--;
    return span_ends_with(text, "): cmd ");
}

bool debug_line_read(DebugLine *line, Span text)
{
    Span program, pid, subsystem;

    if (text.length < STAMP_LENGTH || !read_minute(line, text.data))
        return false;

    int seconds = digits(text.data + DEBUG_MINUTE_LENGTH + 1, 2);
    int ticks = digits(text.data + DEBUG_MINUTE_LENGTH + 4, 2);
    text = span_from(text, STAMP_LENGTH);
    if (seconds < 0 || ticks < 0 || !span_split(&text, '[', &program) ||
        !span_split(&text, ']', &pid) || !span_to_int(pid, &line->pid) ||
        !span_split(&text, ':', &subsystem))
        return false;
    span_skip(&text, " ");
    line->local_ns = line->minute_ns + seconds * SECOND + ticks * DEBUG_TICK;
    line->text = text;
    line->is_command = line->announces_command;
    line->announces_command = !line->is_command && announces_command(text);
    line->starts_manager = !line->is_command && span_equals(span_trim(text), "manager start");
    return true;
}

bool debug_take_worker(Span *text, Span *host, Span *address)
{
    return span_split(text, ' ', host) && span_skip(text, "(") && span_split(text, ')', address) &&
           span_skip(text, ": ");
}

/*
 *     result   RESULT EXIT STDOUT_BYTES START END TASK                     to 7.11
 *     complete RESULT EXIT STDOUT_BYTES SENT START END TASK                from 7.12
 *     complete RESULT EXIT STDOUT_BYTES SENT START END SANDBOX_MB TASK     from 7.15
 */
bool debug_read_completion(Span fields, Completion *completion)
{
    Span words[8];
    size_t count = 0;

    while (count < LENGTH(words) && !span_is_empty(words[count] = span_next_word(&fields)))
        count++;
    if (count < 6)
        return false;

    if (count < LENGTH(words) || !span_to_int(words[6], &completion->sandbox_mb))
        completion->sandbox_mb = 0;

    size_t start = count == 6 ? 3 : 4;
    return span_to_int(words[0], &completion->result) &&
           span_to_int(words[1], &completion->exit_code) && completion->exit_code > INT32_MIN &&
           completion->exit_code <= INT32_MAX &&
           microseconds_read(words[start], &completion->start_ns) &&
           microseconds_read(words[start + 1], &completion->end_ns) &&
           span_to_int(words[count - 1], &completion->task_id);
}
