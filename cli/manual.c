#include <stdio.h>

#include "cli/commands.h"

static const char environment[] = "RUNSILO_DB\tThe database to use instead of the embedded one.\n"
                                  "RUNSILO_HOME\tWhere the embedded database lives.\n"
                                  "RUNSILO_PG_BIN\tThe folder of initdb and postgres.\n"
                                  "RUNSILO_QUERIES\tFolders of your own reports.\n"
                                  "RUNSILO_FORMATS\tFolders of your own formats.\n";

static const char statuses[] = "0\tSuccess, even with skipped lines.\n"
                               "1\tFailure, or skipped lines under --strict.\n"
                               "2\tWrong usage.\n"
                               "3\tcompare --fail-over found a regression.\n";

static void print_line(Span text)
{
    fputs("\\&", stdout);
    for (const char *at = text.data; at < text.data + text.length; at++) {
        if (strchr("\\-'`", *at) == NULL)
            putchar(*at);
        else
            fputs(*at == '\\'  ? "\\e"
                  : *at == '-' ? "\\-"
                  : *at == '`' ? "\\(ga"
                               : "\\(aq",
                  stdout);
    }
    putchar('\n');
}

static void print_lines(const char *text, const char *before_each)
{
    for (Span rest = span_of(text), line; span_next_line(&rest, &line);) {
        if (!span_is_empty(line)) {
            fputs(before_each, stdout);
            print_line(line);
        }
    }
}

/* Each line has a term, a tab and its meaning. */
static void print_terms(const char *text)
{
    for (Span rest = span_of(text), line, term; span_next_line(&rest, &line);) {
        if (span_split(&line, '\t', &term)) {
            fputs(".TP\n.B\n", stdout);
            print_line(term);
            print_line(line);
        }
    }
}

static void print_command(const Command *command)
{
    Buffer terms = {0};

    printf(".SS runsilo %s [OPTION]... %s\n", command->name, command->operands);
    print_lines(command->description, ".sp\n");
    for (const Option *option = command->options; option->name != NULL; option++) {
        option_add_term(&terms, option);
        buffer_printf(&terms, "\t%s\n", option->help);
    }
    print_terms(buffer_text(&terms));
    puts(".PP\n.EX");
    print_lines(command->examples, "");
    puts(".EE");
    buffer_free(&terms);
}

void print_manual(void)
{
    puts(".TH RUNSILO 1 \"\" \"runsilo " RUNSILO_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\nrunsilo \\- " TAGLINE "\n"
         ".SH SYNOPSIS\n.B runsilo\nCOMMAND [OPTION]... [ARGUMENT]...\n"
         ".SH COMMANDS");
    for (const Command *const *command = commands; *command != NULL; command++)
        print_command(*command);
    puts(".SH ENVIRONMENT");
    print_terms(environment);
    puts(".SH EXIT STATUS");
    print_terms(statuses);
    puts(".SH SEE ALSO\n.BR psql (1),\nand the manual in share/doc/runsilo.");
}
