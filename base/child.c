#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives the descriptor that is to be its standard error, or -1. */
static int open_messages(Child *child)
{
    int fd = memfd_create("messages", MFD_CLOEXEC);

    return fd >= 0 && (child->messages = fdopen(fd, "r")) != NULL ? fd : -1;
}

bool child_start(Child *child, const char *const argv[], int input_fd, int output_fd, Error *error)
{
    posix_spawn_file_actions_t actions;
    int fd;

    *child = (Child){strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : argv[0]};
    if ((fd = open_messages(child)) < 0)
        return fail_errno(error, "cannot run %s", argv[0]);
    posix_spawn_file_actions_init(&actions);
    if (input_fd < 0)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    else
        posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fd, STDERR_FILENO);

    int code = posix_spawnp(&child->pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0)
        fclose(child->messages);
    return code == 0 || fail(error, "cannot run %s: %s", argv[0], strerror(code));
}

bool child_call(Child *child, const char *name, void (*function)(void *context), void *context,
                int output_fd, Error *error)
{
    int fd;

    *child = (Child){name};
    if ((fd = open_messages(child)) < 0)
        return fail_errno(error, "cannot run %s", name);
    if ((child->pid = fork()) < 0) {
        error_set_errno(error, "cannot run %s", name);
        fclose(child->messages);
        return false;
    }
    if (child->pid > 0)
        return true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output_fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    function(context);
    _exit(0);
}

bool child_finish(Child *child, Error *error)
{
    char said[1500] = "";
    int status = 0;

    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    rewind(child->messages);
    said[fread(said, 1, sizeof(said) - 1, child->messages)] = '\0';
    fclose(child->messages);
    child->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (status == 0)
        return true;
    error_set(error, "%s %s %d", child->name,
              WIFEXITED(status) ? "exited with" : "was ended by signal",
              WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    error_detail(error, "%s", said);
    return false;
}
