#include "parsers/common/local_clock.h"

/* How far times may go back, in one record and from one to the next, and still be in order. */
#define SLACK_IN_RECORD (2 * SECOND)
#define SLACK_IN_SEQUENCE (2 * MINUTE)

/* Logged lengths may be rounded. This is half of the smallest step that any zone's clocks take. */
#define SLACK_OF_LENGTH (15 * MINUTE)

/* One zone for each of the nights and hours at which many clocks change. */
static const char *const usual_zones[] = {
    "America/New_York", "Europe/Berlin",    "Europe/London",  "Europe/Helsinki", "Australia/Sydney",
    "Pacific/Auckland", "America/Santiago", "Asia/Jerusalem", "Africa/Cairo"};

/* One way to place the times of a record. */
typedef struct {
    int64_t ns[MOST_STAMPS];
    int misfits;       /* with what the record says of itself */
    int steps_back;    /* of sequences that were in order so far */
    int64_t extent_ns; /* from the first time to the last */
} Placing;

/* The earlier and the later instant that a stamp can mean, which are mostly the same. */
static void find_instants(const LocalClock *clock, const LoggedTime *stamp, int64_t instants[2])
{
    const char *zone = clock->zone ? clock->zone : clock->likely_zone;

    instants[0] = instants[1] = stamp->ns;
    if (zone == NULL || stamp->ns == NONE || stamp->is_instant)
        return;

    ZoneChange change = zone_change_near(zone, stamp->ns);
    int64_t if_before = stamp->ns - change.before_ns, if_after = stamp->ns - change.after_ns;
    bool can_be_before = if_before < change.at_ns, can_be_after = if_after >= change.at_ns;
    instants[0] = (can_be_before || !can_be_after ? if_before : if_after) + clock->shift_ns;
    instants[1] = (can_be_after ? if_after : if_before) + clock->shift_ns;
}

static bool goes_back(const Sequence *sequence, int64_t ns)
{
    return sequence != NULL && !sequence->is_unordered &&
           ns < sequence->latest_ns - SLACK_IN_SEQUENCE;
}

static void judge(Placing *placing, const LoggedTime *stamps, size_t count)
{
    int64_t first_ns = NONE, previous_ns = NONE, last_ns = placing->ns[count - 1];

    for (size_t i = 0; i < count; i++) {
        int64_t ns = placing->ns[i];

        if (ns == NONE)
            continue;
        placing->misfits += ns + SLACK_IN_RECORD < previous_ns;
        placing->misfits += last_ns != NONE && stamps[i].to_last_ns != NONE &&
                            llabs(last_ns - ns - stamps[i].to_last_ns) > SLACK_OF_LENGTH;
        placing->steps_back += goes_back(stamps[i].sequence, ns);
        first_ns = first_ns == NONE ? ns : first_ns;
        previous_ns = ns;
    }
    placing->extent_ns = previous_ns - first_ns;
}

static int compare_faults(const Placing *a, const Placing *b)
{
    return a->misfits != b->misfits ? a->misfits - b->misfits : a->steps_back - b->steps_back;
}

/* Of placings that fit equally well, the shortest is taken, and of those the earliest. */
static Placing best_placing(const LocalClock *clock, const LoggedTime *stamps, size_t count)
{
    int64_t instants[MOST_STAMPS][2];
    unsigned ambiguous = 0;
    Placing best = {0};

    for (size_t i = 0; i < count; i++) {
        find_instants(clock, &stamps[i], instants[i]);
        ambiguous |= (unsigned)(instants[i][0] != instants[i][1]) << i;
    }
    for (unsigned later_ones = 0; later_ones <= ambiguous; later_ones++) {
        Placing placing = {0};

        for (size_t i = 0; i < count; i++)
            placing.ns[i] = instants[i][later_ones >> i & 1];
        judge(&placing, stamps, count);

        int order = compare_faults(&placing, &best);
        if (later_ones == 0 || order < 0 || (order == 0 && placing.extent_ns < best.extent_ns))
            best = placing;
    }
    return best;
}

/* Adopts a zone in which a record fits better than it does in UTC, if there is one. */
static void look_for_change(LocalClock *clock, const LoggedTime *stamps, size_t count,
                            Placing *best)
{
    const LoggedTime *first = stamps;

    while (first < stamps + count && (first->ns == NONE || first->is_instant))
        first++;
    for (size_t i = 0; i < LENGTH(usual_zones) && first < stamps + count; i++) {
        LocalClock trial = {.likely_zone = usual_zones[i], .is_used = true};
        int64_t instants[2];

        find_instants(&trial, first, instants);
        trial.shift_ns = first->ns - instants[0];

        Placing placing = best_placing(&trial, stamps, count);
        if (compare_faults(&placing, best) < 0) {
            *best = placing;
            *clock = trial;
        }
    }
}

void local_clock_place(LocalClock *clock, LoggedTime *stamps, size_t count)
{
    Placing best = best_placing(clock, stamps, count);

    if (clock->zone == NULL && clock->likely_zone == NULL && best.misfits + best.steps_back > 0)
        look_for_change(clock, stamps, count, &best);
    for (size_t i = 0; i < count; i++) {
        Sequence *sequence = stamps[i].sequence;

        stamps[i].ns = best.ns[i];
        clock->is_used |= best.ns[i] != NONE && !stamps[i].is_instant;
        if (sequence != NULL && best.ns[i] != NONE) {
            sequence->is_unordered |= goes_back(sequence, best.ns[i]);
            sequence->latest_ns = later(sequence->latest_ns, best.ns[i]);
        }
    }
}

int64_t local_clock_read(LocalClock *clock, Sequence *sequence, int64_t reading_ns)
{
    LoggedTime stamp = {reading_ns, sequence, NONE};

    local_clock_place(clock, &stamp, 1);
    return stamp.ns;
}

void local_clock_tell(const LocalClock *clock, Sink *sink)
{
    if (clock->is_used && clock->zone == NULL)
        sink_note(sink, "zone",
                  "the time zone is unknown and UTC is assumed%s; give --tz if that is wrong",
                  clock->likely_zone ? ", with a change of the clocks where the times show one"
                                     : "");
}
