#include "parsers/api/resumed.h"

#include "base/dict.h"

struct ResumedParse {
    const Resuming *form;
    ParseOptions options;
    Sink *sink;
    void *state;
    uint64_t files; /* a hash of their names, in order */
};

static uint64_t hash_of_files(const Source *source)
{
    uint64_t hash = 0;

    array_each(file, &source->files)
        hash = 31 * hash + hash_bytes(span_of(file->name));
    return hash;
}

ResumedParse *resumed_start(const Source *source, const ParseOptions *options)
{
    const Resuming *form = source->parser->resuming;

    if (form == NULL || source->is_piped || options->screen != NULL || !form->suits(source))
        return NULL;

    ResumedParse *parse = xcalloc(1, sizeof(*parse));
    *parse = (ResumedParse){form, *options, sink_new(source, (SinkOutput){0}),
                            .files = hash_of_files(source)};
    sink_resume(parse->sink, source, (SinkOutput){0});
    parse->state = form->start(&parse->options, parse->sink);
    return parse;
}

bool resumed_read_on(ResumedParse *parse, const Source *source, SinkOutput output,
                     SinkTotals *totals, Error *error)
{
    sink_resume(parse->sink, source, output);
    if (hash_of_files(source) == parse->files)
        parse->form->read_on(parse->state, source);
    else
        sink_start_over(parse->sink);
    return sink_pause(parse->sink, totals, error);
}

void resumed_stop(ResumedParse *parse)
{
    if (parse == NULL)
        return;
    sink_start_over(parse->sink);
    parse->form->finish(parse->state);
    sink_finish(parse->sink, &(SinkTotals){0}, &(Error){0});
    free(parse);
}
