#include "compat/netlogger/spoken_date.h"

#include <time.h>

#include "base/date.h"

static int64_t local_instant(struct tm local)
{
    local.tm_isdst = -1;
    return mktime(&local) * SECOND;
}

static int64_t edge_of_day(struct tm day, bool is_end)
{
    day.tm_hour = day.tm_min = day.tm_sec = 0;
    day.tm_mday += is_end;
    return local_instant(day) - (is_end ? MICROSECOND : 0);
}

static bool read_ago(Span text, struct tm now, int64_t *ns)
{
    const struct {
        const char *name;
        int *field, size, most;
    } units[] = {{"second", &now.tm_sec, 1, 2000000000}, {"minute", &now.tm_min, 1, 50000000},
                 {"hour", &now.tm_hour, 1, 1000000},     {"day", &now.tm_mday, 1, 70000},
                 {"week", &now.tm_mday, 7, 10000},       {"month", &now.tm_mon, 1, 2400},
                 {"year", &now.tm_year, 1, 200}};
    Span number = span_next_word(&text), unit = span_next_word(&text);
    int64_t count;

    span_drop(&unit, "s");
    if (!span_to_int(number, &count) || count < 0 || !span_equals_nocase(span_trim(text), "ago"))
        return false;
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (span_equals_nocase(unit, units[i].name) && count <= units[i].most) {
            *units[i].field -= (int)count * units[i].size;
            *ns = local_instant(now);
            return true;
        }
    }
    return false;
}

static bool read_local(const char *text, bool is_end, int64_t *ns)
{
    static const char *const endings[] = {"", ":00", " 00:00:00"};
    bool is_read = false;

    for (size_t i = 0; i < LENGTH(endings) && !is_read; i++) {
        char *full = xasprintf("%s%s", text, endings[i]);
        Span rest = span_of(full);
        Date date;

        /* 01/02/2024 could be either way round. */
        is_read = !strchr(text, '/') && date_take(&rest, &date) && span_is_empty(rest) &&
                  date_local_ns(&date, ns);
        if (is_read) {
            CivilTime at = date.civil;
            struct tm local = {at.second, at.minute, at.hour, at.day, at.month - 1, at.year - 1900};

            *ns = i == 2 ? edge_of_day(local, is_end) : local_instant(local) + date.fraction_ns;
        }
        free(full);
    }
    return is_read;
}

bool spoken_date_read(const char *text, int64_t now_ns, bool is_end, int64_t *ns)
{
    static const char *const days[] = {"yesterday", "today", "tomorrow"};
    Span words = span_trim(span_of(text));
    time_t seconds = (time_t)(now_ns / SECOND);
    struct tm now;

    localtime_r(&seconds, &now);
    for (int i = 0; i < (int)LENGTH(days); i++) {
        if (span_equals_nocase(words, days[i])) {
            now.tm_mday += i - 1;
            *ns = edge_of_day(now, is_end);
            return true;
        }
    }
    *ns = now_ns;
    return span_equals_nocase(words, "now") || read_ago(words, now, ns) ||
           date_read_instant(words, ns) || read_local(text, is_end, ns);
}
