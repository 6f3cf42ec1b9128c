#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define WIPE_LINE "\r\033[K"

static bool status_is_shown, is_muted;

void message_mute(bool mutes)
{
    is_muted = mutes;
}

static void print_line(const char *label, Span text)
{
    Buffer line = {0};

    status_clear();
    buffer_add(&line, label);
    text_add_printable(&line, text);
    fprintf(stderr, "%s\n", buffer_text(&line));
    buffer_free(&line);
}

void say(const char *format, ...)
{
    va_list args;
    char *text = NULL;

    if (is_muted)
        return;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length >= 0) {
        print_line("runsilo: ", span_of(text));
        free(text);
    }
}

/* Further lines stand under the first, so that a caret can point into one. */
static void print_field(const char *label, const char *text)
{
    Span rest = span_of(text), line;
    char *indent = xasprintf("%*s", (int)strlen(label), "");

    for (bool first = true; span_next_line(&rest, &line); first = false)
        print_line(first ? label : indent, line);
    free(indent);
}

void say_error(const Error *error)
{
    print_field("runsilo: error: ", error->message);
    print_field("runsilo: detail: ", error->detail);
    print_field("runsilo: hint: ", error->hint);
}

void status_show(const char *text)
{
    size_t columns, rows;
    Buffer line = {0};

    if (is_muted || !terminal_size(STDERR_FILENO, &columns, &rows))
        return;
    text_add_printable(&line, span_of(text));

    Span shown = text_fit(buffer_span(&line), columns - 1);
    fprintf(stderr, WIPE_LINE "%.*s", SPAN_ARGS(shown));
    status_is_shown = true;
    buffer_free(&line);
}

void status_clear(void)
{
    if (status_is_shown)
        fputs(WIPE_LINE, stderr);
    status_is_shown = false;
}

bool terminal_size(int fd, size_t *columns, size_t *rows)
{
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) != 0)
        return false;
    *columns = size.ws_col ? size.ws_col : 80;
    *rows = size.ws_row ? size.ws_row : 24;
    return true;
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
