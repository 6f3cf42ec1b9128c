/* server/pool.h: connections to the warehouse, one for each request that is being answered. */
#ifndef SERVER_POOL_H
#define SERVER_POOL_H

#include <pthread.h>
#include <semaphore.h>

#include "db/connection.h"

#define POOL_LARGEST 24

typedef struct {
    const char *target; /* from warehouse_target() */
    pthread_mutex_t lock, opening;
    sem_t free_places;
    ARRAY(Db *) idle;
} Pool;

void pool_start(Pool *pool);

/* Waits while all are taken. */
Db *pool_take(Pool *pool, Error *error);

/* If it is broken, the idle ones are closed too, since their server has most likely gone. */
void pool_give_back(Pool *pool, Db *db);

void pool_stop(Pool *pool);

#endif
