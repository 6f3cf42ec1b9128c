#include "db/definitions.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/message.h"
#include "db/bind.h"

static Definitions definitions;
static Arena arena;

/* Takes the comments and blank lines off a statement, and gives the last block of comment. */
static Span take_documentation(Span *statement, Buffer *documentation)
{
    Span text = *statement;

    for (Span rest = *statement, line; span_next_line(&rest, &line); *statement = rest) {
        if (span_is_empty(line)) {
            documentation->length = 0;
            text = rest;
        } else if (span_skip(&line, "--")) {
            span_skip(&line, " ");
            buffer_printf(documentation, "%s%.*s", documentation->length ? "\n" : "",
                          SPAN_ARGS(line));
        } else {
            break;
        }
    }
    return text;
}

static Definition read_definition(const Module *module, Span statement)
{
    Buffer documentation = {0};
    Definition definition = {module, .text = take_documentation(&statement, &documentation)};
    Span kind, schema;
    Error error;

    if (!span_skip(&statement, "CREATE ") || !span_split(&statement, ' ', &kind)) {
        /* The files are the program's own, so this is a fault of the build. */
        error_set(&error, "%s: expected CREATE, not: %.*s", module->path,
                  SPAN_ARGS(span_until(statement, "\n")));
        say_error(&error);
        abort();
    }

    Span name = span_until(statement, "( \n");
    definition.rest = arena_copy(&arena, span_from(statement, name.length));
    if (span_split(&name, '.', &schema))
        definition.schema = arena_copy(&arena, schema);
    definition.name = arena_copy(&arena, name);
    definition.kind = arena_copy(&arena, kind);
    definition.documentation = arena_copy(&arena, buffer_span(&documentation));
    buffer_free(&documentation);
    return definition;
}

static void add_all(void)
{
    array_each(module, modules_in_order()) {
        if (module->derives)
            continue;
        for (const char *at = module->body.data; at[strspn(at, " \n")] != '\0';) {
            Span statement = {at, statement_length(at)};

            array_push(&definitions, read_definition(module, statement));
            at += statement.length;
        }
    }
}

const Definitions *definitions_in_order(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, add_all);
    return &definitions;
}
