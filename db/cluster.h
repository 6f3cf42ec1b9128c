/* db/cluster.h: the embedded database, a private PostgreSQL server on a Unix socket. */
#ifndef DB_CLUSTER_H
#define DB_CLUSTER_H

#include "db/connection.h"
#include "db/home.h"

/* Its libpq URI, which the caller frees. */
char *cluster_url(const Home *home);

bool cluster_exists(const Home *home);
bool cluster_is_running(const Home *home);

/* Connects, first creating and starting the server if need be. It then runs until stopped. */
Db *cluster_connect(Home *home, Error *error);

/* Ends its sessions and waits until it is down. Sets *was_running. */
bool cluster_stop(Home *home, bool *was_running, Error *error);

/* Restarts a cluster that exists, to take passwords on HOST:PORT from now on, or with null, not to.
 */
bool cluster_listen(Home *home, const char *address, Error *error);

#endif
