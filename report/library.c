#include "report/library.h"

#include <ctype.h>

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Takes the next name or keyword off SQL, passing over comments. Empty at the end. */
static Span next_word(Span *sql)
{
    Span word = {0};

    while (!span_is_empty(*sql) && !is_in_name(sql->data[0]))
        *sql = span_from(*sql, span_starts_with(*sql, "--") ? span_until(*sql, "\n").length : 1);
    for (word.data = sql->data; word.length < sql->length && is_in_name(word.data[word.length]);)
        word.length++;
    *sql = span_from(*sql, word.length);
    return word;
}

static bool has_entry(const LibraryEntries *entries, const Definition *definition)
{
    array_each(entry, entries) {
        if (*entry == definition)
            return true;
    }
    return false;
}

/* A function may have several definitions of one name. */
static void add_named(LibraryEntries *entries, Span name, bool is_view)
{
    array_each(definition, definitions_in_order()) {
        if (span_equals(name, definition->name) && !has_entry(entries, definition) &&
            !span_starts_with(span_of(definition->module->path), "compat/") &&
            (strcmp(definition->kind, "VIEW") == 0) == is_view)
            array_push(entries, definition);
    }
}

/* Whether the SQL has a step of its own by that name, which hides a view. */
static bool has_step(Span sql, Span name)
{
    for (Span word; !span_is_empty(word = next_word(&sql));) {
        if (span_same(word, name) &&
            (span_starts_with(sql, " AS (") || span_starts_with(sql, " AS MATERIALIZED")))
            return true;
    }
    return false;
}

static void add_used_by(LibraryEntries *entries, Span sql)
{
    Span rest = sql, previous = {0};

    for (Span word; !span_is_empty(word = next_word(&rest)); previous = word) {
        bool is_table =
            span_equals_nocase(previous, "FROM") || span_equals_nocase(previous, "JOIN");

        if (span_starts_with(rest, "("))
            add_named(entries, word, false);
        else if (is_table && !has_step(sql, word))
            add_named(entries, word, true);
    }
}

LibraryEntries library_behind(const char *sql)
{
    LibraryEntries entries = {0};

    add_used_by(&entries, span_of(sql));
    for (size_t i = 0; i < entries.count; i++)
        add_used_by(&entries, entries.items[i]->text);
    return entries;
}

void library_add_as_comments(Buffer *out, const char *sql)
{
    LibraryEntries entries = library_behind(sql);

    if (entries.count > 0)
        buffer_add(out, "\n-- The query is built on these views and functions, which are installed "
                        "in the warehouse.\n");
    array_each(entry, &entries) {
        buffer_printf(out, "\n-- ==== %s, from %s\n", (*entry)->name, (*entry)->module->path);
        for (Span rest = (*entry)->text, line; span_next_line(&rest, &line);)
            buffer_printf(out, "--%s%.*s\n", span_is_empty(line) ? "" : " ", SPAN_ARGS(line));
    }
    free(entries.items);
}
