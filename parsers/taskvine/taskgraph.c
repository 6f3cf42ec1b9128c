/*
 * The taskgraph log, which has no times. From 7.15.12:
 *
 *     FILE temp-rnd-abc "temp" 0
 *     TASK T6 "echo" INPUTS temp-rnd-abc file-meta-123 OUTPUTS temp-rnd-def
 *
 * Before that it is Graphviz:
 *
 *     "file-temp-rnd-abc" [shape=rect,color=blue,label=""];
 *     "task-6" [color=green,label=""];
 *     "file-temp-rnd-abc" -> "task-6";
 *
 * A task is written when it is done. A mini-task, which unpacks a file or the like, comes right
 * after the task-... file that it makes, under an id made from a pointer, and is no task of the
 * run.
 */
#include "parsers/taskvine/model.h"

static void start_task(VineRun *run, int64_t id)
{
    run->taskgraph.task =
        run->taskgraph.expects_mini_task || id < 0 ? 0 : vine_task_number(run, id);
    run->taskgraph.expects_mini_task = false;
    if (run->taskgraph.task != 0) {
        run->taskgraph.debug_had_files = vine_task(run, run->taskgraph.task)->has_files;
        vine_task(run, run->taskgraph.task)->has_files = true;
    }
}

/* A transfer that gives only a name in the sandbox is of the one file that it can be. */
static void offer_to_transfers(VineRun *run, const Task *task, Ident file, MovementType type)
{
    if (vine_file_is(run, file, "temp-"))
        return;
    for (int32_t number = task->first_attempt; number; number = vine_attempt(run, number)->next) {
        for (int32_t at = vine_attempt(run, number)->movement; at != 0;) {
            Movement *movement = vine_movement(run, at);

            if (movement->type == type && movement->sandbox_name != 0 && movement->candidates < 2) {
                movement->file = file;
                movement->candidates++;
            }
            at = movement->next_of_attempt;
        }
    }
}

static void link_file(VineRun *run, Span name, Kind kind)
{
    if (run->taskgraph.task == 0 || run->taskgraph.debug_had_files)
        return;

    Ident file = vine_file_ident(run, name);
    vine_link_file(run, run->taskgraph.task, file, kind, sink_place(run->sink));
    offer_to_transfers(run, vine_task(run, run->taskgraph.task), file,
                       kind == KIND_TASK_READS ? MOVEMENT_PUT : MOVEMENT_GET);
}

static File *declare_file(VineRun *run, Span name)
{
    run->taskgraph.expects_mini_task = span_starts_with(name, "task-");
    return vine_file(run, vine_file_ident(run, name));
}

static bool read_file(VineRun *run, Span rest)
{
    Span name = span_next_word(&rest), size = span_last_word(&rest), source = span_trim(rest);
    int64_t bytes;

    if (!span_to_int(size, &bytes) || !span_skip(&source, "\"") || !span_drop(&source, "\""))
        return false;

    File *file = declare_file(run, name);
    if (file->bytes == 0 && bytes > 0)
        file->bytes = bytes;
    if (!span_starts_with(name, "temp-") && !span_is_empty(source))
        file->source = arena_copy(&run->arena, source);
    return true;
}

/* The program's name is not escaped and can even hold a newline, so the lists are found by name. */
static bool read_task_files(VineRun *run, Span rest)
{
    const char *lists = memmem(rest.data, rest.length, "\" INPUTS ", strlen("\" INPUTS "));
    Kind kind = KIND_TASK_READS;

    if (lists == NULL)
        return false;
    rest = span_from(rest, (size_t)(lists - rest.data) + strlen("\" INPUTS "));
    for (Span word; !span_is_empty(word = span_next_word(&rest));) {
        if (span_equals(word, "OUTPUTS"))
            kind = KIND_TASK_WRITES;
        else
            link_file(run, word, kind);
    }
    return true;
}

static bool read_task(VineRun *run, Span rest)
{
    Span word = span_next_word(&rest);
    int64_t id = -1;

    if (!span_skip(&word, "T") || (!span_skip(&word, "-") && !span_to_int(word, &id)) ||
        !span_starts_with(rest, " \""))
        return false;
    start_task(run, id);
    run->taskgraph.is_in_program = !read_task_files(run, rest);
    return true;
}

static bool take_node(Span *rest, Span *node)
{
    return span_skip(rest, "\"") && span_split(rest, '"', node);
}

static bool read_graphviz(VineRun *run, Span rest)
{
    Span from, to;
    int64_t id;

    if (!take_node(&rest, &from) || !span_ends_with(rest, ";"))
        return false;

    bool is_from_file = span_skip(&from, "file-");
    if (!is_from_file && (!span_skip(&from, "task-") || !span_to_int(from, &id)))
        return false;
    if (!span_skip(&rest, " -> ")) {
        if (is_from_file)
            declare_file(run, from);
        else
            start_task(run, id);
        return true;
    }
    if (!take_node(&rest, &to) || !span_skip(&to, is_from_file ? "task-" : "file-"))
        return false;
    link_file(run, is_from_file ? from : to, is_from_file ? KIND_TASK_READS : KIND_TASK_WRITES);
    return true;
}

static bool read_line(VineRun *run, Span text)
{
    if (span_skip(&text, "FILE "))
        return read_file(run, text);
    if (span_skip(&text, "TASK "))
        return read_task(run, text);
    if (run->taskgraph.is_in_program) {
        run->taskgraph.is_in_program = span_is_empty(text) || !read_task_files(run, text);
        return true;
    }
    if (span_starts_with(text, "\""))
        return read_graphviz(run, text);
    return span_is_empty(text) || span_starts_with(text, "#") || span_equals(text, "}") ||
           span_starts_with(text, "digraph ") || span_starts_with(text, "node ");
}

void vine_read_taskgraph(VineRun *run, const SourceFile *file)
{
    Line line;

    run->has_taskgraph = true;
    sink_open(run->sink, file);
    while (sink_next_line(run->sink, &line)) {
        Span text = span_trim(line.text);
        bool shows_its_end = span_is_empty(text) || span_starts_with(text, "#") ||
                             span_equals(text, "}") || span_ends_with(text, ";");

        if (line.is_unterminated && !shows_its_end)
            sink_reject(run->sink, "the log stops in the middle of this line");
        else if (!read_line(run, text))
            sink_reject(run->sink, "expected a FILE or TASK line, or a Graphviz node or edge");
    }
}
