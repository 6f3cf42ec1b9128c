/* The file that a parser is reading, and the place in it. */
#include "parsers/api/sink_state.h"

#define LINES_BETWEEN_PROGRESS 4096

void sink_close_file(Sink *sink)
{
    Error error;

    if (sink->reader == NULL)
        return;
    if (reader_was_cut(sink->reader)) {
        sink_setting(sink, "log_stops_short", span_of("1"));
        sink_note(sink, "cut", "%s stops inside its compressed data; all before that is read",
                  sink->file->name);
    }
    if (!(sink->file->pipe || sink->is_resumed ? reader_check : reader_close)(sink->reader, &error))
        sink_fail(sink, &error);
    sink->reader = NULL;
}

static void reopen(Sink *sink, const SourceFile *file)
{
    size_t index = (size_t)(file - sink->source->files.items);

    array_reach(&sink->readers, index, NULL);
    if (sink->readers.items[index] == NULL)
        sink->readers.items[index] = reader_open(file->path, &sink->error);
    sink->reader = sink->readers.items[index];
    sink->failed = sink->reader == NULL;
    if (!sink->failed && !reader_reopen(sink->reader, file->path))
        sink_start_over(sink);
}

void sink_open(Sink *sink, const SourceFile *file)
{
    sink_close_file(sink);
    sink->file = file;
    sink->file_ident = sink_ident(sink, "log", span_of(file->name));
    sink->line = (Line){0};
    if (!sink->failed && sink->is_resumed) {
        reopen(sink, file);
    } else if (!sink->failed) {
        sink->reader = file->pipe ? file->pipe : reader_open(file->path, &sink->error);
        sink->failed = sink->reader == NULL;
    }
}

bool sink_next_line(Sink *sink, Line *line)
{
    if (sink->failed || sink->reader == NULL || !reader_next_line(sink->reader, &sink->line)) {
        sink->line.text = (Span){0};
        return false;
    }
    if (sink->is_resumed && sink->line.is_unterminated) {
        sink_unread_line(sink);
        return false;
    }
    sink->bytes_read += (int64_t)sink->line.text.length + 1;
    if (sink->line.number % LINES_BETWEEN_PROGRESS == 1)
        progress_show(&sink->progress, sink->bytes_read);
    *line = sink->line;
    return true;
}

void sink_unread_line(Sink *sink)
{
    reader_unread_line(sink->reader);
}

void sink_select(Sink *sink, LineRange range)
{
    if (sink->reader != NULL)
        reader_select(sink->reader, range);
}

Span sink_text_of_file(Sink *sink)
{
    Span text = sink->reader && !sink->failed ? reader_rest(sink->reader) : (Span){0};

    sink->bytes_read += (int64_t)text.length;
    progress_show(&sink->progress, sink->bytes_read);
    return text;
}

bool sink_more_bytes(Sink *sink, Span *rest)
{
    size_t kept = rest->length;

    if (sink->failed || sink->reader == NULL || !reader_await(sink->reader, sink->tail) ||
        !reader_more_bytes(sink->reader, rest))
        return false;
    sink->bytes_read += (int64_t)(rest->length - kept);
    progress_show(&sink->progress, sink->bytes_read);
    return true;
}

void sink_tail(Sink *sink, Tail tail)
{
    sink->tail = tail;
}

Place sink_place_in(Sink *sink, const SourceFile *file, int32_t line)
{
    return (Place){sink_ident(sink, "log", span_of(file->name)), line};
}

Place sink_place(const Sink *sink)
{
    return (Place){sink->file_ident, sink->line.number};
}
