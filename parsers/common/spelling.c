#include "parsers/common/spelling.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

static Span take_while(Span *rest, int (*is_wanted)(int))
{
    Span taken = {rest->data, 0};

    while (taken.length < rest->length && is_wanted((unsigned char)rest->data[taken.length]))
        taken.length++;
    *rest = span_from(*rest, taken.length);
    return taken;
}

static int is_of_number(int c)
{
    return isdigit(c) || c == '.' || c == ',';
}

static int is_between_parts(int c)
{
    return c == ' ' || c == '-' || c == '/' || c == '.' || c == ',';
}

/* The text with a decimal comma made a point. */
static Span with_point(Span text, char room[static LONGEST_SPELLING])
{
    const char *comma = text.length ? memchr(text.data, ',', text.length) : NULL;

    if (comma == NULL || text.length > LONGEST_SPELLING)
        return text;
    memcpy(room, text.data, text.length);
    room[comma - text.data] = '.';
    return (Span){room, text.length};
}

bool spelled_number(Span text, double *number)
{
    return span_to_double(with_point(text, (char[LONGEST_SPELLING]){0}), number) &&
           isfinite(*number);
}

/* How many groups of three follow the first digits, each after `mark`. 0 if it is not written so.
 */
static size_t count_groups(Span number, char mark)
{
    Span first = take_while(&number, isdigit);
    size_t groups = 0;

    if (first.length == 0 || first.length > 3 || *first.data == '0')
        return 0;
    for (; number.length > 0 && *number.data == mark; groups++) {
        number = span_from(number, 1);
        if (take_while(&number, isdigit).length != 3)
            return 0;
    }
    return groups;
}

Span without_grouping(Span text, char decimal_mark, char room[static LONGEST_SPELLING],
                      bool *needs_mark)
{
    Span rest = text;
    size_t length = 0;

    span_skip(&rest, "-");

    Span number = take_while(&rest, is_of_number);
    bool has_both = span_contains(number, ",") && span_contains(number, ".");
    char mark = count_groups(number, ',') > 0 ? ',' : '.';
    size_t groups = count_groups(number, mark);
    bool is_certain = groups > 1 || has_both;

    *needs_mark = groups == 1 && !is_certain && mark == ',';
    if (groups == 0 || text.length > LONGEST_SPELLING || (!is_certain && mark == decimal_mark))
        return text;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != mark || text.data + i >= rest.data)
            room[length++] = text.data[i];
    }
    return (Span){room, length};
}

static bool add_amount(Span digits, int64_t unit_ns, int64_t *ns)
{
    double amount;

    if (!spelled_number(digits, &amount) || amount < 0 ||
        amount * (double)unit_ns + (double)*ns >= (double)LATEST_INSTANT)
        return false;
    *ns += llround(amount * (double)unit_ns);
    return true;
}

static int64_t unit_named(Span word)
{
    static const struct {
        const char *names;
        int64_t ns;
    } units[] = {{"ns", 1},
                 {"us", MICROSECOND},
                 {"ms", MILLISECOND},
                 {"s sec secs second seconds", SECOND},
                 {"m min mins minute minutes", MINUTE},
                 {"h hr hour hours", HOUR},
                 {"d day days", 24 * HOUR}};

    for (size_t i = 0; i < LENGTH(units); i++) {
        for (Span rest = span_of(units[i].names), name; (name = span_next_word(&rest)).length;) {
            if (name.length == word.length && strncasecmp(name.data, word.data, name.length) == 0)
                return units[i].ns;
        }
    }
    return 0;
}

static bool clock_duration(Span text, int64_t *ns)
{
    Span days, first, second;

    if (span_split(&text, '-', &days) && !add_amount(days, 24 * HOUR, ns))
        return false;
    if (!span_split(&text, ':', &first))
        return false;
    if (!span_split(&text, ':', &second))
        return add_amount(first, MINUTE, ns) && add_amount(text, SECOND, ns);
    return add_amount(first, HOUR, ns) && add_amount(second, MINUTE, ns) &&
           add_amount(text, SECOND, ns);
}

bool spelled_duration(Span text, int64_t unit_ns, int64_t *ns)
{
    *ns = 0;
    if (span_contains(text, ":"))
        return clock_duration(text, ns);
    if (add_amount(text, unit_ns, ns))
        return true;
    do {
        Span digits = take_while(&text, is_of_number);

        take_while(&text, isspace);
        int64_t own_unit = unit_named(take_while(&text, isalpha));
        if (own_unit == 0 || !add_amount(digits, own_unit, ns))
            return false;
        take_while(&text, isspace);
    } while (!span_is_empty(text));
    return true;
}

bool spelled_size(Span text, double *bytes)
{
    static const char prefixes[] = "KMGTP";

    if (spelled_number(text, bytes))
        return *bytes >= 0 && *bytes < 0x1p62;

    Span digits = take_while(&text, is_of_number), unit = span_trim(text);
    const char *prefix =
        unit.length ? memchr(prefixes, toupper(*unit.data), sizeof(prefixes) - 1) : NULL;
    unit = span_from(unit, prefix != NULL);
    if (!spelled_number(digits, bytes) ||
        !(span_is_empty(unit) || span_equals_nocase(unit, "B") || span_equals_nocase(unit, "iB")))
        return false;
    *bytes = round(ldexp(*bytes, prefix ? 10 * (int)(prefix - prefixes + 1) : 0));
    return *bytes < 0x1p62;
}

static int number_of(Span digits)
{
    int64_t number;
    return digits.length <= 8 && span_to_int(digits, &number) ? (int)number : -1;
}

/* From 1, or 0. */
static int place_among(Span word, const char *names)
{
    for (size_t at = 0; word.length >= 3 && names[at] != '\0'; at += 3) {
        if (strncasecmp(word.data, names + at, 3) == 0)
            return (int)at / 3 + 1;
    }
    return 0;
}

static void take_fraction(Span *rest, Date *date)
{
    Span digits = take_while(rest, isdigit);

    for (size_t i = 0, worth = SECOND / 10; i < digits.length; i++, worth /= 10)
        date->fraction_ns += (int32_t)((size_t)(digits.data[i] - '0') * worth);
}

static bool take_time_of_day(Span *rest, Date *date)
{
    CivilTime *civil = &date->civil;
    Span digits = take_while(rest, isdigit);

    if (digits.length == 6) {
        int all = number_of(digits);
        civil->hour = all / 10000, civil->minute = all / 100 % 100, civil->second = all % 100;
    } else {
        civil->hour = number_of(digits);
        civil->minute = span_skip(rest, ":") ? number_of(take_while(rest, isdigit)) : -1;
        civil->second = span_skip(rest, ":") ? number_of(take_while(rest, isdigit)) : 0;
    }
    if (span_skip(rest, ".") || span_skip(rest, ","))
        take_fraction(rest, date);
    take_while(rest, isspace);

    Span after = *rest, word = take_while(&after, isalpha);
    bool is_pm = span_equals_nocase(word, "PM");
    if (is_pm || span_equals_nocase(word, "AM")) {
        civil->hour = civil->hour > 12 ? -1 : civil->hour % 12 + 12 * is_pm;
        *rest = span_trim(after);
    }
    return civil->hour >= 0 && civil->minute >= 0;
}

static bool take_named_zone(Span *rest, Date *date)
{
    bool is_named = span_skip(rest, "UTC") || span_skip(rest, "GMT");
    bool ok = date_take_zone(rest, date);

    date->has_zone |= is_named;
    return ok;
}

/* A time of day starts with digits and a colon, or is the six digits after a T. */
static bool is_at_time(Span rest)
{
    size_t digits = take_while(&rest, isdigit).length;
    return digits == 6 || (digits > 0 && digits <= 2 && span_starts_with(rest, ":"));
}

typedef struct {
    Span numbers[3];
    size_t count;
    int month; /* if it is named */
    bool is_dotted;
} DayParts;

static bool take_day_parts(Span *rest, DayParts *parts)
{
    while (rest->length > 0 && parts->count + (parts->month != 0) < 3 && !is_at_time(*rest)) {
        Span word = take_while(rest, isalpha), digits = {0};

        if (word.length == 0 && (digits = take_while(rest, isdigit)).length == 0)
            return false;
        if (digits.length == 8 && parts->count == 0) {
            *parts = (DayParts){{{digits.data, 4}, {digits.data + 4, 2}, {digits.data + 6, 2}}, 3};
        } else if (digits.length > 0) {
            parts->numbers[parts->count++] = digits;
            parts->is_dotted |= span_starts_with(*rest, ".");
        } else if (place_among(word, "montuewedthufrisatsun") == 0) {
            parts->month = place_among(word, "janfebmaraprmayjunjulaugsepoctnovdec");
            if (parts->month == 0)
                return false;
        }
        take_while(rest, is_between_parts);
    }
    return parts->count + (parts->month != 0) >= 2;
}

static void set_day(const DayParts *parts, DayOrder order, CivilTime *civil, bool *needs_order)
{
    int first = number_of(parts->numbers[0]), second = number_of(parts->numbers[1]);
    bool is_year_first = parts->numbers[0].length == 4;
    Span year = parts->numbers[is_year_first ? 0 : parts->month ? 1 : 2];

    if (parts->month != 0) {
        civil->month = parts->month, civil->day = is_year_first ? second : first;
    } else if (is_year_first) {
        civil->month = second, civil->day = number_of(parts->numbers[2]);
    } else {
        bool is_day_first =
            order == DAY_FIRST || (order == DAY_ORDER_UNKNOWN && (parts->is_dotted || first > 12));

        *needs_order = !parts->is_dotted && first <= 12 && second <= 12 && first != second;
        civil->month = is_day_first ? second : first, civil->day = is_day_first ? first : second;
    }
    civil->year = year.length ? number_of(year) : 0;
    if (year.length == 2)
        civil->year += civil->year < 70 ? 2000 : 1900;
}

bool spelled_date(Span text, DayOrder order, Date *date, bool *needs_order)
{
    DayParts parts = {0};

    *date = (Date){0};
    *needs_order = false;
    if (!take_day_parts(&text, &parts))
        return false;
    if (!span_skip(&text, "T") && !span_skip(&text, ":"))
        span_skip(&text, "_");
    if (!span_is_empty(text) && !(take_time_of_day(&text, date) && take_named_zone(&text, date)))
        return false;

    /* As `date` prints it, the year comes last. */
    text = span_trim(text);
    if (parts.month != 0 && parts.count == 1 && text.length == 4)
        parts.numbers[1] = take_while(&text, isdigit);
    set_day(&parts, order, &date->civil, needs_order);
    return span_is_empty(text);
}

bool formatted_date(Span text, const char *format, Date *date)
{
    const char *fraction = strstr(format, "%f");
    char *copy = xstrndup(text.data, text.length);
    char *head = xstrndup(format, fraction ? (size_t)(fraction - format) : strlen(format));
    struct tm read = {.tm_year = -1900, .tm_mday = 1};
    const char *at = strptime(copy, head, &read);

    *date = (Date){.has_zone = strstr(format, "%z") != NULL};
    if (at != NULL && fraction != NULL) {
        Span rest = span_of(at);

        take_fraction(&rest, date);
        at = strptime(rest.data, fraction + 2, &read);
    }

    bool ok = at != NULL && *at == '\0';
    date->civil = (CivilTime){read.tm_year + 1900, read.tm_mon + 1, read.tm_mday,
                              read.tm_hour,        read.tm_min,     read.tm_sec};
    date->offset_ns = date->has_zone ? read.tm_gmtoff * SECOND : 0;
    free(head);
    free(copy);
    return ok;
}

DayOrder day_order_in(Span text)
{
    while (!span_is_empty(text)) {
        Span first = take_while(&text, isdigit), rest = text;
        const char *mark = span_starts_with(rest, "/") ? "/" : "-";

        if (first.length >= 1 && first.length <= 2 && span_skip(&rest, mark)) {
            Span second = take_while(&rest, isdigit);
            int a = number_of(first), b = number_of(second);

            if (second.length <= 2 && span_skip(&rest, mark) && a > 0 && b > 0 &&
                take_while(&rest, isdigit).length >= 2 && (a > 12) != (b > 12))
                return a > 12 ? DAY_FIRST : MONTH_FIRST;
        }
        /* Past a whole word, so that no date is seen in the tail of another. */
        while (text.length > 0 && (is_digit(*text.data) || *text.data == '-' || *text.data == '/'))
            text = span_from(text, 1);
        text = span_from(text, text.length > 0);
    }
    return DAY_ORDER_UNKNOWN;
}
