#include "parsers/dagman/records.h"

#include <ctype.h>

Record *record_add(RecordLog *log, Span word, Date date, Place place)
{
    char name[64] = "condor.";
    size_t length = strlen(name);

    for (size_t i = 0; i < word.length && length + 1 < sizeof(name); i++)
        name[length++] = isalnum((uint8_t)word.data[i]) ? (char)tolower(word.data[i]) : '_';
    array_push(&log->records,
               (Record){change_new(0, job_state_named(word), (Span){0}),
                        arena_copy(&log->arena, (Span){name, length}), place, date, NONE,
                        .asked = NO_AMOUNTS, .given = NO_AMOUNTS, .used = NO_AMOUNTS});
    return array_last(&log->records);
}

void record_logs_free(RecordLogs *logs)
{
    array_each(log, logs) {
        free(log->records.items);
        arena_free(&log->arena);
    }
    free(logs->items);
}
