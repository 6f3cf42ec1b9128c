/*
 * Before 1.5, an instance had one list of tasks, each with its files and its execution, and a task
 * was known by its name. Before 1.4, sizes of memory were in kB and keys had no units.
 */
#include "base/json_writer.h"
#include "parsers/wfformat/wfformat.h"

static void copy(JsonWriter *out, const char *key, const Json *from, const char *own_key)
{
    if (json_member(from, own_key) != NULL)
        json_put_value(out, key, json_member(from, own_key));
}

/* Under its key of 1.4, or else under that of 1.3, times 10^scale. */
static void copy_amount(JsonWriter *out, const char *key, const Json *from, const char *old_key,
                        int scale)
{
    if (json_member(from, key) != NULL || scale == 0)
        copy(out, key, from, json_member(from, key) ? key : old_key);
    else if (json_scaled(from, old_key, scale) != INT64_MIN)
        json_put_int(out, key, json_scaled(from, old_key, scale));
}

static void put_file_id(JsonWriter *out, const char *key, const Json *file)
{
    char *id = xasprintf("%.*s%.*s", SPAN_ARGS(json_text(file, "path")),
                         SPAN_ARGS(json_text(file, "name")));

    json_put_text(out, key, id);
    free(id);
}

static void put_files_of(JsonWriter *out, const char *key, const Json *task, const char *link)
{
    json_open_array(out, key);
    json_each(file, json_member(task, "files")) {
        if (span_equals_nocase(json_text(file, "link"), link))
            put_file_id(out, NULL, file);
    }
    json_close_array(out);
}

static void put_relatives(JsonWriter *out, const char *key, const Json *task)
{
    json_open_array(out, key);
    json_each(relative, json_member(task, key))
        json_put_value(out, NULL, relative);
    json_close_array(out);
}

static void put_specification(JsonWriter *out, const Json *tasks)
{
    json_open_object(out, "specification");
    json_open_array(out, "tasks");
    json_each(task, tasks) {
        json_open_object(out, NULL);
        copy(out, "id", task, "name");
        copy(out, "name", task, json_text(task, "category").length ? "category" : "name");
        put_relatives(out, "parents", task);
        put_relatives(out, "children", task);
        put_files_of(out, "inputFiles", task, "input");
        put_files_of(out, "outputFiles", task, "output");
        json_close_object(out);
    }
    json_close_array(out);
    json_open_array(out, "files");
    json_each(task, tasks) {
        json_each(file, json_member(task, "files")) {
            json_open_object(out, NULL);
            put_file_id(out, "id", file);
            /* The old schema says kB, but its instances and its migration tool mean bytes. */
            copy_amount(out, "sizeInBytes", file, "size", 0);
            json_close_object(out);
        }
    }
    json_close_array(out);
    json_close_object(out);
}

static void put_machines(JsonWriter *out, const Json *workflow)
{
    json_open_array(out, "machines");
    json_each(machine, json_member(workflow, "machines")) {
        json_open_object(out, NULL);
        copy(out, "nodeName", machine, "nodeName");
        copy_amount(out, "memoryInBytes", machine, "memory", 3);
        json_open_object(out, "cpu");
        copy(out, "coreCount", json_member(machine, "cpu"), "count");
        json_close_object(out);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_execution(JsonWriter *out, const Json *workflow, const Json *tasks, int io_scale)
{
    json_open_object(out, "execution");
    copy_amount(out, "makespanInSeconds", workflow, "makespan", 0);
    copy(out, "executedAt", workflow, "executedAt");
    put_machines(out, workflow);
    json_open_array(out, "tasks");
    json_each(task, tasks) {
        json_open_object(out, NULL);
        copy(out, "id", task, "name");
        copy(out, "executedAt", task, "startedAt");
        copy(out, "coreCount", task, "cores");
        copy(out, "avgCPU", task, "avgCPU");
        copy_amount(out, "runtimeInSeconds", task, "runtime", 0);
        copy_amount(out, "memoryInBytes", task, "memory", 3);
        copy_amount(out, "readBytes", task, "bytesRead", io_scale);
        copy_amount(out, "writtenBytes", task, "bytesWritten", io_scale);
        json_open_array(out, "machines");
        if (json_text(task, "machine").length > 0)
            copy(out, NULL, task, "machine");
        json_close_array(out);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
}

bool wfformat_update(const Json *instance, Buffer *text)
{
    const Json *workflow = json_member(instance, "workflow");
    const Json *tasks = json_member(workflow, json_member(workflow, "jobs") ? "jobs" : "tasks");
    /* Pegasus's instances give what was read and written in bytes, whatever the schema says. */
    bool is_pegasus =
        span_equals_nocase(json_text(json_member(instance, "wms"), "name"), "pegasus");

    if (tasks == NULL || json_member(workflow, "specification") != NULL)
        return false;

    JsonWriter *out = json_writer_new(text);
    json_open_object(out, NULL);
    copy(out, "name", instance, "name");
    copy(out, "runtimeSystem", instance, "wms");
    json_open_object(out, "workflow");
    put_specification(out, tasks);
    put_execution(out, workflow, tasks, is_pegasus ? 0 : 3);
    json_close_object(out);
    json_close_object(out);
    json_writer_free(out);
    return true;
}
