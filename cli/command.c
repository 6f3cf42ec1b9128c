#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>

#include "base/suggest.h"

#define HELP_WIDTH 80
#define OPTION_HELP_COLUMN 22

/* getopt_long() gives this and the option's index for an option that has no letter. */
#define FIRST_LONG_CODE 256

/* A command's options as getopt_long() takes them. */
typedef struct {
    char *letters;
    ARRAY(struct option) names;
} Getopt;

static Getopt getopt_of(const Command *command)
{
    Getopt table = {0};
    Buffer letters = {0};

    buffer_add(&letters, "+:");
    for (const Option *option = command->options; option->name != NULL; option++) {
        int code = option->letter ? option->letter : FIRST_LONG_CODE + (int)table.names.count;

        if (option->letter != 0)
            buffer_printf(&letters, "%c%s", option->letter, option->argument ? ":" : "");
        array_push(&table.names,
                   (struct option){option->name, option->argument ? required_argument : no_argument,
                                   NULL, code});
    }
    array_push(&table.names, (struct option){0});
    table.letters = buffer_take(&letters);
    return table;
}

/* Abbreviations are refused, so that a new option cannot change what a script means. */
/* The commands of the tools that runsilo replaces take the start of an option's name, as those do.
 */
static const Option *option_of(const Command *command, const Getopt *table, int code, Span typed)
{
    bool is_long = span_skip(&typed, "--");

    for (size_t i = 0; command->options[i].name != NULL; i++) {
        if (table->names.items[i].val == code &&
            (!is_long || command->replaces_tool || span_equals(typed, command->options[i].name)))
            return &command->options[i];
    }
    return NULL;
}

static bool reject_option(const Command *command, Span word, Error *error)
{
    char *typed = xstrndup(word.data, word.length);
    Strings names = {0};

    for (const Option *option = command->options; option->name != NULL; option++)
        array_push(&names, xasprintf("--%s", option->name));
    (void)fail_usage(error, "%s has no option %s", command->name, typed);
    suggest_nearest(error, typed, &names);
    strings_free(&names);
    free(typed);
    return false;
}

/* Takes the option that `words` start with. Gives how many words it took, or 0 on failure. */
static int take_option(Args *args, const Getopt *table, char *const *words, Error *error)
{
    char *argv[] = {"runsilo", words[0], words[1], NULL};
    Span typed = {words[0], words[0][1] == '-' ? strcspn(words[0], "=") : 2};

    optind = 0; /* starts afresh */

    int code = getopt_long(words[1] ? 3 : 2, argv, table->letters, table->names.items, NULL);
    bool is_misused = code == '?' || code == ':';
    const Option *option = option_of(args->command, table, is_misused ? optopt : code, typed);

    if (option == NULL && args->command->passes_options_on) {
        array_push(&args->operands, words[0]);
        return 1;
    }
    if (option == NULL)
        return reject_option(args->command, typed, error);
    if (code == ':')
        return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
    if (code == '?' || optind == 1)
        return fail_usage(error, "--%s takes no value", option->name);
    array_push(&args->settings, (Setting){option, optarg});
    return optind - 1;
}

/* No option has a space in its name, so SQL that starts with a comment is an operand. */
static bool is_option(const char *word)
{
    size_t name_length = word[0] == '-' && word[1] == '-' ? strcspn(word, "=") : 2;
    return word[0] == '-' && word[1] != '\0' && strcspn(word, " \n") >= name_length;
}

bool args_parse(Args *args, const Command *command, char *const *words, Error *error)
{
    Getopt table = getopt_of(command);
    bool takes_options = true;
    int taken = 1;

    *args = (Args){.command = command};
    for (char *const *at = words; taken > 0 && *at != NULL; at += taken) {
        taken = 1;
        if (!takes_options || !is_option(*at))
            array_push(&args->operands, *at);
        else if (strcmp(*at, "--") == 0)
            takes_options = false;
        else if (strcmp(*at, "--help") == 0 || strcmp(*at, "-h") == 0)
            args->wants_help = true;
        else
            taken = take_option(args, &table, at, error);
    }
    free(table.letters);
    free(table.names.items);
    if (taken == 0)
        return false;
    if (args->wants_help)
        return true;
    if (args->operands.count < command->fewest_operands)
        return fail_usage(error, "%s needs %s", command->name, command->operands);
    if (args->operands.count > command->most_operands)
        return fail_usage(error, "%s does not expect \"%s\"", command->name,
                          args->operands.items[command->most_operands]);
    return true;
}

void args_free(Args *args)
{
    free(args->operands.items);
    free(args->settings.items);
}

Words args_values(const Args *args, const char *name)
{
    Words values = {0};

    array_each(setting, &args->settings) {
        if (strcmp(setting->option->name, name) == 0)
            array_push(&values, setting->value ? setting->value : "");
    }
    return values;
}

const char *args_value(const Args *args, const char *name)
{
    Words values = args_values(args, name);
    const char *last = values.count ? *array_last(&values) : NULL;

    free(values.items);
    return last;
}

bool args_flag(const Args *args, const char *name)
{
    return args_value(args, name) != NULL;
}

void print_wrapped(const char *text, size_t at, size_t indent)
{
    Span rest = span_of(text), paragraph;

    while (span_next_line(&rest, &paragraph)) {
        for (Span word; !span_is_empty(word = span_next_word(&paragraph));) {
            if (at > indent && at + 1 + word.length > HELP_WIDTH) {
                putchar('\n');
                at = 0;
            }

            size_t padding = at <= indent ? indent - at : 1;
            printf("%*s%.*s", (int)padding, "", SPAN_ARGS(word));
            at += padding + word.length;
        }
        putchar('\n');
        at = 0;
    }
    if (at > 0)
        putchar('\n');
}

void print_term(const char *term, const char *meaning)
{
    size_t width = (size_t)printf("  %s", term);

    if (width + 2 > OPTION_HELP_COLUMN && *meaning != '\0') {
        putchar('\n');
        width = 0;
    }
    print_wrapped(meaning, width, OPTION_HELP_COLUMN);
}

void option_add_term(Buffer *term, const Option *option)
{
    if (option->letter != 0)
        buffer_printf(term, "-%c, ", option->letter);
    buffer_printf(term, "--%s", option->name);
    if (option->argument != NULL)
        buffer_printf(term, " %s", option->argument);
}

void command_print_help(const Command *command)
{
    printf("Usage: runsilo %s [OPTION]... %s\n\n", command->name, command->operands);
    print_wrapped(command->description, 0, 0);
    puts("\nOptions:");
    for (const Option *option = command->options; option->name != NULL; option++) {
        Buffer term = {0};

        option_add_term(&term, option);
        print_term(buffer_text(&term), option->help);
        buffer_free(&term);
    }
    print_term("-h, --help", "show this help");
    printf("\nExamples:\n%s", command->examples);
}
