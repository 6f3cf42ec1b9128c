#include "loader/ledger.h"

#include "base/clock.h"
#include "db/bind.h"

#define SMALLEST_PAGE 1024

/* The entry that has a hash, or the free one where it would go. */
static LedgerEntry *entry_for(const LedgerPage *page, uint64_t hash)
{
    size_t at = hash & (page->size - 1);

    while (page->entries[at].hash != 0 && page->entries[at].hash != hash)
        at = (at + 1) & (page->size - 1);
    return &page->entries[at];
}

static bool has(const LedgerPage *page, uint64_t hash)
{
    return page->count > 0 && entry_for(page, hash)->hash != 0;
}

static void resize(LedgerPage *page, size_t size)
{
    LedgerPage old = *page;

    page->size = size;
    page->entries = xcalloc(size, sizeof(LedgerEntry));
    for (size_t i = 0; i < old.size; i++) {
        if (old.entries[i].hash != 0)
            *entry_for(page, old.entries[i].hash) = old.entries[i];
    }
    free(old.entries);
}

void ledger_begin(Ledger *ledger, bool is_resumed)
{
    free(ledger->parsed.entries);
    ledger->parsed = (LedgerPage){0};
    resize(&ledger->parsed, ledger->stored.size ? ledger->stored.size : SMALLEST_PAGE);
    if (!ledger->is_resumed) {
        ledger->ids.count = 0;
        array_push(&ledger->ids, 0);
        ledger->settled_end_ns = NONE;
    }
    ledger->will_be_resumed = is_resumed;
    ledger->end_ns = ledger->settled_end_ns;
    array_reach(&ledger->idents, 0, (LedgerIdent){0});
    array_each(ident, &ledger->idents) {
        ident->is_used = ident->is_settled = ident->is_settled && ledger->is_resumed;
        ident->is_touched = false;
    }
}

void ledger_add_ident(Ledger *ledger, Span domain, Span value)
{
    ledger->key.length = 0;
    buffer_add_span(&ledger->key, domain);
    buffer_add_char(&ledger->key, ' ');
    buffer_add_span(&ledger->key, value);

    Ident id = dict_add(&ledger->ident_keys, buffer_span(&ledger->key), NULL);
    array_reach(&ledger->idents, id, (LedgerIdent){0});
    array_push(&ledger->ids, id);
}

Span ledger_use_ident(Ledger *ledger, Ident *ident, bool is_settled)
{
    *ident = ledger->ids.items[*ident];

    LedgerIdent *own = &ledger->idents.items[*ident];
    bool is_new = *ident != 0 && !own->is_stored && !own->is_used;

    own->is_used = true;
    own->is_settled |= is_settled;
    own->is_touched |= is_new;
    return is_new ? dict_key(&ledger->ident_keys, *ident) : (Span){0};
}

bool ledger_gives_slot(const Ledger *ledger, const Event *event)
{
    return ledger->will_be_resumed && !event->is_settled;
}

static void note_time(Ledger *ledger, const Event *event)
{
    if (event->time_ns == NONE)
        return;

    int64_t end_ns =
        (int64_t)((uint64_t)event->time_ns + (event->dur_ns == NONE ? 0 : (uint64_t)event->dur_ns));
    ledger->end_ns = later(ledger->end_ns, end_ns);
    if (event->is_settled)
        ledger->settled_end_ns = later(ledger->settled_end_ns, end_ns);
}

static void touch(Ledger *ledger, const LedgerEntry *entry)
{
    ledger->idents.items[entry->task].is_touched = true;
    ledger->idents.items[entry->data].is_touched = true;
}

int32_t ledger_add_event(Ledger *ledger, const Event *event, Span content)
{
    LedgerPage *parsed = &ledger->parsed;
    LedgerEntry entry = {hash_bytes(content), .task = event->task, .data = event->data,
                         .has_slot = ledger_gives_slot(ledger, event)};

    note_time(ledger, event);
    if (event->is_settled && !has(&ledger->stored, entry.hash)) {
        touch(ledger, &entry);
        return ++ledger->last_event_id;
    }
    /* An event that repeats another has a number too, which sets it apart. */
    for (uint64_t repeat[] = {entry.hash, ledger->parsed.count};
         !entry.hash || has(parsed, entry.hash); repeat[1]++)
        entry.hash = hash_bytes(DICT_KEY(repeat));
    if (4 * ++parsed->count > 3 * parsed->size)
        resize(parsed, 2 * parsed->size);

    bool is_stored = has(&ledger->stored, entry.hash);
    if (is_stored)
        entry = *entry_for(&ledger->stored, entry.hash);
    else
        entry.id = ++ledger->last_event_id;
    entry.is_settled = event->is_settled;
    *entry_for(parsed, entry.hash) = entry;
    if (is_stored)
        return 0;
    touch(ledger, &entry);
    return entry.id;
}

LedgerChanges ledger_changes(Ledger *ledger)
{
    LedgerChanges changes = {0};

    for (size_t i = 0; i < ledger->stored.size; i++) {
        const LedgerEntry *entry = &ledger->stored.entries[i];

        if (entry->hash != 0 && !has(&ledger->parsed, entry->hash)) {
            sql_add_item(entry->has_slot ? &changes.slots : &changes.events, entry->id);
            touch(ledger, entry);
        }
    }
    for (size_t id = 1; id < ledger->idents.count; id++) {
        const LedgerIdent *ident = &ledger->idents.items[id];

        if (ident->is_stored && !ident->is_used)
            sql_add_item(&changes.idents, (int64_t)id);
        if (ident->is_touched || (ident->is_stored && !ident->is_used))
            sql_add_item(&changes.touched, (int64_t)id);
    }
    return changes;
}

void ledger_changes_free(LedgerChanges *changes)
{
    buffer_free(&changes->events);
    buffer_free(&changes->slots);
    buffer_free(&changes->idents);
    buffer_free(&changes->touched);
}

static void forget_settled(LedgerPage *page)
{
    size_t size = SMALLEST_PAGE;

    for (size_t i = 0; i < page->size; i++) {
        page->count -= page->entries[i].is_settled;
        page->entries[i].hash = page->entries[i].is_settled ? 0 : page->entries[i].hash;
    }
    while (size < 2 * page->count)
        size *= 2;
    resize(page, size);
}

void ledger_commit(Ledger *ledger)
{
    ledger->is_resumed = ledger->will_be_resumed;
    if (ledger->is_resumed)
        forget_settled(&ledger->parsed);
    free(ledger->stored.entries);
    ledger->stored = ledger->parsed;
    ledger->parsed = (LedgerPage){0};
    array_each(ident, &ledger->idents)
        ident->is_stored = ident->is_used;
}

void ledger_free(Ledger *ledger)
{
    free(ledger->stored.entries);
    free(ledger->parsed.entries);
    dict_free(&ledger->ident_keys);
    free(ledger->idents.items);
    free(ledger->ids.items);
    buffer_free(&ledger->key);
    *ledger = (Ledger){0};
}
