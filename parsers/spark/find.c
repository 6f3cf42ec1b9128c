/* Finds Spark's logs, single or rolling, and reads their lines. */
#include <fnmatch.h>
#include <inttypes.h>

#include "base/files.h"
#include "input/compression.h"
#include "input/unpack.h"
#include "parsers/spark/spark.h"

#define ROLLING_PREFIX "eventlog_v2_"
#define LINES_SEARCHED 1000

static bool starts_with_event(Span head)
{
    Span line = span_until(json_visible(head), "\n");

    if (!span_starts_with(line, "{") || !span_skip_past(&line, "\"Event\""))
        return false;
    line = span_until(line, ",");
    return span_contains(line, "SparkListener") || span_contains(line, "org.apache.spark") ||
           span_contains(line, "DBCEventLogging");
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
static int64_t number_in_name(Span name)
{
    int64_t number;
    return span_skip(&name, "events_") && span_to_int(span_until(name, "_"), &number) ? number
                                                                                      : NONE;
}

static int64_t part_number(const Entry *entry)
{
    return entry->is_file ? number_in_name(span_of(entry->name)) : NONE;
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

/* Databricks moves `eventlog` aside from time to time, as eventlog-2026-02-03--09-00.gz. */
static bool is_rolled_aside(const Entry *entry)
{
    return entry->is_file && fnmatch("eventlog-[0-9]*-[0-9]*-[0-9]*--[0-9]*", entry->name, 0) == 0;
}

static bool is_databricks_part(const Entry *entry)
{
    return is_rolled_aside(entry) ||
           (entry->is_file && span_equals(without_extensions(span_of(entry->name)), "eventlog"));
}

/* An unpacked copy of a part may lie beside it, and is listed just before. */
static bool repeats_part(const Source *source, const Entry *entry)
{
    return source->files.count > 0 &&
           span_same(without_extensions(span_of(array_last(&source->files)->name)),
                     without_extensions(span_of(entry->name)));
}

static void find_databricks(Folder *folder)
{
    bool ok = true, is_spark = false;

    array_each(entry, &folder->entries)
        is_spark |= is_rolled_aside(entry) && !entry->is_claimed &&
                    starts_with_event(folder_head(folder, entry));
    if (!is_spark)
        return;

    Source *source = folder_add_source(folder, &spark_parser, span_of(folder->name), &folder->site);
    for (int is_aside = 1; is_aside >= 0; is_aside--) {
        array_each(entry, &folder->entries) {
            if (!is_databricks_part(entry) || unpack_recognises(folder_head(folder, entry)))
                continue;
            if (is_rolled_aside(entry) == is_aside && !repeats_part(source, entry))
                ok = folder_add_file(folder, source, 0, entry->name) && ok;
            entry->is_claimed = true;
        }
    }
    if (ok)
        identify(source);
    else
        folder_drop_source(folder);
}

/* One part is of no use without the others, so naming it loads them all. */
static void find_beside_named_parts(Folder *folder)
{
    bool is_rolling = span_starts_with(span_of(folder->name), ROLLING_PREFIX), has_part = false;

    array_each(entry, &folder->entries)
        has_part |= is_databricks_part(entry);
    if (!is_rolling && !has_part)
        return;

    Folder whole = folder_reopen(folder);
    (is_rolling ? find_rolling : find_databricks)(&whole);
    array_each(source, &whole.sources)
        array_push(&folder->sources, *source);
    array_each(entry, &folder->entries)
        entry->is_claimed |= whole.sources.count > 0 &&
                             (is_rolling ? part_number(entry) != NONE : is_databricks_part(entry));
    whole.sources.count = 0;
    folder_free(&whole);
}

static void find(Folder *folder)
{
    if (folder->is_partial) {
        find_beside_named_parts(folder);
    } else {
        find_rolling(folder);
        find_databricks(folder);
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
            line.text = span_until(line.text, ",");
            line.text = starts_with_event(line.text) ? line.text : (Span){0};
            sink_reject_line(app->sink, file, line, reason);
        }
    }
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Application app = {sink, .start_ns = NONE, .stop_ns = NONE, .task_cores = 1};
    JsonReader *json = json_reader_new();

    (void)options;
    array_each(file, &source->files) {
        int64_t number = number_in_name(span_of(file->name));
        bool is_compacted = span_ends_with(span_of(file->name), ".compact");

        if (number > 0 && is_compacted)
            app.parts_read = number;
        else if (number > 0)
            application_start_part(&app, number);
        if (is_compacted)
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

const Parser spark_parser = {
    "spark", "Spark's event logs, single or rolling",
    wants,   find,
    parse,   .known_by = "a first line of JSON whose \"Event\" is one of Spark's listener events",
};
