/* cli/commands/serve.h: starts the dashboard, for `serve`, for vine_report and under CGI. */
#ifndef CLI_COMMANDS_SERVE_H
#define CLI_COMMANDS_SERVE_H

#include "cli/command.h"

#define OPTIONS_OF_SERVING                                                                         \
    {"port", 0, "PORT", "listen here, or on the next free port (default: 9122)"},                  \
        {"token", 0, "TOKEN", "the token to ask for (or RUNSILO_TOKEN; default: a random one)"},   \
        {"base-url", 0, "URL", "the address, or just the path, that a proxy gives the page"},      \
        {"allow-host", 0, "NAME", "also answer to this host name; may be repeated"},               \
        {"console-db", 0, "URI",                                                                   \
         "a login that can only read, for the console (or RUNSILO_CONSOLE_DB)"},                   \
        {"console-timeout", 0, "SECONDS", "the console's deadline (default: 10)"}, OPTION_QUERIES, \
        OPTION_DB

/* With a folder, only the runs that were loaded from it are listed. */
bool serve(const Args *args, const char *default_host, const char *run_folder, Error *error);

/* Whether a web server has started this program to answer a request. */
bool is_cgi(void);

/* All is set by the environment. */
void serve_cgi(void);

#endif
