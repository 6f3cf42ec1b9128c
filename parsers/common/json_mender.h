/*
 * parsers/common/json_mender.h: escapes what a writer should have escaped in its JSON strings.
 * PyTorch's profiler writes names as they are, with the backslashes of Windows paths and with
 * control bytes.
 */
#ifndef PARSERS_COMMON_JSON_MENDER_H
#define PARSERS_COMMON_JSON_MENDER_H

#include "base/buffer.h"

/* Zeroed is at the start of a text. */
typedef struct {
    Buffer mended;
    bool is_in_long_string; /* which is passed on as it is */
} JsonMender;

/*
 * Takes the next bytes of a text off `rest`, and gives them mended, until the next call. A string
 * that has not ended is left in `rest`.
 */
Span json_mend(JsonMender *mender, Span *rest);

#endif
