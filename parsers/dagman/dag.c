#include "parsers/dagman/dag.h"

#include <ctype.h>

#include "base/files.h"

typedef struct {
    Span text; /* with its continuations joined */
    DagPlace place;
} Command;

typedef ARRAY(int32_t) Numbers;

typedef struct {
    int32_t node;
    int64_t number;
    bool is_out;
} Pin;

/* A splice as its parent sees it. */
typedef struct {
    Span name;
    Numbers first, last; /* its nodes with no parent, and with no child */
    ARRAY(Pin) pins;
} Splice;

/* The top file or a splice's, with what it includes. */
typedef struct {
    Span prefix; /* of its nodes' names, such as "left+" */
    const char *folder;
    Numbers own_nodes;
    ARRAY(Command) later; /* those that name nodes, which may be declared further down */
    Dict splice_names;
    ARRAY(Splice) splices;
    Splice *as_splice;
} Scope;

typedef struct {
    Dag *dag;
    const char *top, *fence;
    int depth, files_read;
    Buffer scratch;
    bool failed;
    Error *error;
} Reading;

static void read_scope(Reading *reading, Scope *scope, const char *file, const Command *from);
static void read_file(Reading *reading, Scope *scope, const char *file, const Command *from);

/* A word, or what stands between double quotes. */
static Span next_argument(Span *rest)
{
    Span text = span_trim(*rest), quoted;

    if (span_skip(&text, "\"") && span_split(&text, '"', &quoted)) {
        *rest = text;
        return quoted;
    }
    return span_next_word(rest);
}

/* DAGMan takes any letter case, and a hyphen for an underscore. */
static bool is_keyword(Span word, Span keyword)
{
    for (size_t i = 0; i < word.length && word.length == keyword.length; i++) {
        if ((word.data[i] == '-' ? '_' : toupper((uint8_t)word.data[i])) != keyword.data[i])
            return false;
    }
    return word.length == keyword.length;
}

static bool is_one_of(Span word, const char *keywords)
{
    for (Span rest = span_of(keywords), keyword; !span_is_empty(keyword = span_next_word(&rest));) {
        if (is_keyword(word, keyword))
            return true;
    }
    return false;
}

static void reject(Reading *reading, const Command *command, const char *reason)
{
    Dag *dag = reading->dag;

    array_push(&dag->problems, (DagProblem){command->place, arena_span(&dag->arena, command->text),
                                            arena_copy(&dag->arena, span_of(reason))});
}

static void refuse(Reading *reading, const Command *command, const char *what, int limit)
{
    if (!reading->failed)
        error_set(reading->error, "%s:%d: %s the limit of %d",
                  dict_key(&reading->dag->files, command->place.file + 1).data, command->place.line,
                  what, limit);
    reading->failed = true;
}

static const char *path_in(Reading *reading, const char *folder, Span path)
{
    char *joined = span_starts_with(path, "/") ? xstrndup(path.data, path.length)
                                               : xasprintf("%s/%.*s", folder, SPAN_ARGS(path));
    char *normal = path_normal(joined);
    const char *kept = arena_copy(&reading->dag->arena, span_of(normal));

    free(normal);
    free(joined);
    return kept;
}

/* The folder that a DIR among the remaining words names, or else the scope's. */
static const char *folder_named(Reading *reading, const Scope *scope, Span rest)
{
    for (Span word; !span_is_empty(word = next_argument(&rest));) {
        if (span_equals_nocase(word, "DIR"))
            return path_in(reading, scope->folder, next_argument(&rest));
    }
    return scope->folder;
}

/* A node that is only named, and never declared, is taken to exist. */
static int32_t node_named(Reading *reading, Scope *scope, Span name, const Command *command)
{
    Dag *dag = reading->dag;
    bool added;

    reading->scratch.length = 0;
    buffer_add_span(&reading->scratch, scope->prefix);
    buffer_add_span(&reading->scratch, name);

    int32_t number = dict_add(&dag->names, buffer_span(&reading->scratch), &added);
    if (added) {
        array_push(&dag->nodes, (DagNode){dict_key(&dag->names, number), scope->folder,
                                          .place = command->place});
        array_push(&scope->own_nodes, number - 1);
    }
    if (dag->nodes.count > DAG_MOST_NODES)
        refuse(reading, command, "the DAG's nodes pass", DAG_MOST_NODES);
    return number - 1;
}

/* JOB name file [DIR folder] [NOOP] [DONE] */
static void declare_node(Reading *reading, Scope *scope, const Command *command, Span rest,
                         bool is_subdag)
{
    Span name = next_argument(&rest), file = next_argument(&rest);

    if (span_is_empty(file)) {
        reject(reading, command, "expected a node's name and its file");
        return;
    }

    int32_t number = node_named(reading, scope, name, command);
    DagNode *node = &reading->dag->nodes.items[number];
    node->folder = folder_named(reading, scope, rest);
    node->is_subdag = is_subdag;
    node->is_service = is_one_of(span_until(command->text, " \t"), "SERVICE PROVISIONER");
    if (!span_equals(file, "{") && !span_starts_with(file, "@="))
        node->file = path_in(reading, node->folder, file);
    for (Span word; !span_is_empty(word = next_argument(&rest));) {
        if (span_equals_nocase(word, "DIR"))
            next_argument(&rest);
        node->is_done = node->is_done || span_equals_nocase(word, "DONE");
    }
}

static void find_ends(const Dag *dag, Splice *splice, size_t first_node, size_t first_edge)
{
    size_t count = dag->nodes.count - first_node;
    struct {
        bool has_parent, has_child;
    } *links = xcalloc(count, sizeof(*links));

    for (size_t i = first_edge; i < dag->edges.count; i++) {
        DagEdge edge = dag->edges.items[i];

        if ((size_t)edge.parent >= first_node && (size_t)edge.child >= first_node) {
            links[(size_t)edge.parent - first_node].has_child = true;
            links[(size_t)edge.child - first_node].has_parent = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!links[i].has_parent)
            array_push(&splice->first, (int32_t)(first_node + i));
        if (!links[i].has_child)
            array_push(&splice->last, (int32_t)(first_node + i));
    }
    free(links);
}

/* SPLICE name file [DIR folder] */
static void add_splice(Reading *reading, Scope *scope, const Command *command, Span rest)
{
    Span name = next_argument(&rest), file = next_argument(&rest);
    size_t first_node = reading->dag->nodes.count, first_edge = reading->dag->edges.count;
    bool added = false;

    if (!span_is_empty(file))
        dict_add(&scope->splice_names, name, &added);
    if (!added) {
        reject(reading, command, "expected a new name for the splice, and its file");
        return;
    }

    char *prefix = xasprintf("%.*s%.*s+", SPAN_ARGS(scope->prefix), SPAN_ARGS(name));
    Splice splice = {0};
    Scope inner = {span_of(prefix), folder_named(reading, scope, rest), .as_splice = &splice};
    read_scope(reading, &inner, path_in(reading, inner.folder, file), command);
    find_ends(reading->dag, &splice, first_node, first_edge);
    array_push(&scope->splices, splice);
    free(prefix);
}

static bool is_word(Span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!isalpha((uint8_t)text.data[i]) && text.data[i] != '_' && text.data[i] != '-')
            return false;
    }
    return true;
}

/* An INCLUDE may name any file that the user can read, so nothing of such a line is kept. */
static void reject_unknown(Reading *reading, Span keyword, DagPlace place)
{
    Span kept = place.file == 0 ? keyword : span_of("");

    reject(reading, &(Command){kept, place}, "expected a command such as JOB");
}

#define NODE_KEYWORDS "JOB NODE DATA FINAL SERVICE PROVISIONER"
#define KEYWORDS_THAT_NAME_NODES \
    "PARENT WEAK SCRIPT VARS CATEGORY TOLERANCE DONE PIN_IN PIN_OUT CONNECT"

/* Goes by the first word alone, since a VARS value can hold anything. */
static void declare(Reading *reading, Scope *scope, const Command *command)
{
    Dag *dag = reading->dag;
    Span rest = command->text, keyword = span_next_word(&rest);

    if (is_one_of(keyword, NODE_KEYWORDS))
        declare_node(reading, scope, command, rest, false);
    else if (is_one_of(keyword, KEYWORDS_THAT_NAME_NODES))
        array_push(&scope->later,
                   (Command){arena_span(&dag->arena, command->text), command->place});
    else if (span_equals_nocase(keyword, "SUBDAG") && !span_is_empty(span_next_word(&rest)))
        declare_node(reading, scope, command, rest, true);
    else if (span_equals_nocase(keyword, "SPLICE"))
        add_splice(reading, scope, command, rest);
    else if (span_equals_nocase(keyword, "INCLUDE"))
        read_file(reading, scope, path_in(reading, scope->folder, next_argument(&rest)), command);
    else if (span_equals_nocase(keyword, "JOBSTATE_LOG") && dag->jobstate_log == NULL)
        dag->jobstate_log = path_in(reading, ".", next_argument(&rest));
    else if (!is_word(keyword))
        reject_unknown(reading, keyword, command->place);
}

/* The word that ends the inline submit description which a command opens, or null. */
static char *closer_of(Span command)
{
    Span rest = command, keyword = span_next_word(&rest), last = span_last_word(&command);

    if (!span_equals(last, "{") && !span_starts_with(last, "@="))
        return NULL;
    if (!is_one_of(keyword, NODE_KEYWORDS " SUBMIT_DESCRIPTION"))
        return NULL;
    return span_skip(&last, "@=") ? xasprintf("@%.*s", SPAN_ARGS(last)) : xstrdup("}");
}

static void read_commands(Reading *reading, Scope *scope, Reader *reader, int32_t file)
{
    Buffer joined = {0};
    Command command = {.place.file = file};
    char *closer = NULL;

    for (Line line; !reading->failed && reader_next_line(reader, &line);) {
        Span text = span_trim(line.text), rest = text;

        if (closer != NULL && span_equals(span_next_word(&rest), closer)) {
            free(closer);
            closer = NULL;
        } else if (closer == NULL && !span_starts_with(text, "#")) {
            bool goes_on = span_drop(&text, "\\");

            if (joined.length == 0)
                command.place.line = line.number;
            buffer_add_span(&joined, text);
            if (goes_on)
                continue;
            command.text = buffer_span(&joined);
            declare(reading, scope, &command);
            closer = closer_of(command.text);
            joined.length = 0;
        }
    }
    if (joined.length > 0) {
        command.text = buffer_span(&joined);
        declare(reading, scope, &command);
    }
    free(closer);
    buffer_free(&joined);
}

static bool is_readable(const Reading *reading, const char *path)
{
    return path_is_file(path) && (reading->fence == NULL || path_is_within(path, reading->fence));
}

/* The file's path from the top folder as it is today, or null. The caller frees it. */
static char *locate(const Reading *reading, const char *file)
{
    static const char *const extensions[] = {"", ".gz", ".zst", ".xz", ".bz2", ".lz4"};

    /* An absolute path is stale once the folder has moved, so ever shorter ends of it are tried. */
    for (const char *end = file; end != NULL;) {
        for (size_t i = 0; i < LENGTH(extensions); i++) {
            char *name = xasprintf("%s%s", end, extensions[i]);
            char *path = name[0] == '/' ? xstrdup(name) : path_join(reading->top, name);
            bool is_there = is_readable(reading, path);

            free(path);
            if (is_there)
                return name;
            free(name);
        }
        end = file[0] == '/' && (end = strchr(end, '/')) != NULL ? end + 1 : NULL;
    }
    return NULL;
}

static void read_file(Reading *reading, Scope *scope, const char *file, const Command *from)
{
    if (reading->depth >= DAG_DEEPEST_FILE) {
        refuse(reading, from, "includes and splices nest deeper than", DAG_DEEPEST_FILE);
        error_hint(reading->error, "does %s include or splice itself?", file);
        return;
    }

    if (++reading->files_read > DAG_MOST_FILES_READ) {
        refuse(reading, from, "includes and splices, counted each time, pass", DAG_MOST_FILES_READ);
        return;
    }

    char *name = from == NULL ? xstrdup(file) : NULL;
    if (from != NULL && (name = locate(reading, file)) == NULL) {
        char *reason = xasprintf("there is no file %s among the logs", file);

        reject(reading, from, reason);
        free(reason);
        return;
    }

    char *path =
        name[0] == '/' || *reading->top == '\0' ? xstrdup(name) : path_join(reading->top, name);
    Reader *reader = reader_open(path, reading->error);
    if (reader != NULL) {
        reading->depth++;
        read_commands(reading, scope, reader,
                      dict_add(&reading->dag->files, span_of(name), NULL) - 1);
        reading->depth--;
    }
    if (reader == NULL || !reader_close(reader, reading->error))
        reading->failed = true;
    free(path);
    free(name);
}

static const Splice *splice_named(const Scope *scope, Span name)
{
    int32_t number = dict_find(&scope->splice_names, name);
    return number && (size_t)number <= scope->splices.count ? &scope->splices.items[number - 1]
                                                            : NULL;
}

static void add_edges(Reading *reading, const Command *command, const Numbers *parents,
                      const Numbers *children)
{
    bool is_weak = is_one_of(span_until(command->text, " \t"), "WEAK");

    if (parents->count * children->count > DAG_MOST_EDGES_OF_LINE) {
        refuse(reading, command, "the edges of this one line pass", DAG_MOST_EDGES_OF_LINE);
        return;
    }
    if (reading->dag->edges.count + parents->count * children->count > DAG_MOST_EDGES) {
        refuse(reading, command, "with this line the DAG's edges pass", DAG_MOST_EDGES);
        return;
    }
    array_each(parent, parents) {
        array_each(child, children)
            array_push(&reading->dag->edges, (DagEdge){*parent, *child, command->place, is_weak});
    }
}

/* PARENT a b CHILD c d. A splice stands for its last nodes as a parent, and its first as a child.
 */
static void link_nodes(Reading *reading, Scope *scope, const Command *command, Span rest)
{
    Numbers sides[2] = {0};
    size_t names[2] = {0}, side = 0;

    for (Span all = rest, name; !span_is_empty(name = next_argument(&all));) {
        if (side == 0 && span_equals_nocase(name, "CHILD"))
            side = 1;
        else
            names[side]++;
    }
    if (names[0] == 0 || names[1] == 0) {
        reject(reading, command, "expected \"PARENT NODE... CHILD NODE...\"");
        return;
    }
    for (side = 0; side < 2; side++, next_argument(&rest)) {
        while (names[side]-- > 0) {
            Span name = next_argument(&rest);
            const Splice *splice = splice_named(scope, name);

            if (splice == NULL) {
                int32_t node = node_named(reading, scope, name, command);
                array_push(&sides[side], node);
                continue;
            }
            array_each(node, side == 0 ? &splice->last : &splice->first)
                array_push(&sides[side], *node);
        }
    }
    add_edges(reading, command, &sides[0], &sides[1]);
    free(sides[0].items);
    free(sides[1].items);
}

/* CONNECT from to: each output pin of one splice is the parent of the other's input of its number.
 */
static void connect_splices(Reading *reading, Scope *scope, const Command *command, Span rest)
{
    const Splice *from = splice_named(scope, next_argument(&rest));
    const Splice *to = splice_named(scope, next_argument(&rest));

    if (from == NULL || to == NULL) {
        reject(reading, command, "expected the names of two splices");
        return;
    }
    array_each(out, &from->pins) {
        array_each(in, &to->pins) {
            if (out->is_out && !in->is_out && out->number == in->number)
                add_edges(reading, command, &(Numbers){&out->node, 1}, &(Numbers){&in->node, 1});
        }
    }
}

/* PIN_IN node number */
static void add_pin(Reading *reading, Scope *scope, const Command *command, Span rest, bool is_out)
{
    Span name = next_argument(&rest);
    Pin pin = {.is_out = is_out};

    if (!span_to_int(span_next_word(&rest), &pin.number)) {
        reject(reading, command, "expected a node's name and a pin's number");
    } else if (scope->as_splice != NULL) {
        pin.node = node_named(reading, scope, name, command);
        array_push(&scope->as_splice->pins, pin);
    }
}

static void describe_node(Dag *dag, DagNode *node, Span keyword, Span rest)
{
    if (span_equals_nocase(keyword, "POST")) {
        node->has_post_script = true;
    } else if (span_equals_nocase(keyword, "DONE")) {
        node->is_done = true;
    } else if (span_equals_nocase(keyword, "TOLERANCE")) {
        Span amount = span_next_word(&rest);

        node->tolerance.is_percent = span_drop(&amount, "%");
        node->tolerance.is_set = span_to_int(amount, &node->tolerance.amount);
    } else if (span_equals_nocase(keyword, "CATEGORY")) {
        node->category = next_argument(&rest);
    } else if (span_equals_nocase(keyword, "VARS") && span_is_empty(node->variables)) {
        node->variables = rest;
    } else if (span_equals_nocase(keyword, "VARS")) {
        char *both = xasprintf("%.*s %.*s", SPAN_ARGS(node->variables), SPAN_ARGS(rest));

        node->variables = arena_span(&dag->arena, span_of(both));
        free(both);
    }
}

/* KEYWORD node ..., or SCRIPT [DEFER status time] [DEBUG file type] PRE|POST|HOLD node ... */
static void describe_nodes(Reading *reading, Scope *scope, Span keyword, Span rest)
{
    Dag *dag = reading->dag;

    if (span_equals_nocase(keyword, "SCRIPT")) {
        while (is_one_of(keyword = span_next_word(&rest), "DEFER DEBUG")) {
            next_argument(&rest);
            next_argument(&rest);
        }
    }

    Span name = next_argument(&rest);
    if (span_equals_nocase(name, "ALL_NODES")) {
        array_each(number, &scope->own_nodes)
            describe_node(dag, &dag->nodes.items[*number], keyword, rest);
        return;
    }
    reading->scratch.length = 0;
    buffer_add_span(&reading->scratch, scope->prefix);
    buffer_add_span(&reading->scratch, name);

    int32_t number = dict_find(&dag->names, buffer_span(&reading->scratch));
    if (number != 0)
        describe_node(dag, &dag->nodes.items[number - 1], keyword, rest);
}

static void read_scope(Reading *reading, Scope *scope, const char *file, const Command *from)
{
    read_file(reading, scope, file, from);
    array_each(command, &scope->later) {
        Span rest = command->text, keyword = span_next_word(&rest);

        if (reading->failed)
            break;
        if (span_equals_nocase(keyword, "WEAK"))
            keyword = span_next_word(&rest);
        if (span_equals_nocase(keyword, "PARENT"))
            link_nodes(reading, scope, command, rest);
        else if (span_equals_nocase(keyword, "CONNECT"))
            connect_splices(reading, scope, command, rest);
        else if (is_one_of(keyword, "PIN_IN PIN_OUT"))
            add_pin(reading, scope, command, rest, span_equals_nocase(keyword, "PIN_OUT"));
        else
            describe_nodes(reading, scope, keyword, rest);
    }
    array_each(splice, &scope->splices) {
        free(splice->first.items);
        free(splice->last.items);
        free(splice->pins.items);
    }
    free(scope->splices.items);
    free(scope->later.items);
    free(scope->own_nodes.items);
    dict_free(&scope->splice_names);
}

bool dag_read(Dag *dag, const char *folder, const char *name, const char *fence, Error *error)
{
    Reading reading = {dag, folder, fence, .error = error};

    read_scope(&reading, &(Scope){.folder = "."}, name, NULL);
    buffer_free(&reading.scratch);
    return !reading.failed;
}

bool dag_read_rescue(Dag *dag, const char *path, Error *error)
{
    Reader *reader = reader_open(path, error);

    if (reader == NULL)
        return false;
    for (Line line; reader_next_line(reader, &line);) {
        int32_t number = span_equals_nocase(span_next_word(&line.text), "DONE")
                             ? dict_find(&dag->names, next_argument(&line.text))
                             : 0;
        if (number != 0)
            dag->nodes.items[number - 1].is_done = true;
    }
    return reader_close(reader, error);
}

const DagNode *dag_node(const Dag *dag, Span name)
{
    int32_t number = dict_find(&dag->names, name);
    return number ? &dag->nodes.items[number - 1] : NULL;
}

bool dag_recognises(Span head)
{
    for (Span line; span_next_line(&head, &line);) {
        if (is_one_of(span_next_word(&line), "JOB NODE SUBDAG SPLICE INCLUDE PARENT VARS DONE"))
            return true;
    }
    return false;
}

void dag_free(Dag *dag)
{
    dict_free(&dag->files);
    dict_free(&dag->names);
    free(dag->nodes.items);
    free(dag->edges.items);
    free(dag->problems.items);
    arena_free(&dag->arena);
    *dag = (Dag){0};
}
