/* loader/screen.h: a Screen that judges calls in the database, by sql/lib/calls/screening.sql. */
#ifndef LOADER_SCREEN_H
#define LOADER_SCREEN_H

#include "db/copy.h"
#include "parsers/api/screen.h"

/* It interrupts the stream's COPY whenever it has a question. */
Screen *screen_new(CopyStream *stream);

/* Makes the connection free for other work. `screen` may be null. */
bool screen_wait(Screen *screen, Error *error);

void screen_free(Screen *screen);

#endif
