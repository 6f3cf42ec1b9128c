#include "parsers/dagman/submit.h"

#include <ctype.h>
#include <strings.h>

#define MOST_EXPANSIONS 256

static bool next_setting(Span *rest, Span *key, Span *value)
{
    while (span_next_line(rest, value)) {
        if (span_split(value, '=', key)) {
            *key = span_trim(*key);
            *value = span_trim(*value);
            return true;
        }
    }
    return false;
}

static bool same_key(Span a, Span b)
{
    return a.length == b.length && a.length > 0 && strncasecmp(a.data, b.data, a.length) == 0;
}

Submit submit_read(Span text)
{
    Submit submit = {text};
    const struct {
        Span key;
        Span *field;
    } fields[] = {{span_of("executable"), &submit.executable},
                  {span_of("error"), &submit.error},
                  {span_of("initialdir"), &submit.initial_folder},
                  {span_of("request_cpus"), &submit.cores},
                  {span_of("request_gpus"), &submit.gpus},
                  {span_of("request_memory"), &submit.memory},
                  {span_of("request_disk"), &submit.disk},
                  {span_of("pegasus_wf_xformation"), &submit.transformation},
                  {span_of("pegasus_job_class"), &submit.job_class},
                  {span_of("pegasus_cores"), &submit.multiplier},
                  {span_of("pegasus_wf_dax_job_id"), &submit.subtask}};

    for (Span key, value; next_setting(&text, &key, &value);) {
        if (!span_skip(&key, "+") && !span_skip(&key, "My."))
            span_skip(&key, "MY.");
        for (size_t i = 0; i < LENGTH(fields); i++) {
            if (same_key(key, fields[i].key))
                *fields[i].field = span_unquoted(value);
        }
    }
    return submit;
}

bool submit_recognises(Span head)
{
    Submit submit = submit_read(head);
    return !span_is_empty(submit.executable) || !span_is_empty(submit.error);
}

/* In name="value" other="a \"b\"". The last of that name wins. */
static bool find_variable(Span variables, Span name, Span *value)
{
    bool is_found = false;

    for (Span key; span_split(&variables, '=', &key) && span_skip_past(&variables, "\"");) {
        size_t length = 0;

        while (length < variables.length && variables.data[length] != '"')
            length += variables.data[length] == '\\' && length + 1 < variables.length ? 2 : 1;
        if (same_key(span_last_word(&key), name)) {
            *value = (Span){variables.data, length};
            is_found = true;
        }
        variables = span_from(variables, length + (length < variables.length));
    }
    return is_found;
}

typedef struct {
    const Submit *submit;
    const DagNode *node;
    const JobAttempt *attempt;
    Buffer out;
    int expansions;
} Expansion;

static bool expand(Expansion *expansion, Span text);

static bool add_number(Expansion *expansion, int64_t number)
{
    buffer_add_int(&expansion->out, number);
    return number != NONE;
}

static bool expand_macro(Expansion *expansion, Span name)
{
    const JobAttempt *attempt = expansion->attempt;
    Span value = {0}, text = expansion->submit->text;
    bool is_found = false;

    if (span_equals_nocase(name, "JOB") || span_equals_nocase(name, "NODE_NAME"))
        return expand(expansion, expansion->node->name);
    if (span_equals_nocase(name, "Cluster") || span_equals_nocase(name, "ClusterId"))
        return attempt != NULL && add_number(expansion, attempt->cluster);
    if (span_equals_nocase(name, "Process") || span_equals_nocase(name, "ProcId"))
        return add_number(expansion, 0);
    if (span_equals_nocase(name, "RETRY"))
        return attempt != NULL && add_number(expansion, attempt->try_number - 1);
    if (find_variable(expansion->node->variables, name, &value))
        return expand(expansion, value);
    for (Span key, own; next_setting(&text, &key, &own);) {
        if (same_key(key, name)) {
            value = own;
            is_found = true;
        }
    }
    return is_found && expand(expansion, value);
}

static bool expand(Expansion *expansion, Span text)
{
    if (++expansion->expansions > MOST_EXPANSIONS)
        return false;
    for (Span plain, name; span_split(&text, '$', &plain);) {
        buffer_add_span(&expansion->out, plain);
        if (!span_skip(&text, "(") || !span_split(&text, ')', &name) ||
            !expand_macro(expansion, name))
            return false;
    }
    buffer_add_span(&expansion->out, text);
    return true;
}

char *submit_expand(const Submit *submit, Span setting, const DagNode *node,
                    const JobAttempt *attempt)
{
    Expansion expansion = {submit, node, attempt};

    if (expand(&expansion, setting) && expansion.out.length > 0)
        return buffer_take(&expansion.out);
    buffer_free(&expansion.out);
    return NULL;
}

/* "32", "2 GB" or "512M". With no unit, it counts in `unit`. */
static double amount(const Submit *submit, Span setting, const DagNode *node, double unit)
{
    static const char prefixes[] = "KMGT";
    char *expanded = submit_expand(submit, setting, node, NULL);
    Span text = span_of(expanded ? expanded : "");
    double number;

    if (!span_drop(&text, "B"))
        span_drop(&text, "b");

    const char *prefix = text.length ? strchr(prefixes, toupper(text.data[text.length - 1])) : NULL;
    if (prefix != NULL) {
        unit = pow(1024, (double)(prefix - prefixes + 1));
        text.length--;
    }
    if (!span_to_double(span_trim(text), &number) || number < 0 || number * unit > 1e18)
        number = NAN;
    free(expanded);
    return number * unit;
}

Amounts submit_requests(const Submit *submit, const DagNode *node)
{
    return (Amounts){amount(submit, submit->cores, node, 1), amount(submit, submit->gpus, node, 1),
                     amount(submit, submit->memory, node, 1024 * 1024),
                     amount(submit, submit->disk, node, 1024), NAN};
}
