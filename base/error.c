#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void format_into(char *field, size_t size, const char *format, va_list args)
    PRINTF_LIKE(3, 0);

static void format_into(char *field, size_t size, const char *format, va_list args)
{
    static const char cut[] = "...";

    if (vsnprintf(field, size, format, args) >= (int)size)
        memcpy(field + size - sizeof(cut), cut, sizeof(cut));
}

#define FORMAT_INTO(field, format)                       \
    do {                                                 \
        va_list args;                                    \
        va_start(args, format);                          \
        format_into(field, sizeof(field), format, args); \
        va_end(args);                                    \
    } while (0)

static void set_message(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static void set_message(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->message, format);
}

void error_set(Error *error, const char *format, ...)
{
    Error fresh = {0};

    FORMAT_INTO(fresh.message, format);
    *error = fresh;
}

void error_set_errno(Error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    char what[sizeof(error->message)];

    FORMAT_INTO(what, format);
    error_set(error, "%s: %s", what, cause);
}

void error_detail(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->detail, format);
}

void error_hint(Error *error, const char *format, ...)
{
    FORMAT_INTO(error->hint, format);
}

void error_context(Error *error, const char *format, ...)
{
    char context[sizeof(error->message)];
    char *message = xstrdup(error->message);

    FORMAT_INTO(context, format);
    set_message(error, "%s: %s", context, message);
    free(message);
}

char *error_as_line(const Error *error)
{
    return xasprintf("%s%s%s", error->message, *error->hint ? "; " : "", error->hint);
}
