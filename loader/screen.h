/* loader/screen.h: fits the models of a trace's calls by the SQL of sql/lib/calls/screening.sql. */
#ifndef LOADER_SCREEN_H
#define LOADER_SCREEN_H

#include "db/copy.h"
#include "parsers/api/screen.h"

/* For a trace by itself. It interrupts the stream's COPY to ask. */
Screen screen_on(CopyStream *stream);

/* The histograms of the models that are due, as two arrays for binned_models(). */
void screen_write_bins(const Models *models, Buffer *bins, Buffer *counts);

/* Takes rows with the columns of binned_models(), and frees them. False if they are null. */
bool screen_take_fits(Models *models, PGresult *rows);

#endif
