#include "base/sql_header.h"

#include "base/buffer.h"

#define FENCE "-- ---"

/* Takes the header off `text`. The YAML has no "-- ", and the same line numbers as in the file. */
static bool extract_yaml(const YamlFile *file, Span *text, Buffer *yaml)
{
    Span rest = *text, line = {0};
    int number = 0;

    while (span_next_line(&rest, &line) && (number++, span_is_empty(span_trim(line))))
        buffer_add_char(yaml, '\n');
    if (!span_equals(span_trim(line), FENCE))
        return true;
    for (buffer_add_char(yaml, '\n'); number++, span_next_line(&rest, &line);) {
        if (span_equals(span_trim(line), FENCE)) {
            *text = rest;
            return true;
        }
        if (!span_skip(&line, "--") && !span_is_empty(span_trim(line)))
            break;
        span_skip(&line, " ");
        buffer_printf(yaml, "%.*s\n", SPAN_ARGS(line));
    }
    return fail(file->error, "%s:%d: the header must end with a line of \"" FENCE "\"", file->path,
                number);
}

bool sql_header_read(YamlFile *file, Span text, YamlMemberReader *read, void *context, Span *body)
{
    Buffer yaml = {0};
    bool ok = extract_yaml(file, &text, &yaml) && yaml_open(file, buffer_span(&yaml), "the header");

    if (ok) {
        const yaml_node_t *top = yaml_top(file);

        ok = top == NULL || yaml_read_mapping(file, top, read, context);
        yaml_close(file);
    }
    if (body != NULL)
        *body = text;
    buffer_free(&yaml);
    return ok;
}
