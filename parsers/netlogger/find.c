/* Reads BP files through once, to learn which lines belong to which run. */
#include <inttypes.h>
#include <unistd.h>

#include "base/date.h"
#include "base/text.h"
#include "input/compression.h"
#include "input/spool.h"
#include "parsers/netlogger/meaning.h"
#include "parsers/netlogger/netlogger.h"

typedef struct {
    BpRun *run;
    Source source; /* gathers its uid, tags and size */
    bool is_partition;
    int64_t first_start_ns, last_start_ns;
    int64_t log_bytes; /* of the logs that tuples were made from */
    uint64_t first_hash;
} Found;

typedef struct {
    Dict keys;
    ARRAY(Found) found;
    ARRAY(size_t) found_by_key;
    BpLine line;

    /* In the file that is being read. */
    size_t file;
    Found *current;
    LineRange range; /* not yet given to a run */
} Survey;

static void run_free(void *details)
{
    BpRun *run = details;

    array_each(fd, &run->spools)
        close(*fd);
    free(run->spools.items);
    free(run->pieces.items);
    free(run->system);
    free(run->key);
    free(run);
}

static void end_piece(Survey *survey, int64_t position, int32_t next_line)
{
    if (survey->current == NULL)
        return;
    survey->range.to = position;
    array_push(&survey->current->run->pieces, (Piece){survey->file, survey->range});
    survey->current->source.bytes += position - survey->range.from;
    survey->range = (LineRange){position, 0, next_line};
}

static Found *add_found(Survey *survey, Span key, Span first_line)
{
    BpRun *run = xcalloc(1, sizeof(*run));

    run->key = xstrndup(key.data, key.length);
    array_push(&survey->found, (Found){run, .first_start_ns = NONE, .last_start_ns = NONE,
                                       .log_bytes = NONE, .first_hash = hash_bytes(first_line)});
    return array_last(&survey->found);
}

static char *own_value(const BpLine *line, const char *key)
{
    Buffer text = {0};

    if (span_is_empty(bp_value(line, "rs.encoded")))
        buffer_add_span(&text, bp_value(line, key));
    else
        text_add_percent_decoded(&text, bp_value(line, key));
    return buffer_take(&text);
}

static void begin_tuples(Survey *survey, Line text, int64_t position)
{
    const BpLine *line = &survey->line;
    char *name = own_value(line, "name");

    end_piece(survey, position, text.number);

    Found *found = survey->current = add_found(survey, span_of(name), text.text);
    found->run->system = own_value(line, "system");
    found->run->is_cut = true;
    found->source.uid = own_value(line, "uid");
    found->log_bytes = bp_int(line, "log_bytes");
    /* Exports did not say their format before version 4. */
    found->source.tuples_format = later(bp_int(line, "format"), 3);
    free(name);
}

static void survey_tuples(Survey *survey)
{
    const BpLine *line = &survey->line;
    Found *found = survey->current;

    if (span_equals(line->name, "rs.tag")) {
        array_push(&found->source.tags, own_value(line, "key"));
        array_push(&found->source.tags, own_value(line, "value"));
    }
    if (span_equals(line->name, "rs.end"))
        found->run->is_cut = false;
}

static void switch_run(Survey *survey, Line text, int64_t position)
{
    Span partition = bp_value(&survey->line, "p.id");
    Span key = span_is_empty(partition) ? bp_value(&survey->line, "xwf.id") : partition;
    Found *current = survey->current;
    bool added;

    if (span_is_empty(key) ||
        (current && !current->run->system && span_equals(key, current->run->key)))
        return;
    end_piece(survey, position, text.number);

    int32_t number = dict_add(&survey->keys, key, &added);
    if (added) {
        array_push(&survey->found_by_key, survey->found.count);
        add_found(survey, key, text.text)->is_partition = !span_is_empty(partition);
    }
    survey->current = &survey->found.items[survey->found_by_key.items[number - 1]];
}

/* Lines are never quite in order. They are near enough if things start in order. */
static bool shows_order(Span name, bool is_about_job)
{
    return is_about_job ? span_ends_with(name, ".submit") || span_ends_with(name, ".submit.end")
                        : span_ends_with(name, ".start") || span_ends_with(name, ".end");
}

/* Whether a line surely adds nothing to what is known of the current run. */
static bool is_routine(const Found *current, Span text)
{
    if (current == NULL || !(current->run->is_cut || current->run->has_jobs))
        return false;

    BpGlance glance = bp_glance(text);
    Span name = glance.name,
         key = span_is_empty(glance.partition) ? glance.workflow : glance.partition;
    if (current->run->is_cut)
        return !span_is_empty(name) && !span_starts_with(name, "rs.");
    return (span_starts_with(name, "pegasus.") || span_starts_with(name, "stampede.")) &&
           !shows_order(name, true) && !span_is_empty(key) && span_equals(key, current->run->key);
}

static void check_order(Found *found, const BpLine *line, bool is_about_job)
{
    int64_t time_ns;

    if (!shows_order(line->name, is_about_job) || !date_read_instant(line->ts, &time_ns))
        return;
    found->run->is_unsorted |= time_ns < found->last_start_ns;
    found->last_start_ns = later(found->last_start_ns, time_ns);
    found->first_start_ns =
        found->first_start_ns == NONE ? time_ns : earlier(found->first_start_ns, time_ns);
}

static bool survey_file(Survey *survey, const char *path, Error *error)
{
    Reader *reader = reader_open(path, error);
    Found keyless = {&(BpRun){0}, .first_start_ns = NONE, .last_start_ns = NONE};
    int64_t position = 0;

    if (reader == NULL)
        return false;
    survey->current = NULL;
    survey->range = (LineRange){0, 0, 1};
    for (Line text; reader_next_line(reader, &text); position = reader_position(reader)) {
        if (is_routine(survey->current, text.text) || bp_split(&survey->line, text.text) != NULL)
            continue;
        if (span_equals(survey->line.name, "rs.run"))
            begin_tuples(survey, text, position);
        if (survey->current != NULL && survey->current->run->is_cut) {
            survey_tuples(survey);
            continue;
        }
        switch_run(survey, text, position);

        Found *found = survey->current ? survey->current : &keyless;
        bool is_about_job = is_about_jobs(survey->line.name, &survey->line);
        found->run->has_jobs |= is_about_job;
        found->first_hash = found->first_hash ? found->first_hash : hash_bytes(text.text);
        check_order(found, &survey->line, is_about_job);
    }
    if (survey->current == NULL && keyless.first_hash != 0) {
        survey->current = add_found(survey, span_of(""), (Span){0});
        survey->current->first_hash = keyless.first_hash;
        survey->current->run->has_jobs = keyless.run->has_jobs;
        survey->current->run->is_unsorted = keyless.run->is_unsorted;
    }
    end_piece(survey, position, 0);
    return reader_close(reader, error);
}

static char *identify(const Found *found)
{
    const char *key = found->run->key;

    /* Every experiment has its PID1. */
    if (found->is_partition && found->first_start_ns != NONE)
        return xasprintf("%s@%" PRId64, key, found->first_start_ns);
    if (found->is_partition || *key == '\0')
        return xasprintf("%s@%016" PRIx64, key, found->first_hash);
    return xstrdup(key);
}

/* What the names of a run's files have in common, or else its folder's name. */
static Span stem_of(const Folder *folder, const Source *source)
{
    Span stem = name_stem(span_of(source->files.items[0].name));

    array_each(file, &source->files) {
        size_t same = 0;

        while (same < stem.length && stem.data[same] == file->name[same])
            same++;
        while (same < stem.length && same > 0 && !strchr("-_.", stem.data[same]))
            same--;
        stem.length = same;
    }
    return span_is_empty(stem) ? span_of(folder->name) : stem;
}

static void name_source(const Folder *folder, Source *source, bool is_alone)
{
    const BpRun *run = source->details;
    Span stem = stem_of(folder, source);

    free(source->name);
    if (is_alone || *run->key == '\0') {
        source->name = xstrndup(stem.data, stem.length);
    } else if (run->system != NULL) {
        source->name = xstrdup(run->key);
        source->top_length = strcspn(run->key, "/");
    } else {
        source->name = xasprintf("%.*s/%s", SPAN_ARGS(stem), run->key);
        source->top_length = stem.length;
    }
}

static void add_file(Source *source, size_t at, const SourceFile *file)
{
    SourceFile copy = {0, xstrdup(file->path), xstrdup(file->name), xstrdup(file->shown)};

    array_push(&source->files, copy);
    memmove(source->files.items + at + 1, source->files.items + at,
            (source->files.count - 1 - at) * sizeof(copy));
    source->files.items[at] = copy;
}

static void add_source(Folder *folder, Found *found, const SourceFile *files, const size_t *runs_in)
{
    BpRun *run = found->run;
    size_t first = run->pieces.items[0].file, last = SIZE_MAX;
    bool is_one_file = first == array_last(&run->pieces)->file, is_alone = true;
    Site site = site_inside(&folder->site, files[first].name);
    Source *source = folder_add_source(folder, &netlogger_parser, span_of(""),
                                       is_one_file ? &site : &folder->site);

    array_each(piece, &run->pieces) {
        if (piece->file != last)
            add_file(source, source->files.count, &files[piece->file]);
        last = piece->file;
        is_alone = is_alone && runs_in[last] == 1;
        piece->file = source->files.count - 1;
    }
    source->details = run;
    source->free_details = run_free;
    source->tags = found->source.tags;
    source->tuples_format = found->source.tuples_format;
    source->uid = run->system ? found->source.uid : identify(found);
    if (run->system == NULL && *run->key != '\0' && !found->is_partition)
        source_prove_by(source, source->uid);
    /* A file of several runs changes with any of them. */
    array_each(file, &source->files) {
        if (is_alone)
            source_watch_file(file);
    }
    source->system = run->system ? run->system : source->system;
    /* Tuples are no longer or shorter a copy than the logs that they were made from. */
    source->bytes = found->log_bytes == NONE ? found->source.bytes
                    : run->is_cut            ? earlier(found->source.bytes, found->log_bytes - 1)
                                             : found->log_bytes;
    if (found->is_partition)
        source_add_tag(source, span_of("p.id"), span_of(run->key));
    name_source(folder, source, is_alone);
    site_free(&site);
}

/* Runs are read by position, so a compressed file is first copied out. */
static void survey_files(Survey *survey, Folder *folder, SourceFile *files, size_t count,
                         Spool *spools)
{
    for (survey->file = 0; survey->file < count; survey->file++) {
        SourceFile *file = &files[survey->file];
        Spool *spool = &spools[survey->file];
        bool is_plain = strcmp(file->path, "-") != 0 && !path_is_compressed(file->path);
        Error error;

        spool->fd = -1;
        if (!is_plain && !spool_make(spool, file->path, &error)) {
            array_push(&folder->failures, error);
            continue;
        }
        file->path = is_plain ? file->path : spool->path;
        if (!survey_file(survey, file->path, &error))
            array_push(&folder->failures, error);
    }
}

void netlogger_add_runs(Folder *folder, const SourceFile *given, size_t count)
{
    SourceFile *files = memcpy(xcalloc(count, sizeof(*files)), given, count * sizeof(*files));
    Spool *spools = xcalloc(count, sizeof(*spools));
    size_t *runs_in = xcalloc(count, sizeof(*runs_in));
    Survey survey = {0};

    survey_files(&survey, folder, files, count, spools);
    array_each(found, &survey.found) {
        array_each(piece, &found->run->pieces)
            runs_in[piece->file] +=
                piece == found->run->pieces.items || piece[-1].file != piece->file;
    }
    for (size_t i = 0; i < count; i++) {
        if (spools[i].fd >= 0 && survey.found.count > 0)
            array_push(&survey.found.items[0].run->spools, spools[i].fd);
        else if (spools[i].fd >= 0)
            close(spools[i].fd);
    }
    array_each(found, &survey.found)
        add_source(folder, found, files, runs_in);
    bp_line_free(&survey.line);
    dict_free(&survey.keys);
    free(survey.found.items);
    free(survey.found_by_key.items);
    free(runs_in);
    free(spools);
    free(files);
}

void netlogger_add_earlier(Source *source, const SourceFile *file)
{
    BpRun *run = source->details;
    Piece piece = {0, {0, file->bytes, 1}};

    add_file(source, 0, file);
    array_each(own, &run->pieces)
        own->file++;
    array_push(&run->pieces, piece);
    memmove(run->pieces.items + 1, run->pieces.items, (run->pieces.count - 1) * sizeof(piece));
    run->pieces.items[0] = piece;
    run->has_earlier = true;
    source->bytes += file->bytes;
}

void netlogger_find(Folder *folder)
{
    Source list = {.location = xstrdup(folder->site.location)};

    array_each(entry, &folder->entries) {
        if (!entry->is_claimed && bp_recognises(folder_head(folder, entry))) {
            folder_list_file(folder, &list, 0, entry->name, 0);
            entry->is_claimed = true;
        }
    }
    if (list.files.count > 0)
        netlogger_add_runs(folder, list.files.items, list.files.count);
    source_free(&list);
}
