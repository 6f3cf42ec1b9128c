#include "parsers/wfformat/wfformat.h"

typedef struct {
    const char *path; /* names with dots between, where * is each item of a list */
    JsonType type;
    bool is_required; /* where what holds it is there */
} Need;

static const Need needs[] = {
    {"name", JSON_TEXT, true},
    {"workflow", JSON_OBJECT, true},
    {"workflow.specification", JSON_OBJECT, true},
    {"workflow.specification.tasks", JSON_ARRAY, true},
    {"workflow.specification.tasks.*", JSON_OBJECT},
    {"workflow.specification.tasks.*.name", JSON_TEXT, true},
    {"workflow.specification.tasks.*.id", JSON_TEXT, true},
    {"workflow.specification.tasks.*.parents", JSON_ARRAY, true},
    {"workflow.specification.tasks.*.parents.*", JSON_TEXT},
    {"workflow.specification.tasks.*.children", JSON_ARRAY, true},
    {"workflow.specification.tasks.*.children.*", JSON_TEXT},
    {"workflow.specification.tasks.*.inputFiles", JSON_ARRAY},
    {"workflow.specification.tasks.*.inputFiles.*", JSON_TEXT},
    {"workflow.specification.tasks.*.outputFiles", JSON_ARRAY},
    {"workflow.specification.tasks.*.outputFiles.*", JSON_TEXT},
    {"workflow.specification.files", JSON_ARRAY},
    {"workflow.specification.files.*.id", JSON_TEXT, true},
    {"workflow.specification.files.*.sizeInBytes", JSON_NUMBER, true},
    {"workflow.execution", JSON_OBJECT},
    {"workflow.execution.makespanInSeconds", JSON_NUMBER, true},
    {"workflow.execution.executedAt", JSON_TEXT, true},
    {"workflow.execution.tasks", JSON_ARRAY, true},
    {"workflow.execution.tasks.*.id", JSON_TEXT, true},
    {"workflow.execution.tasks.*.runtimeInSeconds", JSON_NUMBER, true},
    {"workflow.execution.tasks.*.coreCount", JSON_NUMBER},
    {"workflow.execution.tasks.*.machines", JSON_ARRAY},
    {"workflow.execution.machines", JSON_ARRAY},
    {"workflow.execution.machines.*.nodeName", JSON_TEXT, true},
};

static bool check(const Json *value, Span rest, const Need *need, Buffer *where, Error *error)
{
    static const char *const nouns[] = {[JSON_NUMBER] = "a number",
                                        [JSON_TEXT] = "a text",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_OBJECT] = "an object"};
    Span name = span_until(rest, ".");
    size_t above = where->length, index = 0;
    bool is_found = span_equals(name, "*");

    if (span_is_empty(rest))
        return value->type == need->type ||
               fail(error, "%s is not %s", buffer_text(where), nouns[need->type]);
    rest = span_from(rest, name.length + (name.length < rest.length));
    json_each(member, value) {
        if (!span_equals(name, "*") && !span_same(member->key, name))
            continue;
        is_found = true;
        if (span_equals(name, "*"))
            buffer_printf(where, "[%zu]", index++);
        else
            buffer_printf(where, "%s%.*s", above ? "." : "", SPAN_ARGS(name));
        if (!check(member, rest, need, where, error))
            return false;
        where->length = above;
    }
    return is_found || !need->is_required || !span_is_empty(rest) ||
           fail(error, "%s lacks \"%.*s\"", above ? buffer_text(where) : "it", SPAN_ARGS(name));
}

bool wfformat_check(const Json *instance, Error *error)
{
    Buffer where = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < LENGTH(needs); i++)
        ok = check(instance, span_of(needs[i].path), &needs[i], &where, error);
    buffer_free(&where);
    return ok;
}
