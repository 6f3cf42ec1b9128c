#include "db/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"

#define FOLDER_FD 3
#define EXIT_CANNOT_RUN 127

void forget_postgresql_variables(void)
{
    for (size_t i = 0; environ[i] != NULL;) {
        Span rest = span_of(environ[i]), name;

        if (!span_starts_with(rest, "PG") || !span_split(&rest, '=', &name)) {
            i++;
            continue;
        }

        char *copy = xstrndup(name.data, name.length);
        unsetenv(copy);
        free(copy);
    }
}

/* A pipe that the server kept open would make whoever reads our output wait for ever. */
static void close_inherited(void)
{
    DIR *open_now = opendir("/proc/self/fd");

    if (open_now == NULL) {
        for (int fd = FOLDER_FD + 1; fd < 4096; fd++)
            close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(open_now)) != NULL;) {
        int64_t fd;
        if (span_to_int(span_of(entry->d_name), &fd) && fd > FOLDER_FD)
            fcntl((int)fd, F_SETFD, FD_CLOEXEC);
    }
    closedir(open_now);
}

static bool become(const ProcessSetup *setup)
{
    int nothing = open("/dev/null", O_RDONLY);

    if (setsid() < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(setup->log_fd, STDOUT_FILENO) < 0 ||
        dup2(setup->log_fd, STDERR_FILENO) < 0 || dup2(setup->folder_fd, FOLDER_FD) < 0 ||
        fcntl(FOLDER_FD, F_SETFD, 0) < 0 || fchdir(FOLDER_FD) < 0)
        return false;
    close_inherited();
    forget_postgresql_variables();
    setenv("LC_ALL", "C", 1);
    return geteuid() != 0 ||
           (setgroups(0, NULL) == 0 && setgid(setup->gid) == 0 && setuid(setup->uid) == 0);
}

static _Noreturn void run_or_exit(bool is_ready, const char *const argv[])
{
    if (is_ready)
        execvp(argv[0], (char *const *)argv);
    fprintf(stderr, "cannot run %s as uid %d: %s\n", argv[0], (int)geteuid(), strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

pid_t process_start(const char *const argv[], const ProcessSetup *setup)
{
    pid_t pid = fork();

    if (pid == 0)
        run_or_exit(become(setup), argv);
    return pid;
}

bool process_wait(pid_t pid)
{
    int status;

    while (waitpid(pid, &status, 0) < 0) {
        if (errno != EINTR)
            return false;
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

bool process_output(const char *const argv[], Buffer *output)
{
    int ends[2];
    char block[512];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;

    pid_t pid = fork();
    if (pid == 0)
        run_or_exit(dup2(ends[1], STDOUT_FILENO) >= 0, argv);
    close(ends[1]);
    for (ssize_t count; (count = read(ends[0], block, sizeof(block))) > 0;)
        buffer_add_bytes(output, block, (size_t)count);
    close(ends[0]);
    return pid > 0 && process_wait(pid);
}

/* A process id means nothing if the server is in another container, or behind a pooler. */
static bool is_child_of(pid_t pid, pid_t parent)
{
    char *path = xasprintf("/proc/%d/status", (int)pid);
    char *line = xasprintf("\nPPid:\t%d\n", (int)parent);
    Buffer status = {0};
    bool answer =
        file_read(path, &status, &(Error){0}) && span_contains(buffer_span(&status), line);

    buffer_free(&status);
    free(line);
    free(path);
    return answer;
}

void process_limit_server_memory(int socket, pid_t server_pid, size_t bytes)
{
    struct ucred listener;
    socklen_t size = sizeof(listener);

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &listener, &size) != 0 || listener.pid <= 0 ||
        !is_child_of(server_pid, listener.pid))
        return;

    /* In a container even root may limit only the processes of its own account. */
    pid_t helper = fork();
    if (helper == 0) {
        bool is_owner = geteuid() != 0 || (setgid(listener.gid) == 0 && setuid(listener.uid) == 0);

        _exit(!is_owner || prlimit(server_pid, RLIMIT_DATA, &(struct rlimit){bytes, bytes}, NULL));
    }
    if (helper > 0)
        process_wait(helper);
}
