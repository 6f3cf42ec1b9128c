/* server/adapters.h: the two ways that requests reach app_handle(). */
#ifndef SERVER_ADAPTERS_H
#define SERVER_ADAPTERS_H

#include "server/app.h"

#define PORTS_TRIED 100

/* A socket on `*port`, or if that is taken, on the next that is free, which it sets. Else -1. */
int listen_on(const char *host, int *port, Error *error);

/* Answers HTTP on the socket until a signal comes. */
bool listen_serve(App *app, int socket, Error *error);

/* Answers the one request in the environment and on standard input. */
void cgi_serve(App *app);

/* The same when there can be no app. */
void cgi_fail(const Error *error);

#endif
