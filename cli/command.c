#include "cli/command.h"

#include <stdio.h>

#include "base/suggest.h"

#define HELP_WIDTH 80
#define OPTION_HELP_COLUMN 22

static const Option *find_option(const Command *command, Span word)
{
    bool is_long = span_skip(&word, "--");

    for (const Option *option = command->options; option->name != NULL; option++) {
        if (is_long ? span_equals(word, option->name) : word.data[1] == option->letter)
            return option;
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

/* Takes --name, --name VALUE, --name=VALUE, -n, -n VALUE or -nVALUE. Moves *at past a VALUE. */
static bool parse_option(Args *args, char *const **at, Error *error)
{
    const char *word = **at;
    bool is_long = word[1] == '-';
    Span name = {word, is_long ? strcspn(word, "=") : 2};
    const char *attached = word[name.length] ? word + name.length + is_long : NULL;
    const Option *option = find_option(args->command, name);

    if (option == NULL && args->command->passes_options_on) {
        array_push(&args->operands, word);
        return true;
    }
    if (option == NULL)
        return reject_option(args->command, name, error);
    if (option->argument == NULL && attached != NULL)
        return fail_usage(error, "--%s takes no value", option->name);
    if (option->argument != NULL && attached == NULL) {
        if ((*at)[1] == NULL)
            return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
        attached = *++*at;
    }
    array_push(&args->settings, (Setting){option, attached});
    return true;
}

/* No option has a space in its name, so SQL that starts with a comment is an operand. */
static bool is_option(const char *word)
{
    size_t name_length = word[0] == '-' && word[1] == '-' ? strcspn(word, "=") : 2;
    return word[0] == '-' && word[1] != '\0' && strcspn(word, " \n") >= name_length;
}

bool args_parse(Args *args, const Command *command, char *const *words, Error *error)
{
    bool takes_options = true;

    *args = (Args){.command = command};
    for (char *const *at = words; *at != NULL; at++) {
        if (!takes_options || !is_option(*at))
            array_push(&args->operands, *at);
        else if (strcmp(*at, "--") == 0)
            takes_options = false;
        else if (strcmp(*at, "--help") == 0 || strcmp(*at, "-h") == 0)
            args->wants_help = true;
        else if (!parse_option(args, &at, error))
            return false;
    }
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
