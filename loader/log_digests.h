/*
 * loader/log_digests.h: what a run's main logs held when it was loaded, as the JSON of `run.logs`.
 * With it, logs that are unchanged or have only grown are recognised without being parsed.
 */
#ifndef LOADER_LOG_DIGESTS_H
#define LOADER_LOG_DIGESTS_H

#include "base/dict.h"
#include "parsers/api/source.h"

typedef enum {
    LOGS_DIFFER, /* one is missing, or does not start as it did */
    LOGS_SAME,
    LOGS_GROWN, /* or there are more of them */
} LogChange;

typedef struct RememberedLog RememberedLog;

/*
 * With this, of a large log only the new bytes and those at two seams are read. It may be null.
 * Zeroed is empty.
 */
typedef struct {
    Dict paths;
    ARRAY(RememberedLog) logs;
} DigestMemory;

void log_digests_forget(DigestMemory *memory);

/* Sets *json to a text that the caller frees, or to null if the source has no main logs. */
bool log_digests_take(DigestMemory *memory, const Source *source, char **json, Error *error);

/* How the logs, whose digests are `now`, differ from those of `before`. Either may be null. */
LogChange log_digests_compare(DigestMemory *memory, const Source *source, const char *now,
                              const char *before);

/* Fails if a log was truncated or replaced after its digest was taken. */
bool log_digests_check(DigestMemory *memory, const Source *source, const char *taken, Error *error);

#endif
