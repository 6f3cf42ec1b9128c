#include "db/bind.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

const char *int_text(char text[static 24], int64_t number)
{
    snprintf(text, 24, "%" PRId64, number);
    return text;
}

void sql_add_quoted(Buffer *sql, char quote, const char *text)
{
    buffer_add_char(sql, quote);
    for (; *text != '\0'; text++)
        buffer_printf(sql, "%.*s%c", *text == quote, text, *text);
    buffer_add_char(sql, quote);
}

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static const char *skip_word(const char *at)
{
    while (is_word_byte(*at))
        at++;
    return at;
}

/* Without escapes a doubled quote needs no care: it reads as two strings side by side. */
static const char *skip_quoted(const char *at, bool has_escapes)
{
    char quote = *at++;

    while (*at != '\0' && (*at != quote || (has_escapes && at[1] == quote)))
        at += has_escapes && (*at == '\\' || *at == quote) && at[1] != '\0' ? 2 : 1;
    return at + (*at != '\0');
}

static const char *skip_block_comment(const char *at)
{
    for (int depth = 0; *at != '\0';) {
        int change = at[0] == '/' && at[1] == '*' ? 1 : at[0] == '*' && at[1] == '/' ? -1 : 0;

        at += change ? 2 : 1;
        depth += change;
        if (depth == 0)
            break;
    }
    return at;
}

static const char *skip_dollar_quoted(const char *at)
{
    const char *tag_end = skip_word(at + 1);

    if (*tag_end != '$' || is_digit(at[1]))
        return at + 1;

    size_t tag_length = (size_t)(tag_end + 1 - at);
    const char *close = memmem(tag_end + 1, strlen(tag_end + 1), at, tag_length);
    return close ? close + tag_length : at + strlen(at);
}

/* The end of the token at `at`, where a string, a comment or "::" is one token. */
static const char *skip_token(const char *at)
{
    if ((at[0] == 'E' || at[0] == 'e') && at[1] == '\'')
        return skip_quoted(at + 1, true);
    if (at[0] == '\'' || at[0] == '"')
        return skip_quoted(at, false);
    if (at[0] == '-' && at[1] == '-')
        return strchrnul(at, '\n');
    if (at[0] == '/' && at[1] == '*')
        return skip_block_comment(at);
    if (at[0] == '$')
        return skip_dollar_quoted(at);
    if (at[0] == ':' && at[1] == ':')
        return at + 2;
    return is_word_byte(*at) ? skip_word(at) : at + 1;
}

size_t statement_length(const char *sql)
{
    const char *at = sql;

    /* The semicolon before the END of a BEGIN ATOMIC is inside the statement. */
    while (*at != '\0' && (*at != ';' || span_starts_with((Span){at, strnlen(at, 6)}, ";\nEND;")))
        at = skip_token(at);
    return (size_t)(at - sql) + (*at == ';');
}

/* The parameter that :name or :'name' at `at` refers to, or null. Sets *end to after it. */
static const Param *reference_at(const char *at, const Param *params, const char **end)
{
    if (*at != ':')
        return NULL;

    bool is_quoted = at[1] == '\'';
    const char *name = at + 1 + is_quoted, *name_end = skip_word(name);
    if (is_quoted && *name_end != '\'')
        return NULL;
    for (const Param *param = params; param != NULL && param->name != NULL; param++) {
        if (span_equals((Span){name, (size_t)(name_end - name)}, param->name)) {
            *end = name_end + is_quoted;
            return param;
        }
    }
    return NULL;
}

Statement statement_bind(const char *sql, const Param *params)
{
    Statement statement = {0};
    ARRAY(const Param *) used = {0};

    for (const char *at = sql, *end = NULL; *at != '\0'; at = end) {
        const Param *param = reference_at(at, params, &end);
        size_t index = 0;

        if (param == NULL) {
            end = skip_token(at);
            buffer_add_bytes(&statement.sql, at, (size_t)(end - at));
            continue;
        }
        if (param->type == SQL_CONSTANT) {
            buffer_printf(&statement.sql, "%-*s", (int)(end - at), param->value);
            continue;
        }
        while (index < used.count && used.items[index] != param)
            index++;
        if (index == used.count) {
            array_push(&used, param);
            array_push(&statement.types, param->type);
            array_push(&statement.values, param->value);
        }
        buffer_printf(&statement.sql, "$%-*zu", (int)(end - at) - 1, index + 1);
    }
    free(used.items);
    return statement;
}

void statement_free(Statement *statement)
{
    buffer_free(&statement->sql);
    free(statement->types.items);
    free(statement->values.items);
}

void sql_add_array(Buffer *out, const char *const *items, size_t count)
{
    buffer_add_char(out, '{');
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i == 0 ? "\"" : ",\"");
        for (const char *at = items[i]; *at != '\0'; at++) {
            if (*at == '"' || *at == '\\')
                buffer_add_char(out, '\\');
            buffer_add_char(out, *at);
        }
        buffer_add_char(out, '"');
    }
    buffer_add_char(out, '}');
}

void sql_add_item(Buffer *array, int64_t item)
{
    if (array->length > 0)
        array->data[array->length - 1] = ',';
    else
        buffer_add_char(array, '{');
    buffer_add_int(array, item);
    buffer_add_char(array, '}');
}

const char *sql_array_text(Buffer *array)
{
    return array->length > 0 ? buffer_text(array) : "{}";
}
