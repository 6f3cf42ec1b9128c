#include "parsers/discover/refusal.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "parsers/described/described.h"
#include "parsers/discover/parsers.h"

#define MOST_TOLD 3

/* Files that people take for the log to load. Null if it is none of those. */
static const char *near_miss(Span name, Span head)
{
    if (is_macos_metadata(name))
        return "it holds only what macOS notes about another file";
    if (span_contains(head, "nextflow.cli.Launcher"))
        return "it is Nextflow's own log; load the trace file that -with-trace writes";
    if (span_contains(head, "Nextflow") && span_contains(head, "<html"))
        return "it is a page of Nextflow's; load the trace file that -with-trace writes";
    if (span_contains(head, "JOBID") && span_contains(head, "NODELIST(REASON)"))
        return "it is the output of squeue, which has no ends; load that of sacct";
    if (span_contains(head, " INFO SparkContext: "))
        return "it is a Spark driver's own log; load the one that spark.eventLog.enabled writes";
    if (span_starts_with(head, "PGDMP"))
        return "it is a pg_dump archive; `pg_restore -f dump.sql` makes a plain dump of it";
    if (span_ends_with(name, ".pftrace") || span_ends_with(name, ".perfetto-trace"))
        return "it is a Perfetto trace in protobuf; `traceconv json` makes a Chrome trace of it";
    return NULL;
}

/* A head may end inside a character. */
static bool is_text(Span head)
{
    const size_t longest_character = 4;
    return text_clean_length(head) + longest_character > head.length;
}

static const char *sort_of(Span head)
{
    Span visible = json_visible(head);

    if (span_is_empty(visible))
        return "empty";
    if (span_starts_with(head, "SQLite format 3"))
        return "an SQLite database";
    if (!is_text(head))
        return "not UTF-8 text";
    if (span_starts_with(visible, "{") || span_starts_with(visible, "[{"))
        return "JSON";
    return span_starts_with(visible, "<") ? "XML or HTML" : "text";
}

static bool explain(const Parser *only, Span name, Span head, Buffer *why)
{
    buffer_add(why, near_miss(name, head));
    for (const Parser *const *parser = parsers; *parser != NULL && why->length == 0; parser++) {
        if (is_text(head) && (only == NULL || only == *parser) && (*parser)->explain != NULL)
            (*parser)->explain(name, head, why);
    }
    return why->length > 0;
}

void refusals_add(Refusals *refusals, const Parser *only, Span shown, Span head)
{
    Span name = shown;
    Buffer why = {0};

    if (refusals->telling.count == MOST_TOLD)
        return;
    name = span_after_last(name, "/");
    if (refusals->not_text == NULL && !is_text(head) && near_miss(name, head) == NULL)
        refusals->not_text = xstrndup(shown.data, shown.length);

    Strings *list = explain(only, name, head, &why) ? &refusals->telling : &refusals->plain;
    if (why.length == 0 && only != NULL && only->known_by != NULL)
        buffer_printf(&why, "it is %s, and %s knows its files by %s", sort_of(head), only->name,
                      only->known_by);
    else if (why.length == 0)
        buffer_printf(&why, "it is %s, and of no format that runsilo knows", sort_of(head));
    if (list->count < MOST_TOLD)
        array_push(list, xasprintf("%.*s: %s", SPAN_ARGS(shown), buffer_text(&why)));
    buffer_free(&why);
}

void refusals_tell(const Refusals *refusals, const Parser *only, const char *path, Error *error)
{
    bool is_explained = refusals->telling.count > 0;
    const Strings *reasons = is_explained ? &refusals->telling : &refusals->plain;
    Buffer detail = {0};

    array_each(reason, reasons)
        buffer_printf(&detail, "%s\n", *reason);
    for (const Parser *const *parser = parsers; *parser != NULL && !is_explained; parser++) {
        if ((only == NULL || only == *parser) && (*parser)->name != NULL)
            buffer_printf(&detail, "looked for %s\n", (*parser)->looks_for);
    }
    if (!is_explained && (only == NULL || only->name == NULL))
        formats_list(&detail, true, "looked for ", "\n");
    error_set(error, "nothing to load in %s", path);
    error_detail(error, "%s", buffer_text(&detail));
    if (refusals->not_text != NULL && !is_explained)
        error_hint(error, "%s is not UTF-8 text; " ADVICE_ON_ENCODING, refusals->not_text,
                   refusals->not_text);
    else if (only == NULL && !is_explained)
        error_hint(error,
                   "a path is a log, a run's folder, a folder of runs, or a tar or zip archive; "
                   "--parser NAME --dry-run shows why a file is not of a format");
    buffer_free(&detail);
}

void refusals_free(Refusals *refusals)
{
    strings_free(&refusals->telling);
    strings_free(&refusals->plain);
    free(refusals->not_text);
    *refusals = (Refusals){0};
}
