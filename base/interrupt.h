/*
 * base/interrupt.h: Ctrl-C as an ordinary failure, so that transactions roll back and temporary
 * files are removed. Long loops poll; a second signal ends the program at once.
 */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include "base/error.h"

/* Starts catching SIGINT, SIGTERM, SIGHUP and SIGPIPE. */
void interrupt_catch(void);

/* Sets what the handler also calls, to wake whatever is blocked. It must be signal-safe. */
void interrupt_on_signal(void (*wake)(void));

bool interrupted(void);

/* While held, a signal that has arrived does not show, so that what it left can be put in order. */
void interrupt_hold(bool is_held);

/* False, with an error, once a signal has arrived. */
bool interrupt_check(Error *error);

/* Ends the program by the signal that arrived, if one did, as the shell expects. */
void interrupt_pass_on(void);

#endif
