#include "parsers/described/values.h"

/* A spreadsheet holds the years 2000 to 2099 as these numbers of days. */
#define FIRST_SHEET_DAY 36526
#define LAST_SHEET_DAY 73050

/* Earlier than this, a number counts from the start of something, and is no date. */
#define YEAR_1980 (3650 * DAY)

#define TIMES " * "

bool value_is_absent(Span text)
{
    static const char *const words[] = {"NA",  "N/A",  "#N/A", "<NA>", "NaN",
                                        "NaT", "null", "None", "\\N"};

    for (size_t i = 0; i < LENGTH(words) && text.length > 0 && !is_digit(*text.data); i++) {
        if (span_equals_nocase(text, words[i]))
            return true;
    }
    return false;
}

static DayOrder day_order_of_log(const char *path)
{
    Error ignored; /* the parser meets it too */
    Reader *log = path ? reader_open(path, &ignored) : NULL;
    DayOrder order = DAY_ORDER_UNKNOWN;

    for (Line line; log != NULL && !order && reader_next_line(log, &line);)
        order = day_order_in(line.text);
    if (log != NULL)
        reader_close(log, &ignored);
    return order;
}

static bool read_date(ValueReader *reader, Span text, Date *date)
{
    const LogFormat *format = reader->format;
    bool needs_order;

    if (format->time_format != NULL && formatted_date(text, format->time_format, date))
        return true;
    if (format->day_order != DAY_ORDER_UNKNOWN)
        reader->day_order = format->day_order;
    if (!spelled_date(text, reader->day_order, date, &needs_order))
        return false;
    if (!needs_order || reader->day_order != DAY_ORDER_UNKNOWN)
        return true;
    reader->day_order = day_order_of_log(reader->path);
    reader->lacked_order = reader->day_order == DAY_ORDER_UNKNOWN;
    if (reader->lacked_order)
        reader->day_order = MONTH_FIRST;
    return read_date(reader, text, date);
}

static bool read_count(ValueReader *reader, Span text, double number, int64_t *ns)
{
    int64_t unit_ns = reader->format->time_unit_ns;
    int scale = 0;

    if (unit_ns == 0) {
        unit_ns = number < 1e11 ? SECOND : number < 1e14 ? MILLISECOND : number < 1e17 ? 1000 : 1;
        reader->bare_times++;
        reader->day_like_times += number >= FIRST_SHEET_DAY && number < LAST_SHEET_DAY + 1;
    }
    for (int64_t rest = unit_ns; rest % 10 == 0; rest /= 10)
        scale++;
    if ((unit_ns > SECOND || !span_to_scaled(text, scale, ns)) &&
        !spelled_duration(text, unit_ns, ns))
        return false;
    *(*ns < YEAR_1980 ? &reader->relative_times : &reader->dated_times) += 1;
    return *ns >= 0 && *ns < LATEST_INSTANT;
}

/* Spreadsheets put semicolons between cells where the decimal mark is a comma. */
static bool has_decimal_commas(const ValueReader *reader)
{
    char stated = reader->format->decimal_mark;
    return stated ? stated == ',' : reader->separator == ';';
}

static Span ungrouped(ValueReader *reader, Span text, char room[static LONGEST_SPELLING])
{
    bool needs_mark, has_comma = span_contains(text, ",");
    bool is_comma_decimal =
        has_comma ? has_decimal_commas(reader) : reader->format->decimal_mark == ',';

    text = without_grouping(text, is_comma_decimal ? ',' : '.', room, &needs_mark);
    reader->lacked_decimal_mark |= needs_mark && reader->format->decimal_mark == 0;
    return text;
}

static bool read_instant(ValueReader *reader, Span text, Value *value)
{
    char room[LONGEST_SPELLING];
    double number;
    Date date;

    if (reader->format->time_format == NULL && (text.length < 5 || text.data[4] != '-')) {
        Span digits = span_contains(text, ",") ? ungrouped(reader, text, room) : text;

        if (spelled_number(digits, &number))
            return read_count(reader, digits, number, &value->ns);
    }
    if (!read_date(reader, text, &date))
        return false;
    reader->lacked_year |= date.civil.year == 0;
    reader->dated_times++;
    if (date.civil.year == 0)
        date.civil.year = reader->year;
    if (!date_local_ns(&date, &value->ns))
        return false;
    value->ns -= date.has_zone ? date.offset_ns : 0;
    value->is_local = !date.has_zone;
    return true;
}

static bool read_amount(ValueReader *reader, Reading reading, Span text, Value *value)
{
    char room[LONGEST_SPELLING];

    text = ungrouped(reader, text, room);
    if (reading == AS_SIZE)
        return spelled_size(text, &value->number);
    if (reading == AS_NUMBER) {
        span_drop(&text, "%");
        return spelled_number(text, &value->number);
    }
    if (!spelled_duration(text, reader->format->duration_unit_ns, &value->ns))
        return false;
    value->number = (double)value->ns / (double)SECOND;
    return true;
}

/* An amount, or one times a plain number. */
static bool read_product(ValueReader *reader, Reading reading, Span text, Value *value)
{
    Span second = text;
    Value factor = {.number = 1};

    if (span_split_at(&second, TIMES, &text) &&
        (!read_amount(reader, AS_NUMBER, second, &factor) || factor.number < 0))
        return false;
    if (!read_amount(reader, reading, text, value))
        return false;
    value->number *= factor.number;
    if (reading != AS_DURATION)
        return fabs(value->number) < 2e18;
    if (value->number >= (double)LATEST_INSTANT / SECOND)
        return false;
    if (factor.number != 1)
        value->ns = llround(value->number * SECOND);
    return true;
}

bool value_read(ValueReader *reader, Reading reading, Span text, Value *value)
{
    *value = NO_VALUE;
    value->text = text;
    if (reading == AS_TEXT || span_is_empty(text) ||
        (reading == AS_INSTANT ? read_instant(reader, text, value)
                               : read_product(reader, reading, text, value)))
        return true;
    *value = NO_VALUE;
    return value_is_absent(text) || span_equals(text, "-");
}

void values_tell_assumptions(const ValueReader *reader, Sink *sink)
{
    const char *path = reader->format->path;

    if (reader->relative_times > reader->dated_times)
        sink_setting(sink, "clock", span_of("relative"));
    if (reader->bare_times > 0 && reader->day_like_times == reader->bare_times)
        sink_note(sink, "unit",
                  "its times are taken for seconds, but look like a spreadsheet's days: save them "
                  "as dates, or give `time: {unit: s}` in %s",
                  path);
    if (reader->lacked_year)
        sink_note(sink, "year", "its dates have no year, so that of the file is taken: %d",
                  reader->year);
    if (reader->lacked_order)
        sink_note(sink, "order",
                  "no date in it tells days from months, so the month is taken to come first; "
                  "`time: {order: dmy}` in %s says otherwise",
                  path);
    if (reader->lacked_decimal_mark)
        sink_note(sink, "decimal",
                  "a number like 1,250 is taken to mean %s; `decimal: '%c'` in %s says otherwise",
                  has_decimal_commas(reader) ? "1.25" : "1250",
                  has_decimal_commas(reader) ? '.' : ',', path);
}
