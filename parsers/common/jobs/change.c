#include "parsers/common/jobs/change.h"

#include <strings.h>

#include "base/alloc.h"

JobState job_state_named(Span word)
{
#define SPAN(text)             \
    {                          \
        text, sizeof(text) - 1 \
    }
    static const struct {
        Span word;
        JobState state;
    } words[] = {
        {SPAN("SUBMIT"), JOB_SUBMITTED},
        {SPAN("EXECUTE"), JOB_EXECUTING},
        {SPAN("JOB_TERMINATED"), JOB_TERMINATED},
        {SPAN("JOB_SUCCESS"), JOB_SUCCESS},
        {SPAN("JOB_FAILURE"), JOB_FAILURE},
        {SPAN("POST_SCRIPT_STARTED"), POST_STARTED},
        {SPAN("POST_SCRIPT_TERMINATED"), POST_TERMINATED},
        {SPAN("POST_SCRIPT_SUCCESS"), POST_SUCCESS},
        {SPAN("POST_SCRIPT_FAILURE"), POST_FAILURE},
        {SPAN("POST_SCRIPT_FAILED"), POST_FAILURE},
        {SPAN("PRE_SCRIPT_STARTED"), PRE_STARTED},
        {SPAN("PRE_SCRIPT_TERMINATED"), PRE_TERMINATED},
        {SPAN("PRE_SCRIPT_SUCCESS"), PRE_SUCCESS},
        {SPAN("PRE_SCRIPT_FAILURE"), PRE_FAILURE},
        {SPAN("PRE_SCRIPT_FAILED"), PRE_FAILURE},
        {SPAN("PRESKIP"), PRE_SKIPPED},
        {SPAN("SUBMIT_FAILED"), JOB_SUBMIT_FAILED},
        {SPAN("SUBMIT_FAILURE"), JOB_SUBMIT_FAILED},
        {SPAN("GRID_SUBMIT"), JOB_GRID_SUBMITTED},
        {SPAN("GLOBUS_SUBMIT"), JOB_GRID_SUBMITTED},
        {SPAN("JOB_EVICTED"), JOB_EVICTED},
        {SPAN("SHADOW_EXCEPTION"), JOB_EVICTED},
        {SPAN("JOB_RECONNECT_FAILED"), JOB_EVICTED},
        {SPAN("JOB_HELD"), JOB_HELD},
        {SPAN("JOB_RELEASED"), JOB_RELEASED},
        {SPAN("JOB_ABORTED"), JOB_ABORTED},
        {SPAN("CLUSTER_SUBMIT"), CLUSTER_SUBMITTED},
        {SPAN("CLUSTER_REMOVE"), CLUSTER_REMOVED},
        {SPAN("DAGMAN_STARTED"), DAGMAN_STARTED},
        {SPAN("DAGMAN_FINISHED"), DAGMAN_FINISHED},
    };

    for (size_t i = 0; i < LENGTH(words); i++) {
        if (word.length == words[i].word.length &&
            strncasecmp(word.data, words[i].word.data, word.length) == 0)
            return words[i].state;
    }
    return JOB_OTHER;
}

static bool is_of_one_job(JobState state)
{
    return state == JOB_SUBMITTED || state == JOB_EXECUTING || state == JOB_EVICTED ||
           state == JOB_HELD || state == JOB_RELEASED || state == JOB_TERMINATED ||
           state == JOB_ABORTED;
}

bool change_read_job_id(JobChange *change, Span id)
{
    Span cluster_text = id;
    int64_t cluster, proc = 0;

    if (span_split(&id, '.', &cluster_text) && !span_to_int(span_until(id, "."), &proc))
        return false;
    if (!span_to_int(cluster_text, &cluster))
        return false;
    /* DAGMan gives -1.-1 to a script's event when no job was submitted. */
    if (cluster >= 0) {
        change->cluster = cluster;
        change->proc = proc;
    }
    /* A shadow that transfers the files which a cluster's jobs share has a negative number. */
    if (cluster >= 0 && proc < 0 && is_of_one_job(change->state))
        change->state = JOB_OTHER;
    return true;
}

void change_read_id_or_code(JobChange *change, Span field)
{
    JobState state = change->state;
    bool is_result = state == JOB_SUCCESS || state == JOB_FAILURE || state == PRE_SUCCESS ||
                     state == PRE_FAILURE || state == POST_SUCCESS || state == POST_FAILURE;
    int64_t code;

    if (is_result && span_to_int(field, &code))
        change->exit_code = code == (int32_t)code ? code : NONE;
    else
        change_read_job_id(change, field);
}

int64_t exit_code_of_status(int64_t status)
{
    return status < 0 ? -1 : (status & 0x7F) ? -(status & 0x7F) : (status >> 8) & 0xFF;
}
