#include "cli/commands.h"

const Command *const commands[] = {
    &load_command,      &explain_command,   &compare_command,    &watch_command,
    &serve_command,     &report_command,    &sql_command,        &runs_command,
    &tag_command,       &rm_command,        &psql_command,       &parse_command,
    &export_command,    &db_command,        &vine_parse_command, &vine_report_command,
    &nl_parser_command, &nl_loader_command, &nl_dbquery_command, NULL};
