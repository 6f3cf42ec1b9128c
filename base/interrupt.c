#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>

static volatile sig_atomic_t received;
static bool held;
static void (*volatile wake_up)(void);

static void handle(int number)
{
    int saved_errno = errno;

    if (received == 0)
        received = number;
    if (number != SIGPIPE)
        signal(number, SIG_DFL);
    if (wake_up != NULL)
        wake_up();
    errno = saved_errno;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (size_t i = 0; i < LENGTH(numbers); i++) {
        struct sigaction action = {.sa_handler = handle}, before;

        /* A signal that nohup or the shell has us ignore stays ignored. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void interrupt_on_signal(void (*wake)(void))
{
    wake_up = wake;
}

bool interrupted(void)
{
    return received != 0 && !held;
}

void interrupt_hold(bool is_held)
{
    held = is_held;
}

bool interrupt_check(Error *error)
{
    return !interrupted() || fail(error, "interrupted");
}

void interrupt_pass_on(void)
{
    if (interrupted()) {
        signal(received, SIG_DFL);
        raise(received);
    }
}
