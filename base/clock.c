#include "base/clock.h"

#include <sys/stat.h>
#include <time.h>

#include "base/dict.h"

/* False if there is no such day. A log's lines are mostly of one day, so the last is remembered. */
static bool find_midnight(CivilTime civil, int64_t *ns)
{
    static _Thread_local CivilTime last_day;
    static _Thread_local int64_t last_midnight_ns;

    if (civil.day != last_day.day || civil.month != last_day.month || civil.year != last_day.year) {
        struct tm day = {
            .tm_year = civil.year - 1900, .tm_mon = civil.month - 1, .tm_mday = civil.day};
        time_t midnight = timegm(&day);

        if (day.tm_mday != civil.day || day.tm_mon != civil.month - 1)
            return false;
        last_day = civil;
        last_midnight_ns = midnight * SECOND;
    }
    *ns = last_midnight_ns;
    return true;
}

bool clock_from_civil(CivilTime civil, int64_t *ns)
{
    if (civil.year < 1970 || civil.year > 2099 || civil.hour < 0 || civil.hour > 23 ||
        civil.minute < 0 || civil.minute > 59 || civil.second < 0 || civil.second > 60 ||
        !find_midnight(civil, ns))
        return false;
    *ns += civil.hour * HOUR + civil.minute * MINUTE + civil.second * SECOND;
    return true;
}

/* Appends `width` digits and then a character. printf would take half the time of `parse`. */
static void add_digits(Buffer *out, int64_t number, size_t width, char after)
{
    char text[10];

    text[width] = after;
    for (size_t at = width; at-- > 0; number /= 10)
        text[at] = (char)('0' + number % 10);
    buffer_add_bytes(out, text, width + 1);
}

void clock_add_iso(Buffer *out, int64_t ns)
{
    int64_t fraction = (ns % SECOND + SECOND) % SECOND;
    time_t seconds = (time_t)(ns / SECOND - (ns % SECOND < 0));
    struct tm utc;

    gmtime_r(&seconds, &utc);
    add_digits(out, utc.tm_year + 1900, 4, '-');
    add_digits(out, utc.tm_mon + 1, 2, '-');
    add_digits(out, utc.tm_mday, 2, 'T');
    add_digits(out, utc.tm_hour, 2, ':');
    add_digits(out, utc.tm_min, 2, ':');
    add_digits(out, utc.tm_sec, 2, '.');
    if (fraction % MICROSECOND == 0)
        add_digits(out, fraction / MICROSECOND, 6, 'Z');
    else
        add_digits(out, fraction, 9, 'Z');
}

/* UTC, Z, +HH, +HHMM or +HH:MM. */
static bool fixed_offset(const char *zone, int64_t *offset)
{
    Span text = span_of(zone);
    int64_t hours, minutes = 0;

    *offset = 0;
    if (span_equals(text, "UTC") || span_equals(text, "Z"))
        return true;

    bool is_west = span_skip(&text, "-");
    if ((!is_west && !span_skip(&text, "+")) || text.length < 2 ||
        !span_to_int((Span){text.data, 2}, &hours))
        return false;
    text = span_from(text, 2);
    span_skip(&text, ":");
    if (!span_is_empty(text) && (text.length != 2 || !span_to_int(text, &minutes)))
        return false;
    *offset = (is_west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return hours >= 0 && hours <= 14 && minutes >= 0 && minutes < 60;
}

bool zone_is_known(const char *zone)
{
    const char *folder = getenv("TZDIR");
    struct stat status;
    int64_t offset;

    if (fixed_offset(zone, &offset))
        return true;

    /* The C library takes an unknown name for UTC, so look for the zone's file. */
    char *path = xasprintf("%s/%s", folder ? folder : "/usr/share/zoneinfo", zone);
    bool found = strchr(zone, '.') == NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    free(path);
    return found;
}

static void use_zone(const char *zone)
{
    if (zone != NULL)
        setenv("TZ", zone, 1);
    else
        unsetenv("TZ");
    tzset();
}

static int64_t offset_at(time_t instant)
{
    struct tm reading;
    return localtime_r(&instant, &reading) ? reading.tm_gmtoff * SECOND : 0;
}

static ZoneChange find_change(const char *zone, time_t from, time_t to)
{
    const char *own = getenv("TZ");
    char *saved = own ? xstrdup(own) : NULL;

    use_zone(zone);

    ZoneChange change = {0, offset_at(from), offset_at(to)};
    while (change.before_ns != change.after_ns && to - from > 1) {
        time_t middle = from + (to - from) / 2;
        *(offset_at(middle) == change.before_ns ? &from : &to) = middle;
    }
    change.at_ns = to * SECOND;
    use_zone(saved);
    free(saved);
    return change;
}

/* The C library reads a zone's file each time that TZ changes, so answers are remembered. */
ZoneChange zone_change_near(const char *zone, int64_t ns)
{
    static _Thread_local struct {
        uint64_t key;
        ZoneChange change;
    } known[512];
    int64_t day = ns / DAY, offset;

    if (fixed_offset(zone, &offset))
        return (ZoneChange){ns, offset, offset};

    uint64_t key = hash_bytes(span_of(zone)) + (uint64_t)day;
    size_t slot = key % LENGTH(known);
    if (known[slot].key != key)
        known[slot].change =
            find_change(zone, (day - 1) * (DAY / SECOND), (day + 2) * (DAY / SECOND));
    known[slot].key = key;
    return known[slot].change;
}

int64_t zone_round(int64_t ns)
{
    const int64_t quarter = 15 * MINUTE;
    return (ns + (ns < 0 ? -quarter : quarter) / 2) / quarter * quarter;
}

int64_t clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t clock_monotonic(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void clock_sleep(int64_t ns)
{
    nanosleep(&(struct timespec){ns / SECOND, ns % SECOND}, NULL);
}
