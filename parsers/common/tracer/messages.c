/* Joins each receive to the latest send that has its key and is meant for it. */
#include "parsers/common/tracer/tracer.h"

typedef struct {
    Record record;
    bool is_received;
} Sent;

typedef struct {
    Tracer *tracer;
    ARRAY(Sent) sends; /* of the current key: the latest for each receiver, oldest first */
    Sorter *instants;  /* messages of no length, which may form cycles */
} Pairing;

int messages_compare(const void *a, const void *b)
{
    const Record *x = a, *y = b;

    return x->scope != y->scope       ? COMPARE(x->scope, y->scope)
           : x->key != y->key         ? COMPARE(x->key, y->key)
           : x->time_ns != y->time_ns ? COMPARE(x->time_ns, y->time_ns)
           : x->type != y->type       ? COMPARE(x->type, y->type)
                                      : COMPARE(x->order, y->order);
}

static int compare_instants(const void *a, const void *b)
{
    const Record *x = a, *y = b;

    return x->time_ns != y->time_ns     ? COMPARE(x->time_ns, y->time_ns)
           : x->receiver != y->receiver ? COMPARE(x->receiver, y->receiver)
                                        : COMPARE(x->order, y->order);
}

/* `send` names its one receiver by now. */
static void emit_message(Tracer *tracer, const Record *send, int64_t dur_ns)
{
    Event event = tracer_event(tracer, send, KIND_MESSAGE);
    Event arrival = tracer_event(tracer, &(Record){.lane = send->receiver}, event.kind);

    event.kind = arrival.kind;
    event.peer = event.worker;
    event.worker = arrival.worker;
    event.dur_ns = dur_ns;
    event.seq = send->key;
    tracer->messages += event.kind == KIND_MESSAGE;
    sink_emit(tracer->sink, &event);
}

static void drop_message(Tracer *tracer, Record send, int64_t received_ns, Fault fault)
{
    tracer_fault(tracer, &send, fault);
    tracer_emit_instant(tracer, &send);
    send.type = RECORD_RECEIVE;
    send.lane = send.receiver;
    send.time_ns = received_ns;
    tracer_emit_instant(tracer, &send);
}

static void retire(Tracer *tracer, const Sent *sent)
{
    if (!sent->is_received && sent->record.type == RECORD_SEND) {
        tracer_fault(tracer, &sent->record, FAULT_SEND_ALONE);
        tracer_emit_instant(tracer, &sent->record);
    }
}

static void send(Pairing *pairing, const Record *record)
{
    size_t kept = 0;

    array_each(sent, &pairing->sends) {
        if (sent->record.receiver == record->receiver)
            retire(pairing->tracer, sent);
        else
            pairing->sends.items[kept++] = *sent;
    }
    pairing->sends.count = kept;
    array_push(&pairing->sends, (Sent){*record});
}

static void receive(Pairing *pairing, const Record *record)
{
    Tracer *tracer = pairing->tracer;
    Sent *latest = NULL;

    array_each(sent, &pairing->sends) {
        if (sent->record.receiver == 0 || sent->record.receiver == record->lane)
            latest = sent;
    }
    if (latest == NULL) {
        tracer_fault(tracer, record, FAULT_RECEIVE_ALONE);
        tracer_emit_instant(tracer, record);
        return;
    }

    Record message = latest->record;
    latest->is_received = true;
    message.receiver = record->lane;
    message.name = message.name ? message.name : record->name;
    if (message.lane == record->lane && message.type == RECORD_SEND)
        drop_message(tracer, message, record->time_ns, FAULT_TO_SELF);
    else if (message.lane != record->lane && message.time_ns == record->time_ns)
        sorter_add(pairing->instants, &message);
    else if (message.lane != record->lane)
        emit_message(tracer, &message, record->time_ns - message.time_ns);
}

typedef struct {
    size_t first; /* of its messages, as in `next` below */
    size_t seen_in;
} Sender;

/* The messages of one instant, as lists by sender. */
typedef struct {
    ARRAY(Record) messages;
    ARRAY(size_t) next; /* for each message, 1 more than the index of its sender's next, or 0 */
    ARRAY(Sender) lanes;
    ARRAY(Lane) queue;
    size_t searches;
} Instant;

static void search_from(Instant *instant, Lane start)
{
    instant->lanes.items[start].seen_in = ++instant->searches;
    instant->queue.count = 0;
    array_push(&instant->queue, start);
    for (size_t i = 0; i < instant->queue.count; i++) {
        size_t at = instant->lanes.items[instant->queue.items[i]].first;

        for (; at != 0; at = instant->next.items[at - 1]) {
            Lane lane = instant->messages.items[at - 1].receiver;

            if (instant->lanes.items[lane].seen_in != instant->searches)
                array_push(&instant->queue, lane);
            instant->lanes.items[lane].seen_in = instant->searches;
        }
    }
}

/* A message is on a cycle if its receiver leads back to its sender. */
static void settle(Tracer *tracer, Instant *instant)
{
    array_each(message, &instant->messages) {
        if (message == instant->messages.items || message[-1].receiver != message->receiver)
            search_from(instant, message->receiver);
        if (instant->lanes.items[message->lane].seen_in == instant->searches)
            drop_message(tracer, *message, message->time_ns, FAULT_CYCLE);
        else
            emit_message(tracer, message, 0);
    }
    array_each(message, &instant->messages)
        instant->lanes.items[message->lane].first = 0;
    instant->messages.count = instant->next.count = 0;
}

static void emit_instants(Tracer *tracer, Sorter *instants)
{
    Instant instant = {0};

    for (Record message; sorter_next(instants, &message);) {
        if (instant.messages.count > 0 && instant.messages.items[0].time_ns != message.time_ns)
            settle(tracer, &instant);
        array_reach(&instant.lanes, message.lane, (Sender){0});
        array_reach(&instant.lanes, message.receiver, (Sender){0});
        array_push(&instant.messages, message);
        array_push(&instant.next, instant.lanes.items[message.lane].first);
        instant.lanes.items[message.lane].first = instant.messages.count;
    }
    settle(tracer, &instant);
    free(instant.messages.items);
    free(instant.next.items);
    free(instant.lanes.items);
    free(instant.queue.items);
}

static void retire_all(Pairing *pairing)
{
    array_each(sent, &pairing->sends)
        retire(pairing->tracer, sent);
    pairing->sends.count = 0;
}

void messages_emit(Tracer *tracer, Sorter *halves)
{
    Pairing pairing = {tracer,
                       .instants = sorter_new(tracer->sink, compare_instants, TRACER_BATCH)};

    for (Record record; sorter_next(halves, &record);) {
        const Sent *known = pairing.sends.count ? pairing.sends.items : NULL;

        if (!tracer_keeps(tracer, &record))
            continue;
        if (known != NULL &&
            (known->record.key != record.key || known->record.scope != record.scope))
            retire_all(&pairing);
        if (record.type >= RECORD_RELAY)
            receive(&pairing, &record);
        if (record.type == RECORD_RELAY)
            record.type = RECORD_OFFER;
        if (record.type <= RECORD_OFFER)
            send(&pairing, &record);
    }
    retire_all(&pairing);
    free(pairing.sends.items);
    sorter_free(halves);
    emit_instants(tracer, pairing.instants);
    sorter_free(pairing.instants);
}
