/* Finds Spark's logs, single or rolling, and reads their lines. */
#include <inttypes.h>

#include "base/files.h"
#include "input/compression.h"
#include "parsers/spark/spark.h"

#define ROLLING_PREFIX "eventlog_v2_"
#define LINES_SEARCHED 1000

static bool starts_with_event(Span head)
{
    head = json_visible(head);
    if (!span_skip(&head, "{"))
        return false;
    head = span_until(span_trim(head), ",");
    return span_starts_with(head, "\"Event\"") &&
           (span_contains(head, "SparkListener") || span_contains(head, "org.apache.spark"));
}

static bool wants(Span name, Span head)
{
    return starts_with_event(head) || span_starts_with(name, "events_");
}

/* The application's id, attempt and start; or failing those, the name that Spark gave the log. */
static void identify(Source *source)
{
    Error ignored; /* the parser meets it again */
    Reader *reader = reader_open(source->files.items[0].path, &ignored);
    JsonReader *json = json_reader_new();
    char *uid = NULL;
    Line line;

    while (reader != NULL && uid == NULL && reader_next_line(reader, &line) &&
           line.number < LINES_SEARCHED) {
        const Json *event = span_contains(line.text, "\"SparkListenerApplicationStart\"")
                                ? json_parse(json, line.text)
                                : NULL;

        if (event != NULL)
            uid = xasprintf("%.*s_%.*s@%.*s", SPAN_ARGS(json_text(event, "App ID")),
                            SPAN_ARGS(json_text(event, "App Attempt ID")),
                            SPAN_ARGS(json_text(event, "Timestamp")));
    }
    if (reader != NULL)
        reader_close(reader, &ignored);
    json_reader_free(json);
    if (uid != NULL)
        source_prove_by(source, uid);
    source->uid = uid ? uid : xstrdup(source->name);
}

static Span without_extensions(Span name)
{
    static const char *const codecs[] = {".zstd", ".snappy", ".lzf", ".json"};

    name = name_without_compression(name);
    span_drop(&name, ".inprogress");
    for (size_t i = 0; i < LENGTH(codecs); i++)
        span_drop(&name, codecs[i]);
    return name_without_compression(name);
}

/* The N of events_N_APP, or NONE. */
static int64_t part_number(const Entry *entry)
{
    Span name = span_of(entry->name);
    int64_t number;

    return entry->is_file && span_skip(&name, "events_") &&
                   span_to_int(span_until(name, "_"), &number)
               ? number
               : NONE;
}

static bool is_compact(const Entry *entry)
{
    return span_ends_with(span_of(entry->name), ".compact");
}

/* The folder lists its parts in numeric order. A compacted one replaces all up to its number. */
static void find_rolling(Folder *folder)
{
    int64_t compacted = NONE;
    bool ok = true, is_spark = false;

    array_each(entry, &folder->entries) {
        if (part_number(entry) != NONE && !entry->is_claimed) {
            is_spark |= starts_with_event(folder_head(folder, entry));
            compacted = is_compact(entry) ? part_number(entry) : compacted;
        }
    }
    if (!is_spark)
        return;

    Source *source = folder_add_source(folder, &spark_parser, span_of(folder->name), &folder->site);
    array_each(entry, &folder->entries) {
        int64_t number = part_number(entry);

        if (number != NONE && (number > compacted || (number == compacted && is_compact(entry))))
            ok = folder_add_file(folder, source, 0, entry->name) && ok;
        entry->is_claimed |= number != NONE || span_starts_with(span_of(entry->name), "appstatus_");
    }
    if (ok)
        identify(source);
    else
        folder_drop_source(folder);
}

static void find(Folder *folder)
{
    if (!folder->is_partial) {
        find_rolling(folder);
    } else if (span_starts_with(span_of(folder->name), ROLLING_PREFIX)) {
        /* One part is of no use without the others. */
        Folder whole = folder_reopen(folder);

        find_rolling(&whole);
        array_each(source, &whole.sources)
            array_push(&folder->sources, *source);
        array_each(entry, &folder->entries)
            entry->is_claimed |= whole.sources.count > 0 && part_number(entry) != NONE;
        whole.sources.count = 0;
        folder_free(&whole);
    }
    array_each(entry, &folder->entries) {
        if (!entry->is_file || entry->is_claimed || !starts_with_event(folder_head(folder, entry)))
            continue;

        Site site = site_inside(&folder->site, entry->name);
        Source *source = folder_add_source(folder, &spark_parser,
                                           without_extensions(span_of(entry->name)), &site);

        entry->is_claimed = true;
        if (folder_add_file(folder, source, 0, entry->name))
            identify(source);
        else
            folder_drop_source(folder);
        site_free(&site);
    }
}

static void read_lines(Application *app, const SourceFile *file, JsonReader *json)
{
    sink_open(app->sink, file);
    for (Line line; sink_next_line(app->sink, &line);) {
        const Json *event = json_parse(json, line.text);
        const char *reason = line.is_unterminated ? "the log stops inside this line"
                             : event == NULL      ? json_fault(json)
                                                  : "expected an object with an \"Event\"";

        if (json_member(event, "Event") != NULL) {
            application_add_event(app, event);
        } else if (!span_is_empty(span_trim(line.text))) {
            /* The rest of it may hold a password. */
            line.text = starts_with_event(line.text) ? span_until(line.text, ",") : (Span){0};
            sink_reject_line(app->sink, file, line, reason);
        }
    }
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Application app = {sink, .start_ns = NONE, .stop_ns = NONE};
    JsonReader *json = json_reader_new();

    (void)options;
    array_each(file, &source->files) {
        if (span_ends_with(span_of(file->name), ".compact"))
            sink_note(sink, "compacted",
                      "Spark has compacted this log, which drops the jobs that had finished");
        read_lines(&app, file, json);
    }
    application_emit(&app);
    sink_setting(sink, "phases_are_lengths", span_of("1"));
    /* Any driver needs some seconds to start its JVM and plan its first job. */
    sink_setting(sink, "usual_startup_s", span_of("5"));
    application_free(&app);
    json_reader_free(json);
}

const Parser spark_parser = {"spark", "Spark's event logs, single or rolling", wants, find, parse};
