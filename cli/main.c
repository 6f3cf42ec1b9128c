#include <locale.h>
#include <malloc.h>
#include <stdio.h>

#include "base/interrupt.h"
#include "base/message.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/commands/serve.h"
#include "parsers/api/secrets.h"

static void print_overview(FILE *out)
{
    fputs("runsilo " TAGLINE ".\n\n"
          "Usage: runsilo COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:\n",
          out);
    for (size_t i = 0; commands[i] != NULL; i++)
        fprintf(out, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  runsilo load vine-run-info\n"
          "  runsilo explain mapreduce\n"
          "  runsilo report summary --run '*'\n"
          "  runsilo sql \"select category, count(*) from task group by 1\"\n\n"
          "`runsilo COMMAND --help` says more. `runsilo --version` gives the version.\n",
          out);
}

static const Command *command_named(const char *name, Error *error)
{
    Strings names = {0};

    for (size_t i = 0; commands[i] != NULL; i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    for (size_t i = 0; commands[i] != NULL; i++)
        array_push(&names, xstrdup(commands[i]->name));
    (void)fail_usage(error, "there is no command \"%s\"", name);
    if (!suggest_nearest(error, name, &names))
        error_hint(error, "`runsilo --help` lists them");
    strings_free(&names);
    return NULL;
}

/* `words` starts with the command's name. */
static bool run_command(char *const *words, bool only_help, Error *error)
{
    const Command *command = command_named(words[0], error);
    Args args;

    if (command == NULL)
        return false;

    bool ok = args_parse(&args, command, only_help ? (char *[]){"--help", NULL} : words + 1, error);
    if (ok && !args.wants_help)
        ok = command->run(&args, error);
    else if (ok && command->help_on != NULL && args.operands.count > 0)
        ok = command->help_on(&args, error);
    else if (ok)
        command_print_help(command);
    if (!ok && error->is_usage && error->hint[0] == '\0')
        error_hint(error, "see `runsilo %s --help`", command->name);
    args_free(&args);
    return ok;
}

/* "--db URI load ..." is taken for "load --db URI ...". */
static void move_command_first(char **words)
{
    size_t before = strcmp(words[0], "--db") == 0 && words[1] != NULL ? 2
                    : span_starts_with(span_of(words[0]), "--db=")    ? 1
                                                                      : 0;
    char *command = words[before];

    if (command != NULL) {
        memmove(words + 1, words, before * sizeof(*words));
        words[0] = command;
    }
}

static bool dispatch(char **words, Error *error)
{
    Span first = span_of(words[0]);

    if (span_equals(first, "--version")) {
        puts("runsilo " RUNSILO_VERSION);
    } else if (span_equals(first, "--manual")) {
        print_manual();
    } else if (span_equals(first, "--complete")) {
        print_completions(words + 1);
    } else if (span_equals(first, "help") || span_equals(first, "--help") ||
               span_equals(first, "-h")) {
        if (words[1] != NULL)
            return run_command(words + 1, true, error);
        print_overview(stdout);
    } else {
        move_command_first(words);
        return run_command(words, false, error);
    }
    return true;
}

/* Called through a link with the name of a tool that it replaces, it is that command. */
static char *own_command(char *program)
{
    char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;

    for (size_t i = 0; commands[i] != NULL; i++) {
        if (commands[i]->replaces_tool && strcmp(commands[i]->name, name) == 0)
            return name;
    }
    return NULL;
}

/*
 * Every user of the machine can read a process's arguments. This gives copies to work with, and
 * blanks those of the originals that hold a secret.
 */
static char **hide_secrets(int count, char **words)
{
    static Strings copies;
    Buffer masked = {0};

    for (int i = 0; i < count; i++) {
        Span word = span_of(words[i]), before = span_of(i > 0 ? copies.items[i - 1] : "");

        array_push(&copies, xstrdup(words[i]));
        masked.length = 0;
        secrets_add_masked(&masked, word);
        if (!span_same(buffer_span(&masked), word) ||
            (span_skip(&before, "--") && secrets_are_named_by(before)))
            memset(words[i], '*', word.length);
    }
    array_push(&copies, NULL);
    buffer_free(&masked);
    return copies.items;
}

int main(int argc, char **argv)
{
    argv = hide_secrets(argc, argv);

    char *command = argc > 0 ? own_command(argv[0]) : NULL;
    Error error = {0};

    /* A web server may pass words of the address as arguments, so those must count for nothing. */
    if (is_cgi()) {
        serve_cgi();
        return EXIT_OK;
    }
    if (command != NULL) {
        argv[0] = command;
    } else if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    /* libarchive decodes a zip's names by the locale. Nothing else depends on the user's. */
    setlocale(LC_CTYPE, "C.UTF-8");
#ifdef M_TOP_PAD
    /* Or else memory goes back to the system after each run, to be faulted in again for the next.
     */
    mallopt(M_TOP_PAD, 8 << 20);
#endif
    interrupt_catch();

    bool ok = dispatch(command ? argv : argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = fail_errno(&error, "cannot write to standard output");
    status_clear();
    interrupt_pass_on();
    if (!ok)
        say_error(&error);
    return ok                    ? EXIT_OK
           : error.is_usage      ? EXIT_USAGE
           : error.is_regression ? EXIT_REGRESSION
                                 : EXIT_FAILED;
}
