/* db/process.h: starts PostgreSQL's programs, with no shell, and limits its processes. */
#ifndef DB_PROCESS_H
#define DB_PROCESS_H

#include <sys/types.h>

#include "base/buffer.h"

/* In a program started by process_start(), this path leads to `folder_fd`. */
#define INHERITED_FOLDER "/proc/self/fd/3"

typedef struct {
    uid_t uid; /* root changes to these */
    gid_t gid;
    int folder_fd; /* its working folder */
    int log_fd;    /* its standard output and error */
} ProcessSetup;

/*
 * Starts a program, by its path or from the PATH, in a session of its own, so that it outlives this
 * one and its terminal. It inherits no other descriptor and no PG* variable. Returns its pid, or -1
 * with errno set.
 */
pid_t process_start(const char *const argv[], const ProcessSetup *setup);

/* Waits for it. True if it exited with 0. */
bool process_wait(pid_t pid);

/* Runs a program and appends what it prints. True if it exited with 0. */
bool process_output(const char *const argv[], Buffer *output);

/*
 * Limits the private memory of the server process at the other end of a socket, for which
 * PostgreSQL has no setting. It can do so only where the server runs on this machine and under an
 * account that this user controls, as the embedded one does. Elsewhere it does nothing.
 */
void process_limit_server_memory(int socket, pid_t server_pid, size_t bytes);

/* Removes the variables through which libpq and the server take settings. */
void forget_postgresql_variables(void);

#endif
