#include "parsers/tau/bpls.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

static int spawn(Bpls *bpls, const char *program, const char *const *arguments, int output_fd)
{
    ARRAY(const char *) words = {0};
    posix_spawn_file_actions_t actions;

    array_push(&words, program);
    do
        array_push(&words, *arguments);
    while (*arguments++ != NULL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, bpls->messages.fd, STDERR_FILENO);

    int code = posix_spawnp(&bpls->pid, program, &actions, NULL, (char **)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(words.items);
    return code;
}

bool bpls_start(Bpls *bpls, const char *const *arguments, Error *error)
{
    const char *given = getenv("RUNSILO_BPLS"), *program = given && *given ? given : "bpls";
    int ends[2];

    if (!spool_make(&bpls->messages, NULL, error))
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set_errno(error, "cannot run %s", program);
        close(bpls->messages.fd);
        return false;
    }

    int code = spawn(bpls, program, arguments, ends[1]);
    close(ends[1]);
    if (code == 0) {
        bpls->output = reader_of_pipe(ends[0], "the output of bpls");
        return true;
    }
    close(ends[0]);
    close(bpls->messages.fd);
    error_set(error, "an ADIOS2 stream is read through %s, which cannot be run: %s", program,
              strerror(code));
    error_hint(error,
               "install it with `micromamba create -n adios2 -c conda-forge adios2`, and put "
               "it on the PATH or in RUNSILO_BPLS");
    return false;
}

bool bpls_finish(Bpls *bpls, Error *error)
{
    bool ok = reader_close(bpls->output, error);
    Buffer said = {0};
    int status = 0;

    while (waitpid(bpls->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (ok && status != 0) {
        file_read(bpls->messages.path, &said, error);
        ok = fail(error, "bpls %s %d", WIFEXITED(status) ? "exited with" : "was ended by signal",
                  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
        error_detail(error, "%s", buffer_text(&said));
    }
    buffer_free(&said);
    close(bpls->messages.fd);
    bpls->output = NULL;
    return ok;
}
