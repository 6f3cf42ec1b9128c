/*
 * server/strangers.h: the connections that have not shown the token yet. When there are too many,
 * the oldest is dropped, so slow ones cannot take every place. A real client sends its token at
 * once, and so is never the oldest. Any thread may call these.
 */
#ifndef SERVER_STRANGERS_H
#define SERVER_STRANGERS_H

#include <pthread.h>

#include "base/alloc.h"

#define MOST_STRANGERS 128

/* Start with the lock initialised and the rest zeroed. */
typedef struct {
    pthread_mutex_t lock;
    size_t count;
    int sockets[MOST_STRANGERS]; /* oldest first */
} Strangers;

void strangers_add(Strangers *strangers, int socket);

/* For a connection that has shown the token, or is about to be closed. */
void strangers_remove(Strangers *strangers, int socket);

#endif
