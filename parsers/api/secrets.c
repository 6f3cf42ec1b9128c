#include "parsers/api/secrets.h"

#include <ctype.h>

#define BLANKS " \t\r\n"
#define QUOTES "\"'`"

/* How far past "://" a password is looked for, which keeps the scan linear. */
#define LONGEST_CREDENTIALS 2048

static bool is_one_of(char c, const char *characters)
{
    return c != '\0' && strchr(characters, c) != NULL;
}

static bool starts_with_one_of(Span text, const char *characters)
{
    return text.length > 0 && is_one_of(text.data[0], characters);
}

static bool ends_in_nocase(Span word, const char *ending)
{
    size_t length = strlen(ending);

    return word.length >= length &&
           span_equals_nocase(span_from(word, word.length - length), ending);
}

/* ---- Names ---- */

/* Words may be run together, as in PGPASSWORD. "tokens" and "tokenizer" are no secrets. */
static bool is_secret_word(Span word)
{
    static const char *const ordinary[] = {"monkey", "donkey", "turkey", "hockey", "hotkey"};
    static const char *const endings[] = {
        "key",       "keys",   "token",      "secret",     "secrets",     "password",
        "passwords", "passwd", "passphrase", "credential", "credentials", "authorization"};

    for (size_t i = 0; i < LENGTH(ordinary); i++) {
        if (span_equals_nocase(word, ordinary[i]))
            return false;
    }
    for (size_t i = 0; i < LENGTH(endings); i++) {
        if (ends_in_nocase(word, endings[i]))
            return true;
    }
    return false;
}

/* Takes the next word off a name such as AWS_SECRET_KEY, api-key2 or apiKey. */
static Span next_word_of(Span *name)
{
    size_t length = 0;

    while (name->length > 0 && !isalpha((unsigned char)name->data[0]))
        *name = span_from(*name, 1);
    while (length < name->length && isalpha((unsigned char)name->data[length]) &&
           !(length > 0 && isupper((unsigned char)name->data[length]) &&
             islower((unsigned char)name->data[length - 1])))
        length++;

    Span word = {name->data, length};
    *name = span_from(*name, length);
    return word;
}

bool secrets_are_named_by(Span name)
{
    for (Span word; !span_is_empty(word = next_word_of(&name));) {
        if (is_secret_word(word))
            return true;
    }
    return false;
}

/* Before a colon only the last word counts, so that "KeyError: 'x'" stays readable. */
static bool ends_in_secret_word(Span name)
{
    Span last = {0};

    for (Span word; !span_is_empty(word = next_word_of(&name));)
        last = word;
    return is_secret_word(last);
}

/* ---- The scan ---- */

typedef struct {
    Buffer *out;
    Span rest;
    const char *url_end; /* of the last URL that was met */
} Scan;

static void keep(Scan *scan, size_t length)
{
    buffer_add_bytes(scan->out, scan->rest.data, length);
    scan->rest = span_from(scan->rest, length);
}

static void drop(Scan *scan, size_t length)
{
    scan->rest = span_from(scan->rest, length);
}

static bool is_in_url(const Scan *scan)
{
    return scan->rest.data < scan->url_end;
}

/* "user:password@", given what follows "://". The password may hold an unescaped "/" or "@". */
static size_t credentials_length(Span url, bool is_at_end)
{
    url.length = url.length < LONGEST_CREDENTIALS ? url.length : LONGEST_CREDENTIALS;

    Span authority = span_until(url, "/?#"), after_colon = authority, host;
    int64_t port;
    bool has_password = !span_contains(authority, "@") && !span_starts_with(authority, "[") &&
                        span_split(&after_colon, ':', &host) &&
                        !starts_with_one_of(after_colon, "$%{") &&
                        !span_to_int(span_until(after_colon, ",;.:)]"), &port);
    Span searched = has_password ? url : authority;
    const char *at = searched.length ? memrchr(searched.data, '@', searched.length) : NULL;

    if (at != NULL)
        return (size_t)(at - url.data) + 1;
    /* A line that was cut short may stop inside the password. */
    return has_password && is_at_end && authority.length == url.length ? url.length : 0;
}

static void enter_url(Scan *scan)
{
    keep(scan, strlen("://"));
    if (!is_in_url(scan)) {
        Span after = scan->rest;

        while (!span_is_empty(after) && !starts_with_one_of(after, BLANKS QUOTES "<>"))
            after = span_from(after, 1);
        scan->url_end = after.data;
    }

    Span url = {scan->rest.data, (size_t)(scan->url_end - scan->rest.data)};
    drop(scan, credentials_length(url, url.length == scan->rest.length));
}

/* Up to the first of `ends` that no backslash escapes. */
static size_t length_until(Span text, const char *ends)
{
    size_t length = 0;

    while (length < text.length && !is_one_of(text.data[length], ends))
        length += text.data[length] == '\\' && length + 1 < text.length ? 2 : 1;
    return length;
}

/* `before_name` is the character that precedes the value's name, which says where the value ends.
 */
static void mask_value(Scan *scan, char before_name)
{
    size_t length;

    if (starts_with_one_of(scan->rest, QUOTES)) {
        char closing[] = {scan->rest.data[0], '\0'};

        keep(scan, 1);
        length = length_until(scan->rest, closing);
    } else if (span_starts_with(scan->rest, "\\\"")) {
        keep(scan, 2);

        Span after = scan->rest;
        length =
            span_skip_past(&after, "\\\"") ? scan->rest.length - after.length - 2 : after.length;
    } else if (is_one_of(before_name, QUOTES)) {
        length = length_until(scan->rest, (char[]){before_name, '\n', '\0'});
    } else {
        length = length_until(scan->rest, before_name == '/' ? BLANKS "/" : BLANKS);
        while (length > 0 && is_one_of(scan->rest.data[length - 1], QUOTES ",;)]}"))
            length--;
    }
    if (length > 0)
        buffer_add(scan->out, SECRET_MASK);
    drop(scan, length);
}

static Span after_any(Span text, const char *characters)
{
    while (starts_with_one_of(text, characters))
        text = span_from(text, 1);
    return text;
}

/* Where the value of a name starts, given the text after the name. Null data if it has none. */
static Span value_after(Span name, Span rest, char before_name, Span previous_name)
{
    Span unquoted = after_any(rest, "\\" QUOTES), sign = after_any(unquoted, " \t");
    bool is_quoted = unquoted.length < rest.length, is_spaced = sign.length < unquoted.length;

    if (span_skip(&sign, "=>") || (!span_starts_with(sign, "==") && span_skip(&sign, "=")))
        return is_spaced || is_quoted ? after_any(sign, " \t") : sign;
    if (!span_starts_with(sign, "::") && span_skip(&sign, ":")) {
        bool is_header = is_one_of(before_name, QUOTES);

        return ends_in_secret_word(name) && (is_header || starts_with_one_of(sign, " \t"))
                   ? after_any(sign, " \t")
                   : (Span){0};
    }

    bool is_flag = span_starts_with(name, "-") && !span_starts_with(name, "--no-");
    if (!is_flag && !span_equals(previous_name, "setenv"))
        return (Span){0};

    /* The arguments may be a list in JSON, or go on after a backslash on the next line. */
    Span value = after_any(unquoted, is_quoted ? ", \t" : " \t");
    if (span_skip(&value, "\\\n"))
        value = after_any(value, " \t");
    return value.length < unquoted.length && !span_starts_with(after_any(value, QUOTES), "--")
               ? value
               : (Span){0};
}

/* "Bearer" and its like stand between a header's name and the secret. */
static Span after_scheme(Span value)
{
    Span rest = value, scheme = span_next_word(&rest);

    return span_equals_nocase(scheme, "Bearer") || span_equals_nocase(scheme, "Basic") ||
                   span_equals_nocase(scheme, "Token")
               ? after_any(rest, " \t")
               : value;
}

static Span name_at(Span text)
{
    size_t length = 0;

    while (length < text.length &&
           (isalnum((unsigned char)text.data[length]) || is_one_of(text.data[length], "_-.")))
        length++;
    return (Span){text.data, length};
}

bool secrets_may_be_in(Span text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];

        if (c == '=' || c == ':' || c == ' ' || c == '\t' || c == ',')
            return true;
    }
    return false;
}

void secrets_add_masked(Buffer *out, Span text)
{
    Scan scan = {.out = out, .rest = text, .url_end = text.data};
    Span previous_name = {0};

    while (!span_is_empty(scan.rest)) {
        Span name = name_at(scan.rest);
        char before = scan.rest.data > text.data ? scan.rest.data[-1] : ' ';

        if (span_starts_with(scan.rest, "?") && is_in_url(&scan)) {
            drop(&scan, (size_t)(scan.url_end - scan.rest.data));
            continue;
        }
        keep(&scan, name.length ? name.length : 1);
        if (span_is_empty(name))
            continue;
        if (span_starts_with(scan.rest, "://")) {
            enter_url(&scan);
        } else if (secrets_are_named_by(name)) {
            Span value = value_after(name, scan.rest, before, previous_name);
            bool is_name_closed = starts_with_one_of(scan.rest, "\\" QUOTES);

            if (value.data != NULL) {
                value = ends_in_nocase(name, "authorization") ? after_scheme(value) : value;
                keep(&scan, scan.rest.length - value.length);
                mask_value(&scan, is_name_closed ? ' ' : before);
            }
        }
        previous_name = name;
    }
}
