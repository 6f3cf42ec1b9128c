/*
 * db/home.h: the folder of the embedded database, and who may use it when.
 *
 *     HOME/lock                held while a command creates, starts or stops the server
 *     HOME/lease               names the host on which the server runs
 *     HOME/listen              HOST:PORT, if others may connect
 *     HOME/server.log
 *     HOME/cluster/            open only to the account that runs the server; holds its socket
 *     HOME/cluster/data/
 */
#ifndef DB_HOME_H
#define DB_HOME_H

#include <sys/types.h>

#include "base/error.h"

typedef struct {
    char *path;
    char *cluster;
    char *data;
    char *log;
    char *lease;
    char *listen_host; /* null if it has only its socket */
    char port[8];
    char *socket_folder; /* `cluster`, or one under /tmp if a socket there could not be named */
    uid_t uid;           /* of the server: the user's own, or for root, postgres or nobody */
    gid_t gid;
    int lock_fd;
} Home;

/* Works out the paths from RUNSILO_HOME or the XDG data folder. Creates nothing. */
bool home_find(Home *home, Error *error);

/* Remembers HOST:PORT, or with null, that there is none. */
bool home_set_listen(Home *home, const char *address, Error *error);

/* Creates the folders that are missing, and waits for the lock, which home_free() releases. */
bool home_lock(Home *home, Error *error);

/* Whether the socket's folder exists and nobody else could have put a socket in it. */
bool home_socket_is_ours(const Home *home);

/* Whether the server's account can reach the cluster by its path, as it cannot under /root. */
bool home_is_reachable(const Home *home);

/*
 * On a folder shared between hosts, PostgreSQL's own lock file lets a second server start on the
 * same data, since it cannot see the first one's process. The lease prevents that.
 */
bool home_check_lease(const Home *home, Error *error);
bool home_take_lease(const Home *home, Error *error);
void home_release_lease(const Home *home);

/* Whether it listens on an address that other machines may reach. */
bool home_is_exposed(const Home *home);

/* Only looks at its form. */
bool listen_address_check(const char *address, Error *error);

void home_free(Home *home);

#endif
