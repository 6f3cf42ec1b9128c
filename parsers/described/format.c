#include "parsers/described/format.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/suggest.h"
#include "base/yaml_file.h"

/* Aliases could make a small file into a huge format. */
#define MOST_PARTS 20000

const SlotInfo slot_infos[SLOT_COUNT] = {
#define X(symbol, key, reading) {key, reading},
    SLOTS(X)
#undef X
};

typedef struct {
    YamlFile file;
    LogFormat *format;
    EventSpec *event; /* that is being read */
    AttrGroup group;
    size_t parts;
} FormatFile;

static const struct {
    const char *name;
    Kind kind;
    Shape shape;
} further_kinds[] = {{"attempt", KIND_ATTEMPT_START, SHAPE_ATTEMPT},
                     {"span.start", KIND_SPAN, SHAPE_SPAN_START},
                     {"span.end", KIND_SPAN, SHAPE_SPAN_END}};

static char *plain_name(Span name)
{
    Buffer plain = {0};

    for (size_t i = 0; i < name.length; i++) {
        unsigned char c = (unsigned char)name.data[i];

        if (isalnum(c) || c == '%' || c >= 0x80)
            buffer_add_char(&plain, (char)tolower(c));
    }
    return buffer_take(&plain);
}

Field format_field(const LogFormat *format, Span name)
{
    char *plain = plain_name(name);
    Field field = dict_find(&format->fields, span_of(plain));

    free(plain);
    return field;
}

static Field add_field(LogFormat *format, Span name)
{
    char *plain = plain_name(name);
    Field field = dict_add(&format->fields, span_of(plain), NULL);

    free(plain);
    return field;
}

static void add_alternatives(LogFormat *format, Piece *piece, Span names)
{
    for (Span name; span_split(&names, '|', &name);)
        array_push(&piece->fields, add_field(format, name));
    array_push(&piece->fields, add_field(format, names));
}

static bool count_part(FormatFile *own, const yaml_node_t *node)
{
    return ++own->parts < MOST_PARTS ||
           yaml_reject(&own->file, node, "the format has more than %d parts", MOST_PARTS);
}

typedef struct {
    FormatFile *file;
    Template *template;
} Choices;

static bool read_choice(void *context, const yaml_node_t *node)
{
    FormatFile *own = ((Choices *)context)->file;
    Template *template = ((Choices *)context)->template;
    size_t first = template->count;
    const char *text = NULL;

    if (!count_part(own, node) || !yaml_read_text(&own->file, node, &text))
        return false;
    for (Span rest = span_of(text); !span_is_empty(rest);) {
        array_push(template, (Piece){rest, .starts_choice = template->count == first});

        Piece *piece = array_last(template);
        Span name = {0};
        if (!span_split(&rest, '$', &piece->text))
            break;
        if (span_skip(&rest, "{") && !span_split(&rest, '}', &name))
            return yaml_reject(&own->file, node, "${ lacks its }");
        if (name.data == NULL) {
            name = (Span){rest.data};
            while (isalnum((unsigned char)rest.data[name.length]) || rest.data[name.length] == '_')
                name.length++;
            rest = span_from(rest, name.length);
        }
        if (span_is_empty(name))
            return yaml_reject(&own->file, node, "a $ needs a field's name after it");
        add_alternatives(own->format, piece, name);
    }
    return true;
}

static bool read_template(FormatFile *own, const yaml_node_t *node, Template *template)
{
    Choices choices = {own, template};

    if (template->count > 0)
        return yaml_reject(&own->file, node, "this key is given twice");
    if (node->type == YAML_SEQUENCE_NODE)
        return yaml_read_list(&own->file, node, read_choice, &choices);
    return read_choice(&choices, node);
}

static bool read_pattern(FormatFile *own, const yaml_node_t *node, PatternScope scope,
                         Pattern **pattern)
{
    const char *text = NULL;
    Error cause;

    if (!count_part(own, node) || !yaml_read_text(&own->file, node, &text))
        return false;
    pattern_free(*pattern);
    *pattern = pattern_new(text, scope, &cause);
    return *pattern != NULL || yaml_reject(&own->file, node, "bad pattern: %s", cause.message);
}

static bool read_test(FormatFile *own, const yaml_node_t *node, const char *subject)
{
    Rule *rule = array_last(&own->format->rules);

    array_push(&rule->tests, (Test){.line = yaml_line(node)});

    Test *test = array_last(&rule->tests);
    if (subject != NULL)
        add_alternatives(own->format, &test->subject, span_of(subject));
    if (!read_pattern(own, node, subject ? PATTERN_WHOLE : PATTERN_ANYWHERE, &test->pattern))
        return false;
    for (size_t i = 0; i < pattern_group_count(test->pattern); i++)
        array_push(&test->captures,
                   add_field(own->format, span_of(pattern_group_name(test->pattern, i))));
    return true;
}

static bool read_condition(void *context, const yaml_node_t *key_node, const char *key,
                           const yaml_node_t *value)
{
    FormatFile *own = context;

    (void)key_node;
    return read_test(own, value, key);
}

static bool read_attr(void *context, const yaml_node_t *key_node, const char *key,
                      const yaml_node_t *value)
{
    FormatFile *own = context;

    (void)key_node;
    array_push(&own->event->attrs, (AttrSpec){own->group, key});
    return read_template(own, value, &array_last(&own->event->attrs)->value);
}

static bool read_kind(FormatFile *own, const yaml_node_t *node)
{
    EventSpec *event = own->event;
    Strings known = {0};

    if (!yaml_read_text(&own->file, node, &event->kind_name))
        return false;
    event->kind = kind_labelled(span_of(event->kind_name));
    for (size_t i = 0; i < LENGTH(further_kinds); i++) {
        if (strcmp(event->kind_name, further_kinds[i].name) == 0)
            event->kind = further_kinds[i].kind, event->shape = further_kinds[i].shape;
    }
    if (event->kind != KIND_NONE)
        return true;
    for (Kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        array_push(&known, xstrdup(kind_label(kind).data));
    yaml_describe_mistake(&own->file, node, "there is no kind \"%s\"", event->kind_name);
    suggest_nearest(own->file.error, event->kind_name, &known);
    strings_free(&known);
    return false;
}

static bool read_event_member(void *context, const yaml_node_t *key_node, const char *key,
                              const yaml_node_t *value)
{
    static const char *const groups[] = {
        [GROUP_ATTRS] = "attrs", [GROUP_REQUEST] = "request", [GROUP_USAGE] = "usage"};
    FormatFile *own = context;

    if (strcmp(key, "kind") == 0)
        return read_kind(own, value);
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (strcmp(key, slot_infos[slot].key) == 0)
            return read_template(own, value, &own->event->slots[slot]);
    }
    for (own->group = 0; own->group < LENGTH(groups); own->group++) {
        if (strcmp(key, groups[own->group]) == 0)
            return yaml_read_mapping(&own->file, value, read_attr, own);
    }
#define X(symbol, name, reading) name ", "
    return yaml_reject_key(&own->file, key_node,
                           "kind, " SLOTS(X) "attrs, request and usage, and in a rule also match, "
                                             "where, events, ignore and refuse");
#undef X
}

static void add_event(FormatFile *own, const yaml_node_t *node)
{
    Rule *rule = array_last(&own->format->rules);

    array_push(&rule->events, (EventSpec){yaml_line(node)});
    own->event = array_last(&rule->events);
}

static bool read_event(void *context, const yaml_node_t *node)
{
    FormatFile *own = context;

    add_event(own, node);
    bool ok = count_part(own, node) && yaml_read_mapping(&own->file, node, read_event_member, own);
    own->event = NULL;
    return ok;
}

static bool read_rule_member(void *context, const yaml_node_t *key_node, const char *key,
                             const yaml_node_t *value)
{
    FormatFile *own = context;

    if (strcmp(key, "match") == 0 || strcmp(key, "ignore") == 0)
        return read_test(own, value, NULL);
    if (strcmp(key, "refuse") == 0)
        return yaml_read_text(&own->file, value, &array_last(&own->format->rules)->refusal);
    if (strcmp(key, "where") == 0)
        return yaml_read_mapping(&own->file, value, read_condition, own);
    if (strcmp(key, "events") == 0)
        return yaml_read_list(&own->file, value, read_event, own);
    if (own->event == NULL)
        add_event(own, key_node);
    return read_event_member(own, key_node, key, value);
}

static bool read_rule(void *context, const yaml_node_t *node)
{
    FormatFile *own = context;

    array_push(&own->format->rules, (Rule){yaml_line(node)});
    own->event = NULL;
    return count_part(own, node) && yaml_read_mapping(&own->file, node, read_rule_member, own);
}

static bool read_outcome(void *context, const yaml_node_t *key_node, const char *key,
                         const yaml_node_t *value)
{
    static const char *const outcomes[] = {"succeeded", "failed", "cancelled",
                                           "lost",      "open",   "continued"};
    FormatFile *own = context;

    for (size_t i = 0; i < LENGTH(outcomes); i++) {
        if (strcmp(key, outcomes[i]) == 0) {
            array_push(&own->format->outcomes,
                       (OutcomeWords){i < 4 ? outcomes[i] : NULL, strcmp(key, "continued") == 0});
            return read_pattern(own, value, PATTERN_WHOLE,
                                &array_last(&own->format->outcomes)->words);
        }
    }
    return yaml_reject_key(&own->file, key_node,
                           "succeeded, failed, cancelled, lost, open and continued");
}

static bool read_time_member(void *context, const yaml_node_t *key_node, const char *key,
                             const yaml_node_t *value)
{
    FormatFile *own = context;
    LogFormat *format = own->format;
    const char *text = NULL;

    if (!yaml_read_text(&own->file, value, &text))
        return false;
    if (strcmp(key, "format") == 0) {
        format->time_format = text;
        return strchr(text, '%') != NULL ||
               yaml_reject(&own->file, value, "a time format is strptime's, such as %%d/%%m/%%Y");
    }
    if (strcmp(key, "zone") == 0) {
        format->zone = text;
        return zone_is_known(text) ||
               yaml_reject(&own->file, value, "unknown time zone \"%s\"", text);
    }
    if (strcmp(key, "order") == 0) {
        format->day_order = strcmp(text, "dmy") == 0 ? DAY_FIRST : MONTH_FIRST;
        return format->day_order == DAY_FIRST || strcmp(text, "mdy") == 0 ||
               yaml_reject(&own->file, value, "the order is dmy or mdy, not \"%s\"", text);
    }
    if (strcmp(key, "unit") != 0 && strcmp(key, "durations") != 0)
        return yaml_reject_key(&own->file, key_node, "format, zone, order, unit and durations");

    char *one = xasprintf("1%s", text);
    bool ok = isalpha((unsigned char)*text) &&
              spelled_duration(span_of(one), 0,
                               *key == 'u' ? &format->time_unit_ns : &format->duration_unit_ns);
    free(one);
    return ok || yaml_reject(&own->file, value, "a unit is s, ms, us or ns, not \"%s\"", text);
}

static bool read_sample_member(void *context, const yaml_node_t *key_node, const char *key,
                               const yaml_node_t *value)
{
    FormatFile *own = context;
    SampleLine *sample = array_last(&own->format->samples);

    if (strcmp(key, "line") == 0)
        return yaml_read_text(&own->file, value, &sample->text);
    array_push(&sample->gives, (Expectation){key});
    return count_part(own, key_node) &&
           yaml_read_text(&own->file, value, &array_last(&sample->gives)->value);
}

static bool read_sample(void *context, const yaml_node_t *node)
{
    FormatFile *own = context;

    array_push(&own->format->samples, (SampleLine){yaml_line(node), ""});
    if (node->type == YAML_MAPPING_NODE)
        return yaml_read_mapping(&own->file, node, read_sample_member, own);
    return yaml_read_text(&own->file, node, &array_last(&own->format->samples)->text);
}

static bool read_columns(FormatFile *own, const yaml_node_t *node)
{
    Words names = {0};
    bool ok = yaml_read_words(&own->file, node, &names);

    array_each(name, &names) {
        Template column = {0};

        array_push(&column, (Piece){span_of(*name)});
        add_alternatives(own->format, column.items, span_of(*name));
        array_push(&own->format->columns, column);
    }
    free(names.items);
    return ok;
}

static bool read_free_text(FormatFile *own, const yaml_node_t *node)
{
    Words names = {0};
    bool ok = yaml_read_words(&own->file, node, &names);

    array_each(name, &names)
        array_push(&own->format->free_text, add_field(own->format, span_of(*name)));
    free(names.items);
    return ok;
}

static bool read_decimal_mark(FormatFile *own, const yaml_node_t *node)
{
    const char *text = NULL;

    if (!yaml_read_text(&own->file, node, &text))
        return false;
    own->format->decimal_mark = *text;
    return strcmp(text, ".") == 0 || strcmp(text, ",") == 0 ||
           yaml_reject(&own->file, node, "the decimal mark is '.' or ',', not \"%s\"", text);
}

static bool read_top_member(void *context, const yaml_node_t *key_node, const char *key,
                            const yaml_node_t *value)
{
    FormatFile *own = context;
    LogFormat *format = own->format;
    YamlFile *file = &own->file;

    if (strcmp(key, "title") == 0 || strcmp(key, "system") == 0)
        return yaml_read_text(file, value, *key == 't' ? &format->title : &format->system);
    if (strcmp(key, "files") == 0 || strcmp(key, "missing") == 0)
        return yaml_read_words(file, value, *key == 'f' ? &format->globs : &format->missing);
    if (strcmp(key, "detect") == 0)
        return read_pattern(own, value, PATTERN_ANY_LINE, &format->detect);
    if (strcmp(key, "columns") == 0)
        return read_columns(own, value);
    if (strcmp(key, "free_text") == 0)
        return read_free_text(own, value);
    if (strcmp(key, "decimal") == 0)
        return read_decimal_mark(own, value);
    if (strcmp(key, "time") == 0)
        return yaml_read_mapping(file, value, read_time_member, own);
    if (strcmp(key, "outcomes") == 0)
        return yaml_read_mapping(file, value, read_outcome, own);
    if (strcmp(key, "rules") == 0 || strcmp(key, "samples") == 0)
        return yaml_read_list(file, value, *key == 'r' ? read_rule : read_sample, own);
    return yaml_reject_key(
        file, key_node,
        "title, system, files, detect, columns, free_text, missing, decimal, time, outcomes, "
        "rules and samples");
}

static bool captures(const Rule *rule, Field field)
{
    array_each(test, &rule->tests) {
        array_each(capture, &test->captures) {
            if (*capture == field)
                return true;
        }
    }
    return false;
}

static bool check_fields(FormatFile *own, const Rule *rule, const EventSpec *event,
                         const Template *template)
{
    LogFormat *format = own->format;

    array_each(piece, template) {
        array_each(field, &piece->fields) {
            const char *name = dict_key(&format->fields, *field).data;

            if (format->columns.count == 0 && !captures(rule, *field) &&
                (strcmp(name, "item") != 0 ||
                 event->slots[SLOT_EACH].count + event->slots[SLOT_RANGE].count == 0))
                return fail(own->file.error, "%s:%d: the rule's pattern has no (?<%s>...)",
                            format->path, event->line, name);
        }
    }
    return true;
}

static void fill_in(LogFormat *format, const Rule *rule, EventSpec *event)
{
    for (Slot slot = FIRST_IMPLIED_SLOT; slot <= LAST_IMPLIED_SLOT; slot++) {
        Field field = format_field(format, span_of(slot_infos[slot].key));
        bool is_known = captures(rule, field);

        array_each(column, &format->columns)
            is_known |= column->items[0].fields.items[0] == field;
        if (is_known && event->slots[slot].count == 0) {
            array_push(&event->slots[slot], (Piece){0});
            array_push(&event->slots[slot].items[0].fields, field);
        }
    }
    if (event->slots[SLOT_NAME].count == 0) {
        char *name = xasprintf("%s.%s", format->name, event->kind_name ? event->kind_name : "line");

        array_push(&event->slots[SLOT_NAME], (Piece){arena_span(&format->arena, span_of(name))});
        free(name);
    }
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (event->slots[slot].count > 0)
            array_push(&event->used, slot);
    }
}

static const char *what_it_lacks(const EventSpec *event)
{
    Kind kind = event->kind;
    const struct {
        bool applies;
        Slot slot, other;
    } needs[] = {
        {kind_has(kind, OF_TASK), SLOT_TASK, SLOT_TASK},
        {kind == KIND_TASK_EDGE || kind == KIND_STAGE_EDGE, SLOT_PARENT, SLOT_PARENT},
        {kind_has(kind, OF_STAGE), SLOT_STAGE, SLOT_STAGE},
        {kind == KIND_TASK_READS || kind == KIND_TASK_WRITES || kind == KIND_FILE_DEF ||
             kind == KIND_REPLICA,
         SLOT_FILE, SLOT_FILE},
        {kind_has(kind, OF_WORKER), SLOT_WORKER, SLOT_WORKER},
        {kind == KIND_SPAN && event->shape != SHAPE_SPAN_END, SLOT_FUNCTION, SLOT_ACTIVITY},
        {kind == KIND_COUNTER, SLOT_COUNTER, SLOT_COUNTER},
        {kind == KIND_COUNTER, SLOT_VALUE, SLOT_VALUE},
        {kind_has(kind, OF_KEY), SLOT_KEY, SLOT_KEY},
        {kind_has(kind, IS_TIMED) && event->shape != SHAPE_ATTEMPT, SLOT_TIME, SLOT_START},
        {event->shape == SHAPE_ATTEMPT &&
             event->slots[SLOT_READY].count + event->slots[SLOT_SUBMITTED].count == 0,
         SLOT_START, SLOT_END},
    };

    for (size_t i = 0; i < LENGTH(needs); i++) {
        if (needs[i].applies &&
            event->slots[needs[i].slot].count + event->slots[needs[i].other].count == 0)
            return slot_infos[needs[i].slot].key;
    }
    return NULL;
}

static bool complete_rule(FormatFile *own, Rule *rule)
{
    LogFormat *format = own->format;
    bool ok = format->columns.count > 0 || rule->tests.count > 0 ||
              fail(own->file.error, "%s:%d: a rule needs a match, unless the format has columns",
                   format->path, rule->line);

    array_each(event, &rule->events) {
        for (Slot slot = 0; slot < SLOT_COUNT; slot++)
            ok = ok && check_fields(own, rule, event, &event->slots[slot]);
        array_each(attr, &event->attrs)
            ok = ok && check_fields(own, rule, event, &attr->value);
        fill_in(format, rule, event);
        if (ok && what_it_lacks(event) != NULL)
            ok = fail(own->file.error, "%s:%d: %s needs the key %s", format->path, event->line,
                      event->kind_name, what_it_lacks(event));
    }
    return ok;
}

LogFormat *format_read(const char *name, const char *path, Span text, Error *error)
{
    LogFormat *format = xcalloc(1, sizeof(*format));
    FormatFile own = {{path, &format->arena, error}, format};
    char id[20];

    snprintf(id, sizeof(id), "%016" PRIx64, hash_bytes(text));
    format->id = arena_copy(&format->arena, span_of(id));
    format->title = format->system = format->name = arena_copy(&format->arena, span_of(name));
    format->path = arena_copy(&format->arena, span_of(path));
    format->duration_unit_ns = SECOND;

    bool ok = yaml_open(&own.file, text, "it");
    if (ok) {
        ok = yaml_read_mapping(&own.file, yaml_top(&own.file), read_top_member, &own);
        yaml_close(&own.file);
    }
    if (ok && format->rules.count == 0)
        ok = fail(error, "%s:1: a format needs rules", path);
    array_each(rule, &format->rules)
        ok = ok && complete_rule(&own, rule);
    if (ok)
        return format;
    format_free(format);
    return NULL;
}

static void template_free(Template *template)
{
    array_each(piece, template)
        free(piece->fields.items);
    free(template->items);
}

static void rule_free(Rule *rule)
{
    array_each(test, &rule->tests) {
        pattern_free(test->pattern);
        free(test->captures.items);
        free(test->subject.fields.items);
    }
    array_each(event, &rule->events) {
        for (Slot slot = 0; slot < SLOT_COUNT; slot++)
            template_free(&event->slots[slot]);
        array_each(attr, &event->attrs)
            template_free(&attr->value);
        free(event->attrs.items);
        free(event->used.items);
    }
    free(rule->tests.items);
    free(rule->events.items);
}

void format_free(LogFormat *format)
{
    if (format == NULL)
        return;
    array_each(rule, &format->rules)
        rule_free(rule);
    array_each(column, &format->columns)
        template_free(column);
    array_each(outcome, &format->outcomes)
        pattern_free(outcome->words);
    array_each(sample, &format->samples)
        free(sample->gives.items);
    pattern_free(format->detect);
    free(format->rules.items);
    free(format->columns.items);
    free(format->outcomes.items);
    free(format->samples.items);
    free(format->free_text.items);
    free(format->globs.items);
    free(format->missing.items);
    dict_free(&format->fields);
    arena_free(&format->arena);
    free(format);
}
