#include "parsers/taskvine/debug_clock.h"

#include "base/date.h"
#include "parsers/common/local_clock.h"

/* Daylight saving steps by half an hour at least. */
#define SMALLEST_STEP (25 * MINUTE)

/* The most that two lines about one act lie apart, should a disk stall between them. */
#define TWIN_TOLERANCE MINUTE

static int64_t worker_time(Span text)
{
    Span host, address;
    Completion completion;

    if (span_skip(&text, "rx from ") && debug_take_worker(&text, &host, &address) &&
        (span_skip(&text, "complete ") || span_skip(&text, "result ")) &&
        debug_read_completion(text, &completion))
        return completion.end_ns;
    return 0;
}

/* From 7.17: "manager timezone at startup: local_time=... tz_abbr=CEST tz_offset=+0200". */
static bool read_stated_offset(const DebugLine *line, int64_t *offset_ns)
{
    Span text = line->text;
    Date date = {0};

    if (line->is_command || !span_skip(&text, "manager timezone at startup: ") ||
        !span_skip_past(&text, "tz_offset=") || !date_take_zone(&text, &date) || !date.has_zone)
        return false;
    *offset_ns = date.offset_ns;
    return true;
}

static void survey_line(DebugSurvey *survey, const DebugLine *line, int32_t number, int64_t jump_ns)
{
    if (line->starts_manager) {
        survey->pid = line->pid;
        survey->stretches.count = 0;
    }
    if (survey->pid == 0)
        return;
    if (survey->stretches.count == 0 || llabs(jump_ns) >= SMALLEST_STEP)
        array_push(&survey->stretches, (Stretch){number, line->local_ns, jump_ns, NONE});

    Stretch *stretch = array_last(&survey->stretches);
    if (read_stated_offset(line, &stretch->offset_ns))
        return;

    int64_t reported_ns = stretch->offset_ns == NONE ? worker_time(line->text) : 0;
    if (reported_ns != 0 && llabs(line->local_ns - reported_ns) < 15 * HOUR)
        stretch->offset_ns = zone_round(line->local_ns - reported_ns);
}

bool debug_survey(const char *path, DebugSurvey *survey, Error *error)
{
    Reader *reader = reader_open(path, error);
    DebugLine stamped = {0};
    Line line;

    *survey = (DebugSurvey){0};
    if (reader == NULL)
        return false;
    for (int64_t before_ns = 0; reader_next_line(reader, &line);) {
        if (debug_line_read(&stamped, line.text)) {
            survey_line(survey, &stamped, line.number, stamped.local_ns - before_ns);
            before_ns = stamped.local_ns;
        }
    }
    return reader_close(reader, error);
}

/* NONE if the log does not show its zone. */
static int64_t first_offset(const DebugSurvey *survey)
{
    array_each(stretch, &survey->stretches) {
        if (stretch->offset_ns != NONE)
            return stretch->offset_ns;
    }
    return NONE;
}

static void settle_by_clock(VineRun *run, DebugSurvey *survey)
{
    LocalClock clock = {run->options->zone};
    int64_t offset_ns = NONE;

    array_each(stretch, &survey->stretches) {
        Sequence lines = {offset_ns == NONE ? 0 : stretch->local_ns - stretch->jump_ns - offset_ns};

        offset_ns = stretch->local_ns - local_clock_read(&clock, &lines, stretch->local_ns);
        stretch->offset_ns = offset_ns;
    }
    local_clock_tell(&clock, run->sink);
}

static void settle_offsets(VineRun *run, DebugSurvey *survey)
{
    int64_t offset_ns = first_offset(survey);

    if (run->options->zone != NULL || offset_ns == NONE) {
        settle_by_clock(run, survey);
        return;
    }
    array_each(stretch, &survey->stretches) {
        if (stretch->offset_ns != NONE)
            offset_ns = stretch->offset_ns;
        else if (stretch != survey->stretches.items && stretch->jump_ns < 0)
            offset_ns += zone_round(stretch->jump_ns);
        stretch->offset_ns = offset_ns;
    }
}

/* How far two stamps are from meaning one instant, in the zone that fits them best. */
static int64_t disagreement(int64_t local_ns, int64_t twin_ns)
{
    int64_t ahead = local_ns - twin_ns;
    return llabs(ahead) < 15 * HOUR ? llabs(ahead - zone_round(ahead)) : INT64_MAX;
}

bool debug_clock_agrees(int64_t local_ns, int64_t twin_ns)
{
    return disagreement(local_ns, twin_ns) < TWIN_TOLERANCE;
}

/* One program can start several managers within a second, so the closest of them is taken. */
static bool find_start(const VineRun *run, const char *path, int32_t *first_line, Error *error)
{
    Reader *reader = reader_open(path, error);
    int64_t best = TWIN_TOLERANCE;
    DebugLine stamped = {0};
    Line line;

    if (reader == NULL)
        return false;
    while (best > 2 * DEBUG_TICK && reader_next_line(reader, &line)) {
        if (debug_line_read(&stamped, line.text) && stamped.starts_manager &&
            stamped.pid == run->pid && disagreement(stamped.local_ns, run->started.ns) < best) {
            best = disagreement(stamped.local_ns, run->started.ns);
            *first_line = line.number;
        }
    }
    return reader_close(reader, error);
}

DebugClock debug_clock_start(VineRun *run, const SourceFile *file)
{
    DebugClock clock = {.run = run};
    Error error;

    if (run->pid != 0 ? !find_start(run, file->path, &clock.first_line, &error)
                      : !debug_survey(file->path, &clock.survey, &error))
        sink_fail(run->sink, &error);
    if (clock.survey.stretches.count > 0) {
        clock.first_line = clock.survey.stretches.items[0].first_line;
        settle_offsets(run, &clock.survey);
    }
    return clock;
}

void debug_clock_set(DebugClock *clock, const DebugLine *line, int64_t twin_ns)
{
    clock->offset_ns = zone_round(line->local_ns - twin_ns);
    clock->floor_ns = later(clock->floor_ns, twin_ns);
}

/* The next change of state in transactions, which debug has not reached. */
static int64_t ceiling(DebugClock *clock)
{
    for (; clock->next_milestone < clock->run->milestones.count; clock->next_milestone++) {
        int64_t milestone = *spilling_at(&clock->run->milestones, clock->next_milestone);

        if (milestone > clock->floor_ns)
            return milestone;
    }
    return INT64_MAX;
}

int64_t debug_clock_read(DebugClock *clock, const DebugLine *line, int32_t number)
{
    const Stretch *stretches = clock->survey.stretches.items;

    while (clock->next_stretch < clock->survey.stretches.count &&
           stretches[clock->next_stretch].first_line <= number)
        clock->offset_ns = stretches[clock->next_stretch++].offset_ns;

    /* A line far outside the records on either side of it shows that the zone has stepped. */
    int64_t ceiling_ns = ceiling(clock);
    int64_t ns = line->local_ns - clock->offset_ns;
    int64_t beyond_ns = ns - later(clock->floor_ns, earlier(ns, ceiling_ns));
    if (llabs(beyond_ns) >= SMALLEST_STEP) {
        clock->offset_ns += zone_round(beyond_ns);
        ns = line->local_ns - clock->offset_ns;
    }
    ns = later(clock->floor_ns, earlier(ns, ceiling_ns));
    if (ceiling_ns == INT64_MAX)
        clock->floor_ns = ns;
    return ns;
}

void debug_clock_free(DebugClock *clock)
{
    free(clock->survey.stretches.items);
}
