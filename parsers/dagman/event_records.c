#include "parsers/dagman/event_records.h"

#include <inttypes.h>
#include <stdio.h>

#define KIBIBYTE 1024.0
#define MEBIBYTE (1024.0 * 1024.0)

static const char *word_for(int64_t code)
{
    static const char *const words[] = {
        [0] = "SUBMIT",
        [1] = "EXECUTE",
        [2] = "EXECUTABLE_ERROR",
        [3] = "CHECKPOINTED",
        [4] = "JOB_EVICTED",
        [5] = "JOB_TERMINATED",
        [6] = "IMAGE_SIZE",
        [7] = "SHADOW_EXCEPTION",
        [9] = "JOB_ABORTED",
        [10] = "JOB_SUSPENDED",
        [11] = "JOB_UNSUSPENDED",
        [12] = "JOB_HELD",
        [13] = "JOB_RELEASED",
        [16] = "POST_SCRIPT_TERMINATED",
        [17] = "GLOBUS_SUBMIT",
        [21] = "REMOTE_ERROR",
        [22] = "JOB_DISCONNECTED",
        [23] = "JOB_RECONNECTED",
        [24] = "JOB_RECONNECT_FAILED",
        [27] = "GRID_SUBMIT",
        [34] = "PRESKIP",
        [35] = "CLUSTER_SUBMIT",
        [36] = "CLUSTER_REMOVE",
        [40] = "FILE_TRANSFER",
    };

    return code >= 0 && code < (int64_t)LENGTH(words) ? words[code] : NULL;
}

Record *event_record_add(RecordLog *log, int64_t code, Span job_id, Date date, Place place)
{
    const char *word = word_for(code);
    char number[32];

    snprintf(number, sizeof(number), "EVENT_%03" PRId64, code);

    Record *record = record_add(log, span_of(word ? word : number), date, place);
    record->job_id = arena_span(&log->arena, job_id);
    change_read_job_id(&record->change, job_id);
    return record;
}

static Span host_in(Span address)
{
    Span alias = address;

    if (span_skip_past(&alias, "alias="))
        return span_until(alias, "&>");
    if (!span_skip_past(&address, "<"))
        return address;
    return span_skip(&address, "[") ? span_until(address, "]") : span_until(address, ":>");
}

void event_record_set_host(RecordLog *log, Record *record, Span address)
{
    if (span_is_empty(record->host))
        record->host = arena_span(&log->arena, host_in(span_trim(address)));
}

void event_record_set_slot(RecordLog *log, Record *record, Span slot)
{
    record->slot = slot = arena_span(&log->arena, span_trim(slot));
    while (span_skip_past(&slot, "@"))
        record->host = slot;
}

void amounts_set(Amounts *amounts, Span resource, double number)
{
    if (span_equals(resource, "Cpus"))
        amounts->cores = number;
    else if (span_equals_nocase(resource, "GPUs"))
        amounts->gpus = number;
    else if (span_equals(resource, "Memory"))
        amounts->memory_bytes = number * MEBIBYTE;
    else if (span_equals(resource, "Disk"))
        amounts->disk_bytes = number * KIBIBYTE;
}

static double take_cpu_time(Span *rest)
{
    span_next_word(rest);

    Span days = span_next_word(rest), clock = span_until(span_next_word(rest), ","), part;
    double total, number;

    if (!span_to_double(days, &total))
        return NAN;
    for (int i = 0; i < 3; i++) {
        if (!span_split(&clock, ':', &part))
            part = clock;
        total = span_to_double(part, &number) ? total * (i == 0 ? 24 : 60) + number : NAN;
    }
    return total;
}

double cpu_time_in(Span usage)
{
    double user_s = take_cpu_time(&usage);
    return user_s + take_cpu_time(&usage);
}

/* What the records so far have said of a job, or of a cluster. */
typedef struct {
    Span node, batch;
    bool has_several_jobs;
} Known;

typedef struct {
    Dict keys;
    ARRAY(Known) all;
} Register;

static Known *known_of(Register *known, Span key)
{
    int32_t number = dict_add(&known->keys, key, NULL);

    array_reach(&known->all, number, (Known){0});
    return &known->all.items[number];
}

static void share(Span *own, Span *known)
{
    *(span_is_empty(*own) ? own : known) = span_is_empty(*own) ? *known : *own;
}

static void name_after_job(RecordLog *log, Record *record, const Known *cluster)
{
    JobChange *change = &record->change;
    Buffer name = {0};

    buffer_add_int(&name, change->cluster == NONE ? -1 : change->cluster);
    if (cluster->has_several_jobs) {
        char *category = xasprintf("cluster %s", buffer_text(&name));

        record->batch =
            record->batch.length ? record->batch : arena_span(&log->arena, span_of(category));
        buffer_printf(&name, ".%" PRId64, change->proc);
        free(category);
    }
    change->node = arena_span(&log->arena, buffer_span(&name));
    record->is_outside_dag = true;
    buffer_free(&name);
}

void event_records_name_nodes(RecordLog *log)
{
    Register jobs = {0}, clusters = {0};

    array_each(record, &log->records) {
        JobChange *change = &record->change;
        Known *cluster = known_of(&clusters, DICT_KEY(change->cluster));

        share(&change->node, &known_of(&jobs, record->job_id)->node);
        /* DAGMan's made-up jobs all have the cluster 0, or none. */
        if (change->cluster > 0) {
            share(&change->node, &cluster->node);
            share(&record->batch, &cluster->batch);
            cluster->has_several_jobs |= change->proc > 0;
        }
    }
    array_each(record, &log->records) {
        JobChange *change = &record->change;

        if (span_is_empty(change->node) && (change->proc >= 0 || change->cluster == NONE))
            name_after_job(log, record, known_of(&clusters, DICT_KEY(change->cluster)));
    }
    dict_free(&jobs.keys);
    dict_free(&clusters.keys);
    free(jobs.all.items);
    free(clusters.all.items);
}
