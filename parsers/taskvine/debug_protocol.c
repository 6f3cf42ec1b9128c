#include "parsers/taskvine/copies.h"
#include "parsers/taskvine/debug.h"

static void reject(Debug *log, const char *form)
{
    sink_reject(log->run->sink, "expected %s", form);
}

static int32_t *slot_of(Dict *keys, Span key, WorkerList *workers)
{
    bool added;
    int32_t index = dict_add(keys, key, &added);

    if (added)
        array_push(workers, 0);
    return &workers->items[index - 1];
}

/* ---- Sent by the manager ---- */

static void start_description(Debug *log, int32_t worker, int64_t task_id)
{
    Dispatch *dispatch = &log->dispatch;

    dispatch->task_id = task_id;
    dispatch->worker = worker;
    dispatch->category = 0;
    dispatch->granted = UNKNOWN_ALLOCATION;
    dispatch->provides_library = false;
}

/* infile|outfile FILE NAME_IN_SANDBOX FLAGS */
static void read_mount(Debug *log, Kind kind, Span fields)
{
    VineRun *run = log->run;
    Span file = span_next_word(&fields), sandbox_name = span_next_word(&fields);

    if (span_is_empty(sandbox_name)) {
        reject(log, "infile|outfile FILE NAME FLAGS");
        return;
    }

    Mount mount = {.file = vine_file_ident(run, file),
                   .kind = kind,
                   .is_of_mini_task = log->dispatch.task_id == 0,
                   .place = sink_place(run->sink)};
    if (run->has_sandbox_names)
        mount.sandbox_name = vine_sandbox_name(run, sandbox_name);
    array_push(&log->dispatch.mounts, mount);
}

/* A worker for workerip://ADDRESS/FILE, else the endpoint SCHEME://HOST. 0 if not known. */
static Ident source_of(Debug *log, Span url)
{
    Span rest = url, scheme, host, credentials;

    if (!span_split(&rest, ':', &scheme) || !span_skip(&rest, "//"))
        return sink_ident(log->run->sink, "endpoint", span_of("url"));
    if (!span_split(&rest, '/', &host))
        host = rest;
    if (span_equals(scheme, "workerip") || span_equals(scheme, "worker")) {
        int32_t index = dict_find(&log->transfer_addresses, host);
        return vine_worker_ident(log->run, index ? log->worker_serving.items[index - 1] : 0);
    }
    while (span_split(&host, '@', &credentials))
        continue;

    char *name = xasprintf("%.*s://%.*s", SPAN_ARGS(scheme), SPAN_ARGS(host));
    Ident endpoint = sink_ident(log->run->sink, "endpoint", span_of(name));
    free(name);
    return endpoint;
}

/* puturl|puturl_now SOURCE FILE CACHE_LEVEL BYTES MODE TRANSFER_ID */
static void read_request(Debug *log, int32_t worker, Span fields)
{
    Span url = span_next_word(&fields), file = span_next_word(&fields);
    int64_t bytes;

    span_next_word(&fields);
    if (span_to_int(span_next_word(&fields), &bytes))
        copies_request(log->run, worker, vine_file_ident(log->run, file), source_of(log, url),
                       bytes, debug_now(log));
    else
        reject(log, "puturl SOURCE FILE LEVEL BYTES MODE ID");
}

/* put FILE CACHE_LEVEL BYTES, or get FILE */
static void start_transfer(Debug *log, int32_t worker, MovementType type, Span fields)
{
    Stamp now = debug_now(log);
    Movement transfer = {.type = type, .at = now, .start_ns = now.ns, .worker = worker};

    transfer.file = vine_file_ident(log->run, span_next_word(&fields));
    array_push(&log->transfers, transfer);
}

/* file NAME BYTES MODE MTIME, once for each file of a folder */
static void continue_transfer(Debug *log, Span fields)
{
    int64_t bytes;

    span_next_word(&fields);
    if (log->transfers.count == 0 || !span_to_int(span_next_word(&fields), &bytes))
        return;

    Movement *transfer = array_last(&log->transfers);
    transfer->at.ns = debug_now(log).ns;
    transfer->duration_ns = later(0, transfer->at.ns - transfer->start_ns);
    if (bytes > 0 && bytes < INT64_MAX - transfer->bytes)
        transfer->bytes += bytes;
}

static bool read_description(Debug *log, int32_t worker, Span verb, Span fields)
{
    Dispatch *dispatch = &log->dispatch;
    int64_t id;

    if (span_equals(verb, "infile"))
        read_mount(log, KIND_TASK_READS, fields);
    else if (span_equals(verb, "outfile"))
        read_mount(log, KIND_TASK_WRITES, fields);
    else if (span_equals(verb, "task") && span_to_int(span_trim(fields), &id))
        start_description(log, worker, id);
    else if (span_equals(verb, "mini_task"))
        start_description(log, worker, 0);
    else if (span_equals(verb, "category"))
        dispatch->category = vine_category(log->run, span_trim(fields));
    else if (span_equals(verb, "provides_library"))
        dispatch->provides_library = true;
    else
        return false;
    return true;
}

void debug_read_sent(Debug *log, Span text)
{
    VineRun *run = log->run;
    Span host, address;

    if (!debug_take_worker(&text, &host, &address)) {
        reject(log, "tx to HOST (ADDRESS): MESSAGE");
        return;
    }

    Span verb = span_next_word(&text);
    /* A task's environment follows on lines of its own. It can hold secrets and is not kept. */
    if (span_equals(verb, "env")) {
        log->next = NEXT_MAY_CONTINUE;
        return;
    }

    int32_t worker = debug_worker(log, address);
    if (worker == 0 || read_description(log, worker, verb, text))
        return;
    if (span_equals(verb, "unlink"))
        copies_unlink(run, worker, vine_file_ident(run, span_next_word(&text)), debug_now(log));
    else if (span_equals(verb, "puturl") || span_equals(verb, "puturl_now"))
        read_request(log, worker, text);
    else if (span_equals(verb, "put") || span_equals(verb, "get"))
        start_transfer(log, worker, verb.data[0] == 'p' ? MOVEMENT_PUT : MOVEMENT_GET, text);
    else if (span_equals(verb, "file"))
        continue_transfer(log, text);
    else if (span_equals(verb, "release"))
        vine_worker(run, worker)->farewell = LEFT_RELEASED;
    else if (span_equals(verb, "exit"))
        vine_worker(run, worker)->farewell = log->idler == worker ? LEFT_IDLE : LEFT_RELEASED;
    else
        allocation_set(&log->dispatch.granted, verb, span_next_word(&text));
}

/* ---- Received from workers ---- */

/* info worker-id ID, which is when transactions logs the CONNECTION */
static void read_introduction(Debug *log, Span host, Span address, Span id)
{
    VineRun *run = log->run;
    int32_t number = vine_worker_at(run, address);

    while (number != 0 && vine_worker(run, number)->host != NULL)
        number = vine_worker(run, number)->next_at_address;
    if (number == 0 && debug_awaits_twin(log))
        return;
    if (number == 0)
        number = vine_add_worker(run, id, address, (Stamp){0});

    Worker *worker = vine_worker(run, number);
    worker->host = arena_copy(&run->arena, host);
    worker->version = log->handshake_version;
    *slot_of(&log->addresses, address, &log->worker_at_address) = number;
    debug_stamp(log, &worker->joined);
}

/* transfer-port PORT, or transfer-hostport HOST PORT: where other workers fetch from this one */
static void read_transfer_address(Debug *log, int32_t worker, Span address, Span fields)
{
    Span port = span_last_word(&fields), host = span_trim(fields);

    if (span_is_empty(host)) {
        const char *colon = memrchr(address.data, ':', address.length);
        host = (Span){address.data, colon ? (size_t)(colon - address.data) : address.length};
    }

    char *key = xasprintf("%.*s:%.*s", SPAN_ARGS(host), SPAN_ARGS(port));
    *slot_of(&log->transfer_addresses, span_of(key), &log->worker_serving) = worker;
    free(key);
}

/* cache-update FILE TYPE CACHE_LEVEL BYTES MTIME DURATION_US START_US TRANSFER_ID|X */
static void read_arrival(Debug *log, int32_t worker, Span fields)
{
    VineRun *run = log->run;
    Movement arrival = {.type = MOVEMENT_ARRIVAL, .worker = worker};
    Span words[8];

    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = span_next_word(&fields);
    if (!span_to_int(words[3], &arrival.bytes) ||
        !microseconds_read(words[5], &arrival.duration_ns) ||
        !microseconds_read(words[6], &arrival.start_ns) || span_is_empty(words[7])) {
        reject(log, "cache-update FILE TYPE LEVEL BYTES MTIME DURATION START ID");
        return;
    }
    arrival.file = vine_file_ident(run, words[0]);

    const Movement *twin = copies_take_arrival(run, worker, arrival.file, arrival.start_ns);
    if (twin == NULL && debug_awaits_twin(log))
        return;
    if (twin != NULL)
        arrival.at = twin->at;
    debug_stamp(log, &arrival.at);
    copies_arrive(run, &arrival, !span_equals(words[7], "X"));
}

static const char *result_name(int64_t result)
{
    static const char *const missing[] = {"SUCCESS", "INPUT_MISSING", "OUTPUT_MISSING", "UNKNOWN",
                                          "STDOUT_MISSING"};
    static const char *const by_eighths[] = {"SUCCESS",
                                             "SIGNAL",
                                             "RESOURCE_EXHAUSTION",
                                             "MAX_END_TIME",
                                             "UNKNOWN",
                                             "FORSAKEN",
                                             "MAX_RETRIES",
                                             "MAX_WALL_TIME",
                                             "MONITOR_ERROR",
                                             "OUTPUT_TRANSFER_ERROR",
                                             "FIXED_LOCATION_MISSING",
                                             "CANCELLED",
                                             "LIBRARY_EXIT",
                                             "SANDBOX_EXHAUSTION",
                                             "MISSING_LIBRARY"};

    if (result >= 0 && (size_t)result < LENGTH(missing))
        return missing[result];
    if (result > 0 && result % 8 == 0 && (size_t)result / 8 < LENGTH(by_eighths))
        return by_eighths[result / 8];
    return "UNKNOWN";
}

/* transactions has the result and the worker's times only of an attempt that is not retried. */
static void read_completion(Debug *log, int32_t worker, Span fields)
{
    Completion completion;

    if (!debug_read_completion(fields, &completion)) {
        reject(log, "complete RESULT EXIT_CODE STDOUT_BYTES SENT START END SANDBOX TASK");
        return;
    }

    Attempt *attempt = vine_current_attempt(log->run, completion.task_id);
    if (attempt == NULL || attempt->worker != worker)
        return;
    if (strcmp(result_name(completion.result), "SANDBOX_EXHAUSTION") == 0)
        attempt->sandbox_mb = (int32_t)later(0, earlier(completion.sandbox_mb, INT32_MAX));
    if (attempt->times_place.file != 0)
        return;
    attempt->result = sink_ident(log->run->sink, "reason", span_of(result_name(completion.result)));
    attempt->exit_code = (int32_t)completion.exit_code;
    attempt->start_ns = completion.start_ns;
    attempt->end_ns = completion.end_ns;
    attempt->times_place = sink_place(log->run->sink);
}

/* error FILE ERRNO: the output that the manager asked for is not there. */
static void read_missing_output(Debug *log, Span fields)
{
    VineRun *run = log->run;
    int32_t maker = vine_file(run, vine_file_ident(run, span_next_word(&fields)))->maker;
    Attempt *attempt = maker ? vine_attempt(run, maker) : NULL;

    if (attempt != NULL && attempt->entered[STATE_RETRIEVED].ns == 0 && attempt->result != 0 &&
        span_equals(sink_ident_value(run->sink, attempt->result), "SUCCESS"))
        attempt->result = sink_ident(run->sink, "reason", span_of("OUTPUT_MISSING"));
}

static void read_from_worker(Debug *log, int32_t worker, Span address, Span verb, Span fields)
{
    if (span_equals(verb, "cache-update")) {
        read_arrival(log, worker, fields);
    } else if (span_equals(verb, "complete") || span_equals(verb, "result")) {
        read_completion(log, worker, fields);
    } else if (span_equals(verb, "file")) {
        continue_transfer(log, fields);
    } else if (span_equals(verb, "error")) {
        read_missing_output(log, fields);
    } else if (span_equals(verb, "transfer-port") || span_equals(verb, "transfer-hostport")) {
        read_transfer_address(log, worker, address, fields);
    } else if (span_equals(verb, "resources")) {
        log->subject = worker;
        log->next = NEXT_IS_RESOURCE;
    } else if (span_equals(verb, "cache-invalid")) {
        log->subject = worker;
        log->failed_file = vine_file_ident(log->run, span_next_word(&fields));
        log->next = NEXT_IS_FAILURE;
    } else if (span_equals(verb, "info") && span_starts_with(fields, " idle-disconnect")) {
        log->idler = worker;
    }
}

void debug_read_received(Debug *log, Span text)
{
    Span host, address;

    if (!debug_take_worker(&text, &host, &address)) {
        reject(log, "rx from HOST (ADDRESS): MESSAGE");
        return;
    }

    int32_t worker = debug_worker(log, address);
    Span verb = span_next_word(&text);
    log->idler = 0;
    if (span_equals(verb, "taskvine"))
        log->handshake_version = arena_copy(&log->run->arena, span_last_word(&text));
    else if (span_equals(verb, "info") && span_skip(&text, " worker-id "))
        read_introduction(log, host, address, text);
    else if (worker != 0)
        read_from_worker(log, worker, address, verb, text);
}
