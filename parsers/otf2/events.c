/* Reads the events of one location after another. A location is a thread, and its group a rank. */
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "parsers/common/tracer/tracer.h"
#include "parsers/otf2/definitions.h"
#include "parsers/otf2/otf2.h"

typedef struct {
    Tracer tracer;
    Lanes lanes;
    Definitions definitions;
    Lane lane;
    int32_t rank;
    Place place;
    /*
     * Where a file is cut after its first chunk, libotf2 reads the last whole chunk again and
     * again. A record takes two bytes at least, so no sound file has this many.
     */
    uint64_t too_many;
    char complaint[512]; /* the library's first, since it was last cleared */
} Reading;

PRINTF_LIKE(6, 0)
static OTF2_ErrorCode on_error(void *context, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list args)
{
    Reading *reading = context;

    (void)file, (void)line, (void)function;
    if (reading->complaint[0] == '\0' && format != NULL)
        vsnprintf(reading->complaint, sizeof(reading->complaint), format, args);
    return code;
}

static OTF2_CallbackCode add(Reading *reading, Record record, OTF2_TimeStamp tick, uint64_t number)
{
    const Definitions *known = &reading->definitions;
    long double ns = ((long double)tick - (long double)known->first_tick) * SECOND /
                         (long double)known->ticks_per_second +
                     (long double)known->first_ns;
    Error error;

    record.lane = reading->lane;
    record.place = (Place){reading->place.file, (int32_t)earlier((int64_t)number, INT32_MAX)};
    record.time_ns = fabsl(ns) < LATEST_INSTANT ? llroundl(ns) : NONE;
    if (record.time_ns == NONE)
        sink_reject_at(reading->tracer.sink, record.place, "time out of range");
    else if (record.partner != 0)
        tracer_add_mpi(&reading->tracer, record, (int32_t)record.key, reading->rank);
    else
        tracer_add(&reading->tracer, record);
    if (!interrupt_check(&error))
        sink_fail(reading->tracer.sink, &error);
    return sink_has_failed(reading->tracer.sink) ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static Record call(Reading *reading, RecordType type, OTF2_RegionRef region)
{
    Span name = definition_of(&reading->definitions, DEFINED_REGION, region)->name;

    return (Record){type, .name = sink_ident(reading->tracer.sink, "function", name)};
}

/* Its key holds the communicator until the message is numbered. */
static Record message(const Reading *reading, RecordType type, uint64_t rank, OTF2_CommRef among,
                      uint32_t tag, uint64_t bytes)
{
    const Definitions *known = &reading->definitions;
    const Definition *group = definition_of(
        known, DEFINED_GROUP, definition_of(known, DEFINED_COMMUNICATOR, among)->other);
    const Definition *world = definition_of(known, DEFINED_WORLD, group->other);

    rank = rank < group->members.count ? group->members.items[rank] : rank;
    rank = rank < world->members.count
               ? definition_of(known, DEFINED_LOCATION, world->members.items[rank])->other
               : (uint64_t)reading->rank;
    return (Record){type, .key = among, .partner = (int32_t)(rank % INT32_MAX) + 1,
                    .tag = (int32_t)tag, .bytes = (int64_t)bytes};
}

/* libotf2 fixes these functions' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#define EVENT                                                                       \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t number, void *reading, \
        OTF2_AttributeList *attributes
#define ENVELOPE uint32_t rank, OTF2_CommRef among, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef region)
{
    return add(reading, call(reading, RECORD_START, region), tick, number);
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef region)
{
    return add(reading, call(reading, RECORD_END, region), tick, number);
}

static OTF2_CallbackCode on_send(EVENT, ENVELOPE)
{
    return add(reading, message(reading, RECORD_SEND, rank, among, tag, bytes), tick, number);
}

static OTF2_CallbackCode on_receive(EVENT, ENVELOPE)
{
    return add(reading, message(reading, RECORD_RECEIVE, rank, among, tag, bytes), tick, number);
}

static OTF2_CallbackCode on_isend(EVENT, ENVELOPE, uint64_t request)
{
    return on_send(location, tick, number, reading, attributes, rank, among, tag, bytes);
}

static OTF2_CallbackCode on_ireceive(EVENT, ENVELOPE, uint64_t request)
{
    return on_receive(location, tick, number, reading, attributes, rank, among, tag, bytes);
}

static OTF2_CallbackCode on_metric(EVENT, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    Reading *own = reading;
    const Definitions *known = &own->definitions;
    const Definition *metric =
        definition_of(known, DEFINED_METRIC, definition_of(known, DEFINED_METRIC, id)->other);
    OTF2_CallbackCode code = OTF2_CALLBACK_SUCCESS;

    for (uint8_t i = 0; i < count && i < metric->members.count; i++) {
        const Definition *member = definition_of(known, DEFINED_MEMBER, metric->members.items[i]);
        Record record = {RECORD_COUNTER,
                         .name = sink_ident(own->tracer.sink,
                                            member->other == 1 ? "running_total" : "counter",
                                            member->name),
                         .value = types[i] == OTF2_TYPE_DOUBLE  ? values[i].floating_point
                                  : types[i] == OTF2_TYPE_INT64 ? (double)values[i].signed_int
                                                                : (double)values[i].unsigned_int};

        record.value *= member->scale;
        if (isfinite(record.value))
            code = add(own, record, tick, number);
    }
    return code;
}

/* NOLINTEND(misc-unused-parameters) */

static void start_location(Reading *reading, const Source *source, uint64_t id)
{
    const Definitions *known = &reading->definitions;
    const Definition *location = definition_of(known, DEFINED_LOCATION, id);
    const Definition *process = definition_of(known, DEFINED_PROCESS, location->other);
    char *pid = xasprintf("%" PRIu64, location->other), *tid = xasprintf("%" PRIu64, id);
    char *name =
        xasprintf("%.*s/%s.evt", SPAN_ARGS(name_stem(span_of(source->files.items->name))), tid);

    reading->rank = (int32_t)(location->other % INT32_MAX);
    reading->lane = lanes_thread(&reading->lanes, span_of(pid), span_of(tid));
    reading->place = sink_place_in(reading->tracer.sink, &(SourceFile){.name = name}, 0);
    lanes_name_thread(&reading->lanes, span_of(pid), span_of(tid), location->name);
    lanes_name_process(&reading->lanes, span_of(pid), process->name);
    lanes_rank_process(&reading->lanes, span_of(pid), span_of(pid), 0);
    lanes_add_fact(&reading->lanes, span_of(pid), "host",
                   definition_of(known, DEFINED_NODE, process->other)->name);
    free(pid);
    free(tid);
    free(name);
}

/* Its own definitions, if it has any, map its ids and correct its clock. */
static bool read_location(Reading *reading, OTF2_Reader *reader, uint64_t id,
                          const OTF2_EvtReaderCallbacks *calls)
{
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, id);
    uint64_t count;
    bool ok = definitions == NULL ||
              (OTF2_Reader_ReadLocalDefinitions(reader, definitions, reading->too_many, &count) ==
                   OTF2_SUCCESS &&
               count < reading->too_many);

    if (definitions != NULL)
        OTF2_Reader_CloseDefReader(reader, definitions);
    if (!ok)
        return false;
    reading->complaint[0] = '\0';

    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, id);
    if (events == NULL)
        return false;
    ok = OTF2_Reader_RegisterEvtCallbacks(reader, events, calls, reading) == OTF2_SUCCESS &&
         OTF2_Reader_ReadLocalEvents(reader, events, reading->too_many, &count) == OTF2_SUCCESS &&
         count < reading->too_many;
    OTF2_Reader_CloseEvtReader(reader, events);
    return ok;
}

static bool read_locations(Reading *reading, OTF2_Reader *reader, const Source *source)
{
    OTF2_EvtReaderCallbacks *calls = OTF2_EvtReaderCallbacks_New();

    OTF2_EvtReaderCallbacks_SetEnterCallback(calls, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(calls, on_leave);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(calls, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(calls, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(calls, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(calls, on_ireceive);
    OTF2_EvtReaderCallbacks_SetMetricCallback(calls, on_metric);
    array_each(id, &reading->definitions.locations)
        OTF2_Reader_SelectLocation(reader, *id);

    bool ok = OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS &&
              OTF2_Reader_OpenEvtFiles(reader) == OTF2_SUCCESS;
    array_each(id, &reading->definitions.locations) {
        if (!ok)
            break;
        start_location(reading, source, *id);
        ok = read_location(reading, reader, *id, calls);
    }
    OTF2_EvtReaderCallbacks_Delete(calls);
    return ok;
}

void otf2_parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Reading reading = {{sink, "otf2", .is_whole_run = true, .lanes = &reading.lanes,
                        .screen = options->screen, .order = ORDER_BY_LANE, .ending = END_SEEN}};
    Error error;

    reading.too_many = (uint64_t)source->bytes / 2 + 1;
    tracer_start(&reading.tracer);
    OTF2_Error_RegisterCallback(on_error, &reading);

    OTF2_Reader *reader = OTF2_Reader_Open(source->files.items->path);
    if (reader == NULL || OTF2_Reader_SetSerialCollectiveCallbacks(reader) != OTF2_SUCCESS ||
        !definitions_read(&reading.definitions, reader, reading.too_many) ||
        !read_locations(&reading, reader, source)) {
        error_set(&error, "libotf2 cannot read %s", source->files.items->shown);
        error_detail(&error, "%.*s: %s",
                     SPAN_ARGS(reading.place.file ? sink_ident_value(sink, reading.place.file)
                                                  : span_of("its definitions")),
                     reading.complaint[0] ? reading.complaint : "the file is cut short or damaged");
        sink_fail(sink, &error);
    }
    OTF2_Reader_Close(reader);
    OTF2_Error_RegisterCallback(NULL, NULL);
    tracer_finish(&reading.tracer);
    definitions_free(&reading.definitions);
}
