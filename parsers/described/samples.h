/* parsers/described/samples.h: tries a format on its own sample lines. */
#ifndef PARSERS_DESCRIBED_SAMPLES_H
#define PARSERS_DESCRIBED_SAMPLES_H

#include "parsers/described/format.h"

/* The error names the sample's line in the format's file, and what it gave instead. */
bool samples_check(const LogFormat *format, Error *error);

#endif
