#include "parsers/api/parser.h"

#include <inttypes.h>

#include "base/message.h"

bool parser_check_skipped(const ParseOptions *options, int64_t skipped_lines, Error *error)
{
    return !options->is_strict || skipped_lines == 0 ||
           fail(error, "%" PRId64 " line%s could not be read, which --strict does not allow",
                skipped_lines, plural((size_t)skipped_lines));
}

bool parser_run(const Source *source, const ParseOptions *options, SinkOutput output,
                SinkTotals *totals, Error *error)
{
    Sink *sink = sink_new(source, output);

    sink_keep_to_era(sink, options->era);
    source->parser->parse(source, options, sink);
    return sink_finish(sink, totals, error) &&
           parser_check_skipped(options, totals->problems, error);
}
