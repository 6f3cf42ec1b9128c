/* NetLogger's parser: one kind of log in, its classic BP lines out. It needs no database. */
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/date.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "base/text.h"
#include "compat/netlogger/classic.h"
#include "input/spool.h"
#include "parsers/common/bp/line.h"
#include "parsers/dagman/dag.h"
#include "parsers/dagman/jobstate.h"
#include "parsers/dagman/kickstart.h"

typedef struct {
    const char *path, *shown;
    Buffer line, clean;
    Buffer constants; /* the pairs that -p adds to every line */
    bool is_one_event, adds_guid;
    int64_t base_ns;
    uint64_t guid_seed;
} Output;

static void add(Output *out, const char *key, Span value)
{
    if (span_is_empty(value))
        return;
    out->clean.length = 0;
    text_add_printable(&out->clean, value);
    bp_add_pair(&out->line, span_of(key), buffer_span(&out->clean), false);
}

static void add_number(Output *out, const char *key, int64_t number)
{
    if (number != NONE)
        buffer_printf(&out->line, " %s=%" PRId64, key, number);
}

/* With the time as the log spells it, if `spelled` is not empty. */
static void begin(Output *out, int64_t time_ns, Span spelled, const char *event)
{
    out->line.length = 0;
    buffer_add(&out->line, "ts=");
    if (span_is_empty(spelled))
        clock_add_iso(&out->line, time_ns);
    buffer_add_span(&out->line, spelled);
    buffer_printf(&out->line, " event=%s level=Info", event);
}

static void end(Output *out)
{
    buffer_add_span(&out->line, buffer_span(&out->constants));
    puts(buffer_text(&out->line));
}

/* The same input gives the same guid, so that parsing twice doubles nothing in the database. */
static void add_guid(Output *out, Span about)
{
    uint64_t parts[] = {out->guid_seed, hash_bytes(about),
                        hash_bytes(buffer_span(&out->constants))};
    uint64_t high = hash_bytes(DICT_KEY(parts)), low = hash_bytes(DICT_KEY(high));

    buffer_printf(&out->line,
                  " guid=%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                  high >> 32, high >> 16 & 0xFFFF, high & 0xFFFF, low >> 48, low & 0xFFFFFFFFFFFF);
}

static void warn(const Output *out, int32_t line, const char *reason)
{
    say("warning: %s:%d: skipped: %s", out->shown, line, reason);
}

static void write_invocation(Output *out, const Invocation *record)
{
    int64_t wrapper_ns = record->duration_ns;

    span_to_scaled(record->wrapper_duration, 9, &wrapper_ns);
    wrapper_ns = later(0, earlier(wrapper_ns, LATEST_INSTANT));
    out->guid_seed = (uint64_t)record->line;
    begin(out, 0, record->start,
          out->is_one_event ? "pegasus.invocation" : "pegasus.invocation.start");
    if (out->is_one_event) {
        buffer_printf(&out->line, " duration=%.6f", (double)wrapper_ns / SECOND);
        add_number(out, "status", exit_code_of_status(record->status));
    } else {
        add_guid(out, record->start);
    }
    add(out, "host", record->host);
    add(out, "user", record->user);
    add(out, "type", record->transformation);
    add(out, "workflow.id", record->label);
    add(out, "nsignals", record->signals);
    end(out);
    if (!out->is_one_event) {
        begin(out, record->start_ns + wrapper_ns, (Span){0}, "pegasus.invocation.end");
        add_guid(out, record->start);
        add_number(out, "status", exit_code_of_status(record->status));
        end(out);
    }
    array_each(fault, &record->stat_errors) {
        begin(out, 0, record->start, "pegasus.invocation.stat.error");
        add(out, "file", fault->file);
        add(out, "user", fault->user);
        add(out, "group", fault->group);
        add(out, "status", fault->error);
        end(out);
    }
}

static void parse_kickstart(Output *out, Reader *reader)
{
    KickstartScanner scanner = {reader_rest(reader)};
    size_t records = 0;

    for (const Invocation *record; (record = kickstart_next(&scanner)) != NULL;) {
        records += !record->is_cluster;
        if (record->mistake != NULL)
            warn(out, record->line, record->mistake);
        else if (!record->is_cluster)
            write_invocation(out, record);
    }
    if (records == 0)
        say("warning: %s holds no kickstart record", out->shown);
    kickstart_free(&scanner);
}

static void parse_jobstate(Output *out, Reader *reader)
{
    Buffer name = {0};

    for (Line text; reader_next_line(reader, &text);) {
        JobstateLine line;
        const char *mistake = jobstate_read_line(text.text, &line);

        if (mistake != NULL && !span_is_empty(span_trim(text.text)))
            warn(out, text.number, mistake);
        if (mistake != NULL || span_equals(line.word, "UN_READY"))
            continue;
        out->guid_seed = out->guid_seed ? out->guid_seed : hash_bytes(text.text);
        name.length = 0;
        jobstate_add_name(&name, &line);
        begin(out, line.change.time_ns, (Span){0}, buffer_text(&name));
        add(out, "comp.id", line.change.node);
        add(out, "condor.id", line.id);
        add(out, "site.id", line.site);
        add_number(out, "seq", line.change.seq);
        if (span_is_empty(line.change.node) && line.change.state != DAGMAN_FINISHED)
            add_number(out, "status", line.change.exit_code);
        if (out->adds_guid)
            add_guid(out, (Span){0});
        end(out);
    }
    buffer_free(&name);
}

static void parse_bp(Output *out, Reader *reader)
{
    BpLine line = {0};
    int64_t time_ns;

    for (Line text; reader_next_line(reader, &text);) {
        const char *mistake = bp_read(&line, text.text, &time_ns);

        if (mistake != NULL && !span_is_empty(span_trim(text.text)))
            warn(out, text.number, mistake);
        if (mistake != NULL)
            continue;
        out->line.length = 0;
        text_add_clean(&out->line, span_trim(text.text));
        end(out);
    }
    bp_line_free(&line);
}

static bool parse_dag(Output *out, Error *error)
{
    bool is_input = strcmp(out->path, "-") == 0;
    char *folder = path_parent(out->path), *name = path_name(out->path);
    Spool spool = {-1};
    Dag dag = {0};
    bool ok = (!is_input || spool_make(&spool, "-", error)) &&
              dag_read(&dag, folder, is_input ? spool.path : name, NULL, error);

    array_each(problem, &dag.problems)
        say("warning: %s:%d: skipped: %s",
            problem->place.file ? dict_key(&dag.files, problem->place.file + 1).data : out->shown,
            problem->place.line, problem->reason);
    for (size_t i = 0; ok && i < dag.edges.count; i++) {
        begin(out, out->base_ns, (Span){0}, "condor.dag.edge");
        add(out, "comp.parent.id", dag.nodes.items[dag.edges.items[i].parent].name);
        add(out, "comp.child.id", dag.nodes.items[dag.edges.items[i].child].name);
        end(out);
    }
    if (spool.fd >= 0)
        close(spool.fd);
    dag_free(&dag);
    free(folder);
    free(name);
    return ok;
}

typedef struct {
    const char *name;
    void (*parse)(Output *out, Reader *reader); /* null for the DAG, which spans files */
} Module;

static const Module modules[] = {
    {"kickstart", parse_kickstart}, {"jobstate", parse_jobstate}, {"condor_dag"}, {"bp", parse_bp}};

static bool parse_file(Output *out, const Module *module, const char *path, Error *error)
{
    out->path = path;
    out->shown = strcmp(path, "-") == 0 ? "standard input" : path;
    out->guid_seed = 0;
    if (module->parse == NULL)
        return parse_dag(out, error);

    Reader *reader = reader_open(path, error);
    if (reader != NULL)
        module->parse(out, reader);
    return reader != NULL && reader_close(reader, error);
}

static bool is_on(Span value)
{
    return !span_is_empty(value) && !span_equals_nocase(value, "false") &&
           !span_equals_nocase(value, "no") && !span_equals_nocase(value, "off") &&
           !span_equals(value, "0");
}

static bool read_parameter(Output *out, const char *pair, Error *error)
{
    Span name, value;

    if (!classic_split("-p", pair, &name, &value, error))
        return false;
    if (span_equals(name, "one_event"))
        out->is_one_event = is_on(value);
    else if (span_equals(name, "add_guid"))
        out->adds_guid = is_on(value);
    else if (span_equals(name, "base_ts"))
        return date_read_instant(value, &out->base_ns) ||
               fail_usage(error, "base_ts must be seconds since 1970, or a date with its zone");
    else if (!bp_is_key(name) || span_until(value, "\r\n").length < value.length)
        return fail_usage(error,
                          "BP cannot hold \"%s\": a name has only letters, digits and ._-, "
                          "and a value no line break",
                          pair);
    else if (!span_equals(name, "use_c"))
        bp_add_pair(&out->constants, name, value, false);
    return true;
}

static bool run(const Args *args, Error *error)
{
    const char *name = args_value(args, "module");
    const Module *module = NULL;
    Words pairs = args_values(args, "param");
    Output out = {.base_ns = time(NULL) * SECOND};
    bool ok = true, has_failed = false;

    for (size_t i = 0; name != NULL && i < LENGTH(modules); i++)
        module = strcmp(name, modules[i].name) == 0 ? &modules[i] : module;
    if (module == NULL)
        ok = fail_usage(error, "nl_parser needs -m kickstart, jobstate, condor_dag or bp");
    array_each(pair, &pairs)
        ok = ok && read_parameter(&out, *pair, error);
    for (size_t i = 0; ok && !interrupted() && (i == 0 || i < args->operands.count); i++) {
        Error failure;

        if (!parse_file(&out, module, args->operands.count ? args->operands.items[i] : "-",
                        &failure)) {
            say_error(&failure);
            has_failed = true;
        }
    }
    buffer_free(&out.line);
    buffer_free(&out.clean);
    buffer_free(&out.constants);
    free(pairs.items);
    return ok && !has_failed;
}

const Command nl_parser_command = {
    .name = "nl_parser",
    .summary = "NetLogger's parser: kickstart, jobstate or DAG files to BP",
    .operands = "[FILE]...",
    .most_operands = ANY_NUMBER,
    .replaces_tool = true,
    .description = "Prints the events of each FILE, or of standard input, as NetLogger's module "
                   "does. A line that cannot be read is warned of and skipped.\n\n"
                   "A -p is added to every line, unless it is one of the modules' options: "
                   "one_event (kickstart), add_guid (jobstate) or base_ts (condor_dag).",
    .options = (const Option[]){{"module", 'm', "MODULE", "kickstart, jobstate, condor_dag or bp"},
                                {"param", 'p', "NAME=VALUE", "may be repeated"},
                                OPTION_VERBOSE,
                                {0}},
    .examples =
        "  nl_parser -m kickstart -p one_event=true zip.out.000 -p comp.id=zip -p p.id=PID1\n"
        "  nl_parser -m jobstate PID1/jobstate.log -p p.id=PID1\n",
    .run = run,
};
