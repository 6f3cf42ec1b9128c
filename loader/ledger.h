/*
 * loader/ledger.h: what a follower remembers of the tuples that it has stored for a run, so that
 * after the next parse it stores only those that differ. An event is known by a hash of its
 * content, so a late fact that revises old ones needs no special care. One that a resumed parse has
 * settled is stored and forgotten.
 */
#ifndef LOADER_LEDGER_H
#define LOADER_LEDGER_H

#include "base/buffer.h"
#include "base/dict.h"
#include "parsers/api/tuple.h"

typedef struct {
    uint64_t hash; /* 0 if the entry is free */
    int32_t id;
    Ident task, data;
    bool has_slot; /* the same number as its id, by which it is quickly found */
    bool is_settled;
} LedgerEntry;

/* A hash table, with a power of two of entries. */
typedef struct {
    LedgerEntry *entries;
    size_t size, count;
} LedgerPage;

typedef struct {
    bool is_stored, is_settled;
    bool is_used, is_touched; /* in this parse */
} LedgerIdent;

/* Zeroed is empty. */
typedef struct {
    int32_t run_id;
    char version[64]; /* of the run's row, which changes if anyone else loads it */
    int32_t last_event_id;
    bool is_resumed, will_be_resumed; /* the parse that is stored, and the one under way */
    int64_t settled_end_ns, end_ns;   /* the latest time of those events, and of all; or NONE */

    LedgerPage stored, parsed;
    Dict ident_keys; /* numbers them as the warehouse does */
    ARRAY(LedgerIdent) idents;
    ARRAY(Ident) ids; /* by the number that this parse gives them */
    Buffer key;
} Ledger;

/* Forgets any parse that was not committed. If the stored one was resumed, this must go on with it.
 */
void ledger_begin(Ledger *ledger, bool is_resumed);

/* Takes the parse's next ident. */
void ledger_add_ident(Ledger *ledger, Span domain, Span value);

/* Replaces the parse's ident by the warehouse's. If that is yet to be stored, gives "DOMAIN VALUE".
 */
Span ledger_use_ident(Ledger *ledger, Ident *ident, bool is_settled);

/* Whether a new event's row has a slot. */
bool ledger_gives_slot(const Ledger *ledger, const Event *event);

/* Takes an event whose row is `content`. Gives its new id, or 0 if it is stored already. */
int32_t ledger_add_event(Ledger *ledger, const Event *event, Span content);

/* As SQL arrays. */
typedef struct {
    Buffer events, slots, idents; /* that are stored, and that this parse has not given */
    Buffer touched;               /* the idents whose entities may have changed */
} LedgerChanges;

LedgerChanges ledger_changes(Ledger *ledger);
void ledger_changes_free(LedgerChanges *changes);

/* This parse is now what is stored. */
void ledger_commit(Ledger *ledger);

/* Leaves it empty. */
void ledger_free(Ledger *ledger);

#endif
