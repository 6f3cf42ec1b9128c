#include "compat/netlogger/classic.h"

#include "cli/shared.h"

Db *classic_open(const Args *args, Error *error)
{
    const char *url = args_value(args, "uri");
    Span rest = span_of(url ? url : ""), scheme = span_until(rest, ":");

    if (span_skip(&rest, "postgresql://") || span_skip(&rest, "postgres://") ||
        !span_starts_with(span_from(rest, scheme.length), "://"))
        return cli_open_target(url, error);

    /* What is shown leaves out any password. */
    rest = span_from(rest, scheme.length + strlen("://"));
    rest = span_until(span_after_last(rest, "@"), ":/?");
    (void)fail_usage(error, "runsilo stores in PostgreSQL, and cannot use a %.*s:// URL",
                     SPAN_ARGS(scheme));
    error_hint(error,
               "write -u postgresql://%.*s/DATABASE, or leave -u out to use the embedded database",
               SPAN_ARGS(span_is_empty(rest) ? span_of("HOST") : rest));
    return NULL;
}

bool classic_split(const char *option, const char *pair, Span *name, Span *value, Error *error)
{
    *value = span_of(pair);
    return (span_split(value, '=', name) && !span_is_empty(*name)) ||
           fail_usage(error, "%s takes NAME=VALUE, not \"%s\"", option, pair);
}
