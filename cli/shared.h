/* cli/shared.h: turns the options that several commands have into what they stand for. */
#ifndef CLI_SHARED_H
#define CLI_SHARED_H

#include "cli/command.h"
#include "loader/loader.h"
#include "parsers/discover/discover.h"
#include "report/catalog.h"
#include "report/runs.h"
#include "report/writer.h"

#define HELP_ON_RUN \
    "A RUN is a name or a glob (your own runs first), OWNER:NAME, id:N or tag:KEY=VALUE."

/* From OPTION_DB. */
Db *cli_open_warehouse(const Args *args, Error *error);

/* For the commands that save data, which must work after an upgrade has failed too. */
Db *cli_open_as_it_is(const Args *args, Error *error);

/* The same for a URI that another option gives, or for null. */
Db *cli_open_target(const char *given, Error *error);

/* From OPTION_QUERIES. Free it even on failure. */
bool cli_open_catalog(const Args *args, Catalog *catalog, Error *error);

/* From OPTIONS_OF_OUTPUT. */
bool cli_make_writer(const Args *args, Writer *writer, Error *error);

/* From OPTIONS_OF_PARSING. Sets all of the discovery but its context and on_run. */
bool cli_prepare_parsing(const Args *args, Discovery *discovery, ParseOptions *options,
                         Error *error);

void cli_tell_passed_over(size_t files, size_t runs);

/* Searches each operand, and says how much was passed over. False if anything failed. */
bool cli_discover(const Args *args, Discovery *discovery);

/* Like runs_select(), for a command that changes runs: those of other users are left out. */
bool cli_select_own_runs(Db *db, const Words *selectors, RunList *runs, Error *error);

const char *cli_action_name(LoadAction action);

/* `writer` may be null. */
void cli_tell_load(Writer *writer, const Source *source, const char *wanted_name,
                   const LoadResult *result);

/* Loads a run and tells the user what was done. Gives its id, or 0 on failure. */
int32_t cli_load_run(Db *db, const Source *source, const LoadOptions *options, Writer *writer,
                     Error *error);

/* What was done to one run. */
void cli_write_action(Writer *writer, int32_t run_id, const char *name, const char *action);

#endif
