#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define JIT_STACK_BYTES ((size_t)1 << 20)

struct Pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    const PCRE2_SIZE *bounds;
    const char *subject;
    PCRE2_SPTR names; /* each entry is a group's number in two bytes, and then its name */
    uint32_t name_count, name_size;
    int uses;
};

Pattern *pattern_new(const char *text, PatternScope scope, Error *error)
{
    static const uint32_t options[] = {
        [PATTERN_UNICODE] = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF,
        [PATTERN_ANY_LINE] = PCRE2_MULTILINE,
        [PATTERN_WHOLE] = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_CASELESS,
    };
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    PCRE2_SIZE offset;
    int fault;

    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                     options[scope] | PCRE2_DUPNAMES, &fault, &offset, context);
    pcre2_compile_context_free(context);
    if (code == NULL) {
        PCRE2_UCHAR cause[256];

        pcre2_get_error_message(fault, cause, sizeof(cause));
        error_set(error, "%s, at character %zu", (const char *)cause, (size_t)offset + 1);
        return NULL;
    }

    Pattern *pattern = xcalloc(1, sizeof(*pattern));
    pattern->code = code;
    pattern->match = pcre2_match_data_create_from_pattern(code, NULL);
    pattern->bounds = pcre2_get_ovector_pointer(pattern->match);
    pattern->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(pattern->limits, PATTERN_MATCH_LIMIT);
    pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &pattern->names);
    pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &pattern->name_count);
    pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &pattern->name_size);
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    if (pattern == NULL)
        return;
    pcre2_jit_stack_free(pattern->stack);
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

static int run(Pattern *pattern, Span text, size_t from, uint32_t options)
{
    pattern->subject = text.data ? text.data : "";
    return pcre2_match(pattern->code, (PCRE2_SPTR)pattern->subject, text.length, from, options,
                       pattern->match, pattern->limits);
}

Match pattern_match(Pattern *pattern, Span text, size_t from)
{
    /* Most patterns are tried only a few times, on their samples, and are not worth compiling. */
    if (pattern->uses <= 100 && ++pattern->uses > 100 &&
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0) {
        pattern->stack = pcre2_jit_stack_create(JIT_STACK_BYTES / 32, JIT_STACK_BYTES, NULL);
        pcre2_jit_stack_assign(pattern->limits, NULL, pattern->stack);
    }

    int status = run(pattern, text, from, 0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = run(pattern, text, from, PCRE2_NO_JIT);
    if (status == PCRE2_ERROR_MATCHLIMIT || status == PCRE2_ERROR_DEPTHLIMIT ||
        status == PCRE2_ERROR_HEAPLIMIT)
        return MATCH_RUNAWAY;
    return status >= 0 ? MATCH_YES : MATCH_NO;
}

size_t pattern_group_count(const Pattern *pattern)
{
    return pattern->name_count;
}

const char *pattern_group_name(const Pattern *pattern, size_t group)
{
    return (const char *)pattern->names + group * pattern->name_size + 2;
}

static Span numbered(const Pattern *pattern, size_t number)
{
    const PCRE2_SIZE *bounds = pattern->bounds + 2 * number;

    if (bounds[0] == PCRE2_UNSET || bounds[0] > bounds[1])
        return (Span){0};
    return (Span){pattern->subject + bounds[0], bounds[1] - bounds[0]};
}

Span pattern_group(const Pattern *pattern, size_t group)
{
    PCRE2_SPTR entry = pattern->names + group * pattern->name_size;
    return numbered(pattern, (size_t)entry[0] << 8 | entry[1]);
}

Span pattern_matched(const Pattern *pattern)
{
    return numbered(pattern, 0);
}

size_t pattern_reach(Pattern *pattern, Span text)
{
    size_t low = 0, high = text.length;

    while (low < high) {
        size_t middle = high - (high - low) / 2;
        int status = run(pattern, (Span){text.data, middle}, 0,
                         PCRE2_ANCHORED | PCRE2_PARTIAL_HARD | PCRE2_NO_JIT);

        if (status >= 0 || status == PCRE2_ERROR_PARTIAL)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
