#include "base/message.h"
#include "cli/commands.h"
#include "cli/shared.h"
#include "db/warehouse.h"

static void print_reports(void)
{
    Catalog catalog;

    if (catalog_open(&catalog, CATALOG_REPORTS, &(Words){0}, &(Error){0})) {
        array_each(entry, &catalog)
            puts(entry->name);
    }
    catalog_free(&catalog);
}

/* A press of Tab starts no server, and changes nothing. */
static void print_runs(void)
{
    char *url = warehouse_url(warehouse_target(NULL), &(Error){0});
    Db *db = url ? db_connect(url, &(Error){0}) : NULL;
    PGresult *names =
        db ? db_query(db,
                      "SELECT concat(nullif(owner, session_user) || ':', name) FROM run"
                      " WHERE name !~ '[[:cntrl:]]' ORDER BY 1",
                      NULL, &(Error){0})
           : NULL;

    for (int row = 0; row < PQntuples(names); row++)
        puts(db_text(names, row, 0));
    PQclear(names);
    db_close(db);
    free(url);
}

static void print_values(const Option *option)
{
    if (strcmp(option->argument, "RUN") == 0)
        print_runs();
    else if (strcmp(option->name, "format") == 0)
        puts("table\ncsv\njson");
    else if (strcmp(option->name, "to") == 0)
        puts("html\ncsv\nchrome\nsnailtrail\nwfformat\nbp");
    else if (strcmp(option->name, "keep") == 0)
        puts("all\nanomalies");
}

static void print_for_command(const Command *command, char *const *words, size_t count)
{
    Span before = span_of(words[count - 2]);
    bool is_after_option = span_skip(&before, "--");

    for (const Option *option = command->options; option->name != NULL; option++) {
        if (words[count - 1][0] == '-') {
            printf("--%s\n", option->name);
        } else if (is_after_option && option->argument && span_equals(before, option->name)) {
            print_values(option);
            return;
        }
    }
    if (words[count - 1][0] == '-')
        puts("--help");
    else if (command == &report_command)
        print_reports();
    else if (command == &db_command && count == 2)
        db_print_actions();
    else if (strstr(command->operands, "RUN") != NULL && strstr(command->operands, "PATH") == NULL)
        print_runs();
}

void print_completions(char *const *words)
{
    size_t count = 0;

    message_mute(true);
    while (words[count] != NULL)
        count++;
    for (const Command *const *command = commands; *command != NULL; command++) {
        if (count < 2)
            puts((*command)->name);
        else if (strcmp((*command)->name, words[0]) == 0)
            print_for_command(*command, words, count);
    }
}
