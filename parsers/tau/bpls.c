#include "parsers/tau/bpls.h"

#include <fcntl.h>
#include <unistd.h>

bool bpls_start(Bpls *bpls, const char *const *arguments, Error *error)
{
    const char *given = getenv("RUNSILO_BPLS");
    Words words = {0};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot run bpls");
    array_push(&words, given && *given ? given : "bpls");
    do
        array_push(&words, *arguments);
    while (*arguments++ != NULL);

    bool ok = child_start(&bpls->child, words.items, -1, ends[1], error);
    free(words.items);
    close(ends[1]);
    if (ok) {
        bpls->output = reader_of_pipe(ends[0], "the output of bpls");
        return true;
    }
    close(ends[0]);
    error_context(error, "an ADIOS2 stream is read through bpls");
    error_hint(error,
               "install it with `micromamba create -n adios2 -c conda-forge adios2`, and put "
               "it on the PATH or in RUNSILO_BPLS");
    return false;
}

bool bpls_finish(Bpls *bpls, Error *error)
{
    bool ok = reader_close(bpls->output, error);

    bpls->output = NULL;
    return child_finish(&bpls->child, ok ? error : &(Error){0}) && ok;
}
