#include "base/date.h"

/* Takes between `fewest` and `most` digits. */
static inline bool take_number(Span *rest, size_t fewest, size_t most, int *number)
{
    size_t count = 0;

    for (*number = 0; count < most && count < rest->length && is_digit(rest->data[count]); count++)
        *number = *number * 10 + (rest->data[count] - '0');
    *rest = span_from(*rest, count);
    return count >= fewest;
}

static bool take_day(Span *rest, CivilTime *civil)
{
    if (rest->length > 4 && rest->data[4] == '-')
        return take_number(rest, 4, 4, &civil->year) && span_skip(rest, "-") &&
               take_number(rest, 2, 2, &civil->month) && span_skip(rest, "-") &&
               take_number(rest, 2, 2, &civil->day);
    if (!take_number(rest, 1, 2, &civil->month) || !span_skip(rest, "/") ||
        !take_number(rest, 1, 2, &civil->day))
        return false;
    if (!span_skip(rest, "/"))
        return true;
    if (!take_number(rest, 2, 4, &civil->year))
        return false;
    civil->year += civil->year < 70 ? 2000 : civil->year < 100 ? 1900 : 0;
    return true;
}

static void take_fraction(Span *rest, Date *date)
{
    int32_t worth = SECOND / 10;

    if (!span_skip(rest, "."))
        return;
    for (; rest->length > 0 && is_digit(rest->data[0]); worth /= 10) {
        date->fraction_ns += (rest->data[0] - '0') * worth;
        *rest = span_from(*rest, 1);
    }
}

bool date_take_zone(Span *rest, Date *date)
{
    int hours, minutes = 0;

    date->has_zone = span_skip(rest, "Z");

    bool is_west = !date->has_zone && span_skip(rest, "-");
    if (date->has_zone || (!is_west && !span_skip(rest, "+")))
        return true;
    if (!take_number(rest, 2, 2, &hours))
        return false;
    if ((span_skip(rest, ":") || (rest->length > 0 && is_digit(*rest->data))) &&
        !take_number(rest, 2, 2, &minutes))
        return false;
    date->has_zone = hours < 24 && minutes < 60;
    date->offset_ns = (is_west ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return date->has_zone;
}

bool date_take(Span *rest, Date *date)
{
    CivilTime *civil = &date->civil;

    *date = (Date){0};
    if (!take_day(rest, civil) || !(span_skip(rest, "T") || span_skip(rest, " ")) ||
        !take_number(rest, 1, 2, &civil->hour) || !span_skip(rest, ":") ||
        !take_number(rest, 2, 2, &civil->minute) || !span_skip(rest, ":") ||
        !take_number(rest, 2, 2, &civil->second))
        return false;
    take_fraction(rest, date);
    return date_take_zone(rest, date);
}

bool date_local_ns(const Date *date, int64_t *ns)
{
    if (!clock_from_civil(date->civil, ns))
        return false;
    *ns += date->fraction_ns;
    return true;
}

bool date_read_instant(Span text, int64_t *ns)
{
    Span rest = text;
    Date date;

    if (!date_take(&rest, &date))
        return span_to_scaled(text, 9, ns) && *ns >= 0 && *ns < LATEST_INSTANT;
    if (!span_is_empty(rest) || !date.has_zone || !date_local_ns(&date, ns))
        return false;
    *ns -= date.offset_ns;
    return true;
}
