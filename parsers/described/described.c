#include "parsers/described/described.h"

#include <fnmatch.h>

#include "base/assets.h"
#include "base/files.h"
#include "input/compression.h"
#include "input/unpack.h"
#include "parsers/described/reading.h"
#include "parsers/described/rows.h"
#include "parsers/described/samples.h"

typedef struct {
    LogFormat *format;
    bool is_own;
} Known;

static ARRAY(Known) known;
static const LogFormat *chosen;

static bool add_format(const char *path, Span text, bool is_own, Error *error)
{
    char *name = path_name(path);

    *strrchr(name, '.') = '\0';
    LogFormat *format = format_read(name, path, text, error);
    bool ok = format != NULL && samples_check(format, error);
    size_t at = 0;

    while (at < known.count && strcmp(known.items[at].format->name, name) != 0)
        at++;
    if (ok) {
        array_reach(&known, at, (Known){0});
        format_free(known.items[at].format);
        known.items[at] = (Known){format, is_own};
    } else {
        format_free(format);
    }
    free(name);
    return ok;
}

static bool add_path(const char *path, bool is_named, Error *error)
{
    Strings names = {0};
    Buffer text = {0};
    bool ok = true;

    if ((span_ends_with(span_of(path), ".yaml") || span_ends_with(span_of(path), ".yml")) &&
        !path_is_folder(path))
        ok = file_read(path, &text, error) && add_format(path, buffer_span(&text), true, error);
    else if (is_named)
        ok = folder_list(path, &names, error);
    array_each(name, &names) {
        char *inside = path_join(path, *name);

        ok = ok && (**name == '.' || add_path(inside, false, error));
        free(inside);
    }
    strings_free(&names);
    buffer_free(&text);
    return ok;
}

bool formats_open(const Words *folders, Error *error)
{
    Strings listed = paths_in_variable("RUNSILO_FORMATS");
    bool ok = true;

    for (const Asset *file = NULL; ok && (file = asset_next("formats/", file)) != NULL;)
        ok = add_format(file->path, span_of(file->text), false, error);
    array_each(folder, &listed)
        ok = ok && add_path(*folder, true, error);
    array_each(folder, folders)
        ok = ok && add_path(*folder, true, error);
    strings_free(&listed);
    return ok;
}

bool formats_are_open(void)
{
    return known.count > 0;
}

const Parser *formats_choose(const char *name)
{
    array_each(own, &known) {
        if (strcmp(own->format->name, name) == 0) {
            chosen = own->format;
            return own->is_own ? &own_formats_parser : &built_in_formats_parser;
        }
    }
    return NULL;
}

void formats_list(Buffer *out, bool as_titles, const char *before, const char *after)
{
    array_each(own, &known) {
        if (chosen == NULL || chosen == own->format)
            buffer_printf(out, "%s%s%s", before, as_titles ? own->format->title : own->format->name,
                          after);
    }
}

static bool has_fitting_name(const LogFormat *format, Span name)
{
    Span plain = name_without_compression(name);
    char *text = xstrndup(plain.data, plain.length);
    bool fits = format->globs.count == 0;

    array_each(glob, &format->globs)
        fits |= fnmatch(*glob, text, FNM_CASEFOLD) == 0;
    free(text);
    return fits;
}

static bool has_header(const LogFormat *format, Span head, Rows *rows)
{
    Matcher matcher = {format, {format}};
    Span line;

    for (int n = 0; !rows->layout && n < ROWS_BEFORE_HEADER && span_next_line(&head, &line); n++)
        rows_take(rows, &matcher, line);
    matcher_free(&matcher);
    return rows->layout != LAYOUT_UNKNOWN;
}

static bool has_known_line(const LogFormat *format, Span head)
{
    Matcher matcher = {format, {format}};
    bool is_seen = false;
    Span line;

    for (int n = 0; !is_seen && n < ROWS_BEFORE_HEADER && span_next_line(&head, &line); n++)
        is_seen = matcher_recognises(&matcher, line);
    matcher_free(&matcher);
    return is_seen;
}

static bool fits(const LogFormat *format, Span name, Span head)
{
    if (!has_fitting_name(format, name) ||
        (format->detect != NULL && pattern_match(format->detect, head, 0) != MATCH_YES))
        return false;
    if (format->columns.count == 0)
        return format->detect != NULL || has_known_line(format, head);

    Rows rows = {0};
    bool answer = has_header(format, head, &rows);
    rows_free(&rows);
    return answer;
}

/* A table with most of a format's columns is taken to be meant for it. */
static bool explain_format(const LogFormat *format, Span name, Span head, Buffer *why)
{
    Rows rows = {0};
    bool is_table = format->columns.count > 0,
         lacks_header = is_table && !has_header(format, head, &rows);
    bool is_near = lacks_header && 2 * rows.most_columns > format->columns.count;

    if (is_near || chosen == format) {
        buffer_printf(why, "it is not read as %s: ", format->title);
        if (!has_fitting_name(format, name))
            buffer_add(why, "its name matches none of the format's `files`");
        else if (lacks_header)
            rows_explain_no_header(&rows, format, why);
        else if (format->detect != NULL)
            buffer_add(why, "its start does not match the format's `detect`");
        else
            buffer_printf(why, "none of its first %d lines matches a rule", ROWS_BEFORE_HEADER);
    }
    rows_free(&rows);
    return is_near || chosen == format;
}

static bool explain(Span name, Span head, bool is_own, Buffer *why)
{
    array_each(own, &known) {
        if (own->is_own == is_own && (chosen == NULL || chosen == own->format) &&
            explain_format(own->format, name, head, why))
            return true;
    }
    return false;
}

static LogFormat *format_for(Span name, Span head, bool is_own, bool is_named)
{
    /* A format's own file has lines of that format, as samples. */
    if (span_ends_with(name, ".yaml") || span_ends_with(name, ".yml"))
        return NULL;
    array_each(own, &known) {
        if (own->is_own == is_own && (chosen == NULL || chosen == own->format) &&
            ((chosen != NULL && is_named) || fits(own->format, name, head)))
            return own->format;
    }
    return NULL;
}

static void find_for(Folder *folder, const Parser *parser)
{
    bool is_own = parser == &own_formats_parser, has_any = false;

    array_each(own, &known)
        has_any |= own->is_own == is_own;
    array_each(entry, &folder->entries) {
        if (!has_any || !entry->is_file || entry->is_claimed || folder_is_owned(folder))
            continue;

        Span head = folder_head(folder, entry);
        LogFormat *format = unpack_recognises(head) ? NULL
                                                    : format_for(span_of(entry->name), head, is_own,
                                                                 folder->is_partial);
        Source *source = format ? folder_add_lone_file(folder, entry, parser, NULL) : NULL;
        if (source != NULL) {
            source->details = format;
            source->system = format->system;
            source->format_id = format->id;
        }
    }
}

static bool wants_own(Span name, Span head)
{
    return format_for(name, head, true, false) != NULL;
}

static bool wants_built_in(Span name, Span head)
{
    return format_for(name, head, false, false) != NULL;
}

static bool explain_own(Span name, Span head, Buffer *why)
{
    return explain(name, head, true, why);
}

static bool explain_built_in(Span name, Span head, Buffer *why)
{
    return explain(name, head, false, why);
}

static void find_own(Folder *folder)
{
    find_for(folder, &own_formats_parser);
}

static void find_built_in(Folder *folder)
{
    find_for(folder, &built_in_formats_parser);
}

const Parser own_formats_parser = {
    NULL, NULL, wants_own, find_own, described_parse, .explain = explain_own};
const Parser built_in_formats_parser = {
    NULL, NULL, wants_built_in, find_built_in, described_parse, .explain = explain_built_in};
