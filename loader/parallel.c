#include "loader/parallel.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/message.h"

#define CLAIMS ((size_t)1 << 21)
#define LONGEST_PROBE 1000

/* Shared by all the processes. */
typedef struct {
    atomic_size_t runs, passed_over;
    _Atomic uint64_t claims[CLAIMS]; /* a hash table, in which 0 is free */
} Board;

typedef struct {
    int32_t run_id;
    LoadAction action;
    char name[8192];
} Row;

static bool claim(void *board, const char *key)
{
    _Atomic uint64_t *claims = ((Board *)board)->claims;
    uint64_t hash = hash_bytes(span_of(key));

    for (size_t i = 0; i < LONGEST_PROBE; i++) {
        uint64_t found = 0;

        if (atomic_compare_exchange_strong(&claims[(hash + i) % CLAIMS], &found, hash))
            return true;
        if (found == hash)
            return false;
    }
    return true; /* loading a run twice does no harm */
}

void parallel_tell(const ParallelLoad *load, const LoadResult *result)
{
    Row row = {result->run_id, result->action};

    snprintf(row.name, sizeof(row.name), "%s", result->name);
    send(load->job_socket, &row, offsetof(Row, name) + strlen(row.name) + 1, MSG_NOSIGNAL);
}

static _Noreturn void work(ParallelLoad *load, Board *board)
{
    const Words *paths = load->paths;
    Discovery *discovery = load->discovery;

    prctl(PR_SET_PDEATHSIG, SIGTERM);
    discovery->claim = claim;
    discovery->claims = board;
    discovery->shares_archive = paths->count == 1 && path_is_file(paths->items[0]);
    discover(discovery, paths->items, paths->count);
    board->runs += discovery->runs;
    board->passed_over += discovery->passed_over - discovery->left_to_others;
    _exit(load->end_job(load->context) && discovery->failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Until every job has closed its end. */
static void gather(const ParallelLoad *load, int socket)
{
    Row row;

    for (ssize_t got; !interrupted() && (got = recv(socket, &row, sizeof(row), 0)) != 0;) {
        if (got > 0)
            load->on_loaded(load->context, row.run_id, row.name, row.action);
        else if (errno != EINTR)
            return;
    }
}

static bool await(pid_t job, bool ends_it)
{
    int status = 0;

    /* A second signal would leave it no time to tidy up, and Ctrl-C has reached it already. */
    if (ends_it)
        kill(job, SIGPIPE);
    while (waitpid(job, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status) && !ends_it)
        say("error: a job was ended by signal %d; load again to get its run", WTERMSIG(status));
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
}

bool parallel_load(ParallelLoad *load, size_t job_count, Error *error)
{
    Board *board =
        mmap(NULL, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t jobs[MOST_JOBS];
    size_t started = 0;
    int ends[2];

    if (board == MAP_FAILED || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot start the jobs");

    bool ok = true;
    for (; ok && started < job_count; started += ok) {
        ok = (jobs[started] = fork()) >= 0 || fail_errno(error, "cannot start a job");
        if (ok && jobs[started] == 0) {
            close(ends[0]);
            load->job_socket = ends[1];
            work(load, board);
        }
    }
    close(ends[1]);
    gather(load, ends[0]);
    close(ends[0]);
    for (size_t i = 0; i < started; i++)
        ok = await(jobs[i], interrupted()) && ok;
    load->discovery->passed_over += board->passed_over;
    load->discovery->runs += board->runs;
    munmap(board, sizeof(Board));
    return ok;
}
