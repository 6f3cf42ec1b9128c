#include "server/pool.h"

#include "db/warehouse.h"
#include "report/functions.h"

void pool_start(Pool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_mutex_init(&pool->opening, NULL);
    sem_init(&pool->free_places, 0, POOL_LARGEST);
}

Db *pool_take(Pool *pool, Error *error)
{
    while (sem_wait(&pool->free_places) != 0)
        continue;
    pthread_mutex_lock(&pool->lock);

    Db *db = pool->idle.count ? pool->idle.items[--pool->idle.count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (db != NULL)
        return db;

    /* Opening the embedded database may start it, which one thread must do at a time. */
    pthread_mutex_lock(&pool->opening);
    db = warehouse_open(pool->target, functions_define, error);
    pthread_mutex_unlock(&pool->opening);
    if (db == NULL)
        sem_post(&pool->free_places);
    return db;
}

static void close_idle(Pool *pool)
{
    while (pool->idle.count > 0)
        db_close(pool->idle.items[--pool->idle.count]);
}

void pool_give_back(Pool *pool, Db *db)
{
    pthread_mutex_lock(&pool->lock);
    if (PQstatus(db) != CONNECTION_OK)
        close_idle(pool);
    if (PQtransactionStatus(db) == PQTRANS_IDLE)
        array_push(&pool->idle, db);
    else
        db_close(db);
    pthread_mutex_unlock(&pool->lock);
    sem_post(&pool->free_places);
}

void pool_stop(Pool *pool)
{
    close_idle(pool);
    free(pool->idle.items);
}
