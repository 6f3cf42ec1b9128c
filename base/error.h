/*
 * base/error.h: why something failed. A function that can fail returns false or NULL and fills
 * the caller's Error; only the program's edge prints it.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "base/alloc.h"

typedef struct {
    char message[2048]; /* what went wrong */
    char detail[2048];  /* evidence, or empty */
    char hint[1024];    /* what to do about it, or empty */
    char sqlstate[6];   /* if PostgreSQL raised it */
    bool is_usage;      /* the request was wrong, not the world */
    bool is_not_found;  /* it named a run or a report that does not exist */
    bool is_regression; /* all went well, and the answer is one that a script should stop at */
} Error;

/* These start a new error and evaluate to false: `return fail(error, "...")`. */
#define fail(error, ...) (error_set(error, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set_errno(error, __VA_ARGS__), false)
#define fail_usage(error, ...) (error_set(error, __VA_ARGS__), (error)->is_usage = true, false)

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ends the message with the text of errno. */
void error_set_errno(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* These add to the error that is there. */
void error_detail(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_hint(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* The message and any hint, for where only one line is shown. The caller frees it. */
NEVER_NULL char *error_as_line(const Error *error);

/* Puts "CONTEXT: " before the message. */
void error_context(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
