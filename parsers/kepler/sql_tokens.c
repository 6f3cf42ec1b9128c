#include "parsers/kepler/sql_tokens.h"

#include <ctype.h>

static bool next_line(SqlTokens *tokens)
{
    bool has_line = reader_next_line(tokens->reader, &tokens->line);

    tokens->rest = has_line ? tokens->line.text : (Span){0};
    return has_line;
}

static char take(SqlTokens *tokens)
{
    char c = tokens->rest.data[0];

    tokens->rest = span_from(tokens->rest, 1);
    return c;
}

char sql_unescape(char letter)
{
    const char *letters = "btnvfr", *at = letter ? strchr(letters, letter) : NULL;
    return at ? (char)('\b' + (at - letters)) : letter;
}

static bool take_unit(Span *rest, unsigned long *unit)
{
    char digits[5] = {0}, *end;

    if (rest->length < 6 || !span_starts_with(*rest, "\\u"))
        return false;
    memcpy(digits, rest->data + 2, 4);
    *unit = strtoul(digits, &end, 16);
    if (*end == '\0')
        *rest = span_from(*rest, 6);
    return *end == '\0';
}

/* Java's \uXXXX, of which a pair may stand for one character. */
static bool take_unicode(SqlTokens *tokens)
{
    unsigned long code, low;

    if (!take_unit(&tokens->rest, &code))
        return false;
    if (code >> 10 == 0x36 && take_unit(&tokens->rest, &low))
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));

    int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
    buffer_add_char(&tokens->text, (char)((more ? 0xFF80UL >> more : 0) | code >> 6 * more));
    while (more-- > 0)
        buffer_add_char(&tokens->text, (char)(0x80 | (code >> 6 * more & 0x3F)));
    return true;
}

/* False if the file ends inside it. */
static bool take_quoted(SqlTokens *tokens, char quote, bool escapes)
{
    for (;;) {
        if (span_is_empty(tokens->rest)) {
            if (!next_line(tokens))
                return false;
            buffer_add_char(&tokens->text, '\n');
        } else if (tokens->dialect != DIALECT_HSQLDB || !take_unicode(tokens)) {
            char c = take(tokens);
            bool has_more = !span_is_empty(tokens->rest);

            if (c == quote && !(has_more && tokens->rest.data[0] == quote))
                return true;
            if (c == quote || (c == '\\' && escapes && has_more))
                c = sql_unescape(take(tokens));
            buffer_add_char(&tokens->text, c);
        }
    }
}

static bool skip_past(SqlTokens *tokens, const char *end)
{
    while (!span_skip_past(&tokens->rest, end)) {
        if (!next_line(tokens))
            return false;
    }
    return true;
}

static bool is_of_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '-' || (c & 0x80);
}

static SqlToken take_word(SqlTokens *tokens)
{
    Span after = span_from(tokens->rest, 1), tag;

    /* A function's body between $TAG$ and $TAG$ may hold statements of its own. */
    if (tokens->rest.data[0] == '$' && span_split(&after, '$', &tag) && !span_contains(tag, " ")) {
        char *end = xasprintf("$%.*s$", SPAN_ARGS(tag));

        tokens->rest = after;
        bool is_closed = skip_past(tokens, end);
        free(end);
        return is_closed ? SQL_STRING : SQL_END;
    }
    while (!span_is_empty(tokens->rest) && is_of_word(tokens->rest.data[0]))
        buffer_add_char(&tokens->text, take(tokens));
    return SQL_WORD;
}

/* SQL_WORD if a token follows. */
static SqlToken skip_space(SqlTokens *tokens)
{
    for (;;) {
        tokens->rest = span_trim(tokens->rest);
        if (span_skip(&tokens->rest, "/*")) {
            if (!skip_past(tokens, "*/"))
                return SQL_END;
        } else if (!span_is_empty(tokens->rest) && !span_starts_with(tokens->rest, "--") &&
                   tokens->rest.data[0] != '\\') { /* which starts a command for psql */
            return SQL_WORD;
        } else if (tokens->dialect == DIALECT_HSQLDB && tokens->token > SQL_SEMICOLON) {
            return SQL_SEMICOLON;
        } else if (!next_line(tokens)) {
            return SQL_END;
        }
    }
}

static SqlToken take_token(SqlTokens *tokens)
{
    SqlToken token = skip_space(tokens);

    if (token != SQL_WORD)
        return token;

    bool escapes = span_skip(&tokens->rest, "E'");
    if (!escapes && is_of_word(tokens->rest.data[0]))
        return take_word(tokens);

    char c = escapes ? '\'' : take(tokens);
    if (c == '`')
        tokens->dialect = DIALECT_MYSQL;
    if (c == '\'')
        return take_quoted(tokens, c, escapes || tokens->dialect == DIALECT_MYSQL) ? SQL_STRING
                                                                                   : SQL_END;
    if (c == '"' || c == '`')
        return take_quoted(tokens, c, false) ? SQL_NAME : SQL_END;
    buffer_add_char(&tokens->text, c);
    return c == ';' ? SQL_SEMICOLON : SQL_SIGN;
}

SqlToken sql_next(SqlTokens *tokens)
{
    tokens->text.length = 0;
    return tokens->token = take_token(tokens);
}

bool sql_is(const SqlTokens *tokens, const char *text)
{
    return (tokens->token == SQL_WORD || tokens->token == SQL_SIGN) &&
           span_equals_nocase(buffer_span(&tokens->text), text);
}
