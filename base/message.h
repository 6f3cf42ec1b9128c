/* base/message.h: what the program says to a person, on standard error. */
#ifndef BASE_MESSAGE_H
#define BASE_MESSAGE_H

#include "base/error.h"

/* Each prints one line, with control characters spelled out, and first wipes any status line. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_error(const Error *error);

/* While muted, say() and status_show() do nothing. */
void message_mute(bool mutes);

/* Draws or redraws a line of status on a terminal, and does nothing elsewhere. */
void status_show(const char *text);
void status_clear(void);

/* The columns and rows of the terminal at `fd`. False if it is not one. */
bool terminal_size(int fd, size_t *columns, size_t *rows);

/* "" for 1 and "s" otherwise. */
const char *plural(size_t count);

#endif
