/* Reads a run's lines. One file in order is streamed; anything else is merged in memory first. */
#include "parsers/netlogger/netlogger.h"

#include "base/message.h"
#include "parsers/netlogger/meaning.h"

typedef struct {
    int64_t time_ns;
    size_t order;
    Span text;
    Place place;
} Stored;

/* How often a line has come, in the last file that had it and in any one file. */
typedef struct {
    size_t file, count, most;
} Tally;

typedef struct {
    Sink *sink;
    const BpRun *run;
    BpLine line;
    Meaning meaning;

    bool is_merging, is_unique;
    ARRAY(Stored) stored;
    Arena arena;
    Dict hashes;
    ARRAY(Tally) tallies;
    size_t repeats;
} Reading;

static void emit_line(Reading *reading, int64_t time_ns, Place place)
{
    static const Pair none[1];
    BpLine *line = &reading->line;

    if (reading->run->system != NULL || line->has_own) {
        /* An exported event that names no place in the logs had none. */
        tuples_add(reading->sink, line, time_ns, reading->run->system ? (Place){0} : place);
        return;
    }

    Event event =
        event_named(line->name, KIND_NONE, time_ns, tuples_place(reading->sink, line, place));
    event.pairs = line->pairs.count ? line->pairs.items : none;
    event.pair_count = line->pairs.count;
    meaning_add(&reading->meaning, line, &event);
}

/* The same for lines that say the same, in whatever order and spelling. */
static uint64_t hash_line(const BpLine *line, int64_t time_ns)
{
    uint64_t hash = hash_bytes(DICT_KEY(time_ns)) + 3 * hash_bytes(line->name);

    array_each(pair, &line->pairs) {
        bool counts = !span_equals(pair->key, "rs.file") && !span_equals(pair->key, "rs.line");

        for (const Pair *after = pair + 1; after <= array_last(&line->pairs); after++)
            counts = counts && !span_same(after->key, pair->key);

        uint64_t parts[] = {hash_bytes(pair->key), hash_bytes(pair->value)};
        hash += counts ? hash_bytes(DICT_KEY(parts)) : 0;
    }
    return hash;
}

/* A file that is a copy of others, or holds them all, adds nothing to them. */
static bool is_repeat(Reading *reading, size_t file, uint64_t hash)
{
    bool added;
    int32_t number = dict_add(&reading->hashes, DICT_KEY(hash), &added);

    if (added)
        array_push(&reading->tallies, (Tally){file});

    Tally *tally = &reading->tallies.items[number - 1];
    tally->count = tally->file == file ? tally->count + 1 : 1;
    tally->file = file;

    bool is_unique = reading->is_unique && !(reading->run->has_earlier && file == 0);
    if (!added && (is_unique || tally->count <= tally->most)) {
        reading->repeats++;
        return true;
    }
    tally->most = tally->count;
    return false;
}

static void read_line(Reading *reading, size_t file, Span text)
{
    BpLine *line = &reading->line;
    int64_t time_ns;
    const char *mistake = bp_read(line, text, &time_ns);
    Place place = sink_place(reading->sink);

    if (mistake != NULL) {
        text = span_trim(text);
        if (!span_is_empty(text) && text.data[0] != '#' &&
            !(reading->is_merging && is_repeat(reading, file, hash_bytes(text))))
            sink_reject(reading->sink, "%s", mistake);
    } else if (!reading->is_merging) {
        emit_line(reading, time_ns, place);
    } else if (!is_repeat(reading, file,
                          span_equals(line->name, "rs.problem")
                              ? hash_bytes(span_trim(bp_value(line, "text")))
                              : hash_line(line, time_ns))) {
        reading->meaning.makes_tasks &= !is_about_jobs(line->name, line);
        array_push(&reading->stored, (Stored){time_ns, reading->stored.count,
                                              arena_span(&reading->arena, text), place});
    }
}

static int by_time(const void *left, const void *right)
{
    const Stored *a = left, *b = right;

    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns)
                                    : (a->order > b->order) - (a->order < b->order);
}

static void emit_stored(Reading *reading)
{
    if (reading->stored.count > 0)
        qsort(reading->stored.items, reading->stored.count, sizeof(Stored), by_time);
    array_each(stored, &reading->stored) {
        bp_split(&reading->line, stored->text);
        emit_line(reading, stored->time_ns, stored->place);
    }
    free(reading->stored.items);
    free(reading->tallies.items);
    dict_free(&reading->hashes);
    arena_free(&reading->arena);
}

static void parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    const BpRun *run = source->details;
    Reading reading = {sink, run, .meaning = {{sink}, !run->has_jobs}};

    reading.line.clock.zone = options->zone;
    reading.is_unique = options->drops_repeats;
    reading.is_merging =
        run->system == NULL && (source->files.count > 1 || run->is_unsorted || reading.is_unique);
    array_each(piece, &run->pieces) {
        if (piece == run->pieces.items || piece[-1].file != piece->file)
            sink_open(sink, &source->files.items[piece->file]);
        sink_select(sink, piece->range);
        for (Line text; sink_next_line(sink, &text);) {
            if (text.is_unterminated && run->is_cut)
                sink_reject(sink, "the file ends in the middle of this line");
            else
                read_line(&reading, piece->file, text.text);
        }
    }
    if (reading.repeats > 0)
        say("%s: %zu repeated line%s stored once", source->name, reading.repeats,
            reading.repeats == 1 ? " is" : "s are");
    emit_stored(&reading);
    local_clock_tell(&reading.line.clock, sink);
    if (run->has_jobs && !reading.meaning.jobs.has_graph)
        sink_note(sink, "edges", "no line gives the DAG's edges, so dependencies are unknown");
    meaning_finish(&reading.meaning);
    if (run->system == NULL) {
        sink_setting(sink, "spans_overlap", span_of("1"));
        sink_setting(sink, "uid_scope", span_of("netlogger"));
    }
    if (run->is_cut) {
        sink_note(sink, "cut", "the file ends before the rs.end line of this run");
        sink_setting(sink, "log_stops_short", span_of("yes"));
    }
    bp_line_free(&reading.line);
}

static bool wants(Span name, Span head)
{
    (void)name;
    return bp_recognises(head);
}

const Parser netlogger_parser = {
    .name = "netlogger",
    .looks_for = "NetLogger BP: lines of KEY=VALUE with ts and event",
    .wants = wants,
    .find = netlogger_find,
    .parse = parse,
    .known_by = "first lines with ts= and event= in them",
};
