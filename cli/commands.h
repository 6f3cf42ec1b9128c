/* cli/commands.h: the list of commands, and what is made from all of it. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

#define TAGLINE "keeps the logs of workflow runs in PostgreSQL, and answers with SQL"

/* Ended by null. */
extern const Command *const commands[];

/* The man page, in roff. */
void print_manual(void);

/* For a shell: a line for each word that may follow `words`, or none where a path should. */
void print_completions(char *const *words);

#endif
