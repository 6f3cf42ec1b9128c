/*
 * server/console_login.h: the session in which the console runs a stranger's statement. Its limits
 * are set in the database, so they hold even if `serve` is killed.
 */
#ifndef SERVER_CONSOLE_LOGIN_H
#define SERVER_CONSOLE_LOGIN_H

#include "server/app.h"

/* Connects by the console's login, inside a read-only transaction and under its limits. */
Db *console_connect(const App *app, Error *error);

/* Closes that connection. If its statement is still running, the session is ended first. */
void console_disconnect(const App *app, Db *db);

#endif
