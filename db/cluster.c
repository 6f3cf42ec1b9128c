#include "db/cluster.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/message.h"
#include "db/process.h"
#include "db/programs.h"

#define DATABASE "runsilo"
#define POLL_INTERVAL (5 * MILLISECOND)
#define LONGEST_WAIT (10 * MINUTE) /* recovery from a crash replays up to max_wal_size */
#define LONGEST_DYING (10 * SECOND)
#define LOG_TAIL_BYTES 1200
#define LEAST_TEMP_FILE_MB 1024
#define MOST_TEMP_FILE_MB 20480

/* Written once, so that the user can change them. */
static const char settings[] = "\n# Added by runsilo, for bulk loads.\n"
                               "shared_buffers = 256MB\n"
                               "wal_buffers = 16MB\n"
                               "wal_writer_delay = 10ms\n"
                               "max_wal_size = 2GB\n"
                               "log_checkpoints = off\n";

/* The names under which PostgreSQL looks for them in its data folder. */
/* So that the file of any report runs in any client. */
#define SEARCH_PATH "search_path=\"$user\", public, runsilo_lib"

#define TLS_KEY "server.key"
#define TLS_CERTIFICATE "server.crt"

static const char *user_name(void)
{
    const struct passwd *user = getpwuid(geteuid());
    return user ? user->pw_name : "runsilo";
}

static void add_url_encoded(Buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (isalnum((unsigned char)*text) || strchr("/-_.", *text) != NULL)
            buffer_add_char(out, *text);
        else
            buffer_printf(out, "%%%02X", (unsigned char)*text);
    }
}

static char *url_of(const Home *home, const char *database)
{
    Buffer url = {0};

    /* PGHOSTADDR, PGSERVICE and the like are for the user's own servers, and would override it. */
    forget_postgresql_variables();
    buffer_printf(&url, "postgresql:///%s?host=", database);
    add_url_encoded(&url, home->socket_folder);
    buffer_printf(&url, "&port=%s&user=", home->port);
    add_url_encoded(&url, user_name());
    return buffer_take(&url);
}

char *cluster_url(const Home *home)
{
    return url_of(home, DATABASE);
}

static Db *connect_to(const Home *home, const char *database, Error *error)
{
    char *url = url_of(home, database);
    Db *db = db_connect(url, error);

    free(url);
    return db;
}

static PGPing ping(const Home *home)
{
    char *url = url_of(home, "postgres");
    PGPing answer = home_socket_is_ours(home) ? PQping(url) : PQPING_NO_RESPONSE;

    free(url);
    return answer;
}

bool cluster_is_running(const Home *home)
{
    PGPing answer = ping(home);
    return answer == PQPING_OK || answer == PQPING_REJECT;
}

bool cluster_exists(const Home *home)
{
    return path_is_folder(home->data);
}

/* The number that starts a file of the data folder, or 0. */
static int number_in(const Home *home, const char *name)
{
    char *path = path_join(home->data, name);
    Buffer text = {0};
    Error ignored;

    long number = file_read(path, &text, &ignored) ? strtol(buffer_text(&text), NULL, 10) : 0;
    buffer_free(&text);
    free(path);
    return (int)number;
}

/* How the server's programs are run. */
typedef struct {
    const Home *home;
    char *programs;
    const char *cluster; /* the cluster's folder, by a path that the server's account can follow */
    ProcessSetup setup;
    off_t log_start;
} Launcher;

static bool launcher_open(Launcher *launcher, const Home *home, Error *error)
{
    int major = cluster_exists(home) ? number_in(home, "PG_VERSION") : 0;

    *launcher = (Launcher){
        .home = home,
        .cluster = home_is_reachable(home) ? home->cluster : INHERITED_FOLDER,
        .setup = {home->uid, home->gid, open(home->cluster, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                  open(home->log, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600)},
    };
    if (launcher->setup.folder_fd < 0 || launcher->setup.log_fd < 0)
        return fail_errno(error, "cannot open the files in %s", home->path);
    launcher->programs = find_server_programs(major, error);
    return launcher->programs != NULL;
}

static void launcher_close(Launcher *launcher)
{
    close(launcher->setup.folder_fd);
    close(launcher->setup.log_fd);
    free(launcher->programs);
}

/* argv[0] is the program's name. */
static pid_t launch(Launcher *launcher, const char *argv[])
{
    char *program = path_join(launcher->programs, argv[0]);

    launcher->log_start = lseek(launcher->setup.log_fd, 0, SEEK_END);
    argv[0] = program;

    pid_t pid = process_start(argv, &launcher->setup);
    free(program);
    return pid;
}

static bool fail_with_log(const Launcher *launcher, const char *what, Error *error)
{
    char tail[LOG_TAIL_BYTES];
    off_t end = lseek(launcher->setup.log_fd, 0, SEEK_END);
    ssize_t length = pread(launcher->setup.log_fd, tail, sizeof(tail),
                           later(launcher->log_start, end - LOG_TAIL_BYTES));

    error_set(error, "cannot %s the embedded database in %s", what, launcher->home->path);
    error_detail(error, "%.*s", length < 0 ? 0 : (int)length, tail);
    error_hint(error, "the whole log is %s", launcher->home->log);
    return false;
}

static bool write_in(const char *data, const char *name, const char *text, bool appends,
                     Error *error)
{
    char *path = path_join(data, name);
    bool ok = file_write(path, span_of(text), appends, error);

    free(path);
    return ok;
}

/* The data folder gets its name only once it is whole. */
static bool create(Launcher *launcher, Error *error)
{
    const Home *home = launcher->home;
    char *draft = path_join(home->cluster, "data.new");
    char *draft_for_server = path_join(launcher->cluster, "data.new");

    say("creating the embedded database in %s", home->path);
    folder_remove(draft);

    pid_t pid = launch(launcher, (const char *[]){"initdb", "--pgdata", draft_for_server,
                                                  "--username", user_name(), "--auth-local=trust",
                                                  "--auth-host=reject", "--encoding=UTF8",
                                                  "--locale=C", "--no-instructions", NULL});
    bool ok = ((pid > 0 && process_wait(pid)) || fail_with_log(launcher, "create", error)) &&
              write_in(draft, "postgresql.conf", settings, true, error) &&
              (rename(draft, home->data) == 0 || fail_errno(error, "cannot create %s", home->data));
    free(draft);
    free(draft_for_server);
    return ok;
}

static bool has_in_data(const Home *home, const char *name)
{
    char *path = path_join(home->data, name);
    bool exists = path_is_file(path);

    free(path);
    return exists;
}

/* Only the server's own account can reach its socket. A role with no password has no other way in.
 */
static bool write_access_rules(const Home *home, Error *error)
{
    char *rules = xasprintf("# Written by `runsilo db start --listen`.\n"
                            "local all all trust\n"
                            "%s " DATABASE " all all scram-sha-256\n",
                            home_is_exposed(home) ? "hostssl" : "host");
    bool ok = write_in(home->data, "pg_hba.conf", rules, false, error);

    free(rules);
    return ok;
}

static bool lacks_certificate(const Home *home)
{
    return home_is_exposed(home) && !has_in_data(home, TLS_CERTIFICATE);
}

/* It signs itself. One that the user has put in its place is left alone. */
static bool make_certificate(Launcher *launcher, Error *error)
{
    char host[256] = "";

    gethostname(host, sizeof(host) - 1);

    const char *key = "data/" TLS_KEY, *certificate = "data/" TLS_CERTIFICATE;
    char *subject = xasprintf("/CN=%.64s", host);
    launcher->log_start = lseek(launcher->setup.log_fd, 0, SEEK_END);

    pid_t pid = process_start((const char *[]){"openssl", "req", "-x509", "-newkey", "rsa:2048",
                                               "-nodes", "-days", "3650", "-subj", subject,
                                               "-keyout", key, "-out", certificate, NULL},
                              &launcher->setup);
    free(subject);
    if (pid > 0 && process_wait(pid))
        return write_access_rules(launcher->home, error);
    fail_with_log(launcher, "make a certificate for", error);
    error_hint(error, "listening beyond loopback needs the program openssl, from the package of "
                      "that name");
    return false;
}

static bool start(Launcher *launcher, Error *error)
{
    const Home *home = launcher->home;
    char *data = path_join(launcher->cluster, "data");
    const char *sockets =
        strcmp(home->socket_folder, home->cluster) == 0 ? launcher->cluster : home->socket_folder;
    char *addresses = xasprintf("listen_addresses=%s", home->listen_host ? home->listen_host : "");
    pid_t pid = launch(launcher, (const char *[]){"postgres", "-D", data, "-k", sockets, "-p",
                                                  home->port, "-c", addresses, "-c", SEARCH_PATH,
                                                  home_is_exposed(home) ? "--ssl=on" : NULL, NULL});
    int64_t deadline = clock_monotonic() + LONGEST_WAIT;

    free(data);
    free(addresses);
    while (ping(home) != PQPING_OK) {
        if (pid < 0 || waitpid(pid, NULL, WNOHANG) != 0 || clock_monotonic() > deadline)
            return fail_with_log(launcher, "start", error);
        if (!interrupt_check(error))
            return false;
        clock_sleep(POLL_INTERVAL);
    }
    return true;
}

/* The processes of a server that was killed hold its lock and memory until the last has ended. */
static bool start_patiently(Launcher *launcher, Error *error)
{
    int64_t deadline = clock_monotonic() + LONGEST_DYING;

    while (!start(launcher, error)) {
        if (number_in(launcher->home, "postmaster.pid") == 0 || clock_monotonic() > deadline ||
            interrupted())
            return false;
        clock_sleep(LONGEST_DYING / 50);
    }
    return true;
}

/* Waits out a server that is starting or stopping. True if it then takes connections. */
static bool settles_as_running(const Home *home)
{
    int64_t deadline = clock_monotonic() + LONGEST_WAIT;
    PGPing answer;

    while ((answer = ping(home)) == PQPING_REJECT && clock_monotonic() < deadline && !interrupted())
        clock_sleep(POLL_INTERVAL);
    return answer == PQPING_OK;
}

static bool ensure_server(const Home *home, Error *error)
{
    Launcher launcher;

    if (settles_as_running(home))
        return home_take_lease(home, error);

    bool ok = launcher_open(&launcher, home, error) && home_take_lease(home, error) &&
              (cluster_exists(home) || create(&launcher, error)) &&
              (!lacks_certificate(home) || make_certificate(&launcher, error)) &&
              start_patiently(&launcher, error);
    launcher_close(&launcher);
    return ok;
}

static bool ensure_database(const Home *home, Error *error)
{
    Db *db = connect_to(home, "postgres", error);
    int64_t count;

    if (db == NULL)
        return false;

    bool ok = db_ask(db, "SELECT count(*) FROM pg_database WHERE datname = '" DATABASE "'", NULL,
                     &count, error) &&
              (count > 0 || db_run(db, "CREATE DATABASE " DATABASE, NULL, error));
    db_close(db);
    return ok;
}

/* A quarter of the disk's free space, within bounds. */
static int64_t temp_file_limit_mb(const Home *home)
{
    struct statvfs disk;
    int64_t free_mb =
        statvfs(home->data, &disk) == 0 ? (int64_t)((disk.f_bavail * disk.f_frsize) >> 20) : 0;

    return later(LEAST_TEMP_FILE_MB, earlier(MOST_TEMP_FILE_MB, free_mb / 4));
}

/* They hold for psql and other clients too. A value that the user has set stays. */
static bool ensure_limits(Db *db, const Home *home, Error *error)
{
    int64_t is_unset;

    if (!db_ask(db,
                "SELECT current_setting('temp_file_limit') = '-1' AND (SELECT source = "
                "'default' FROM pg_settings WHERE name = 'temp_file_limit')",
                NULL, &is_unset, error))
        return false;
    if (!is_unset)
        return true;

    char *limit =
        xasprintf("ALTER SYSTEM SET temp_file_limit = '%dMB'", (int)temp_file_limit_mb(home));
    bool ok = db_run(db, limit, NULL, error) &&
              db_run(db, "ALTER SYSTEM SET client_connection_check_interval = '1s'", NULL, error) &&
              db_run(db, "SELECT pg_reload_conf()", NULL, error);
    free(limit);
    return ok;
}

Db *cluster_connect(Home *home, Error *error)
{
    if (!home_check_lease(home, error))
        return NULL;

    Db *db = home_socket_is_ours(home) ? connect_to(home, DATABASE, error) : NULL;
    if (db == NULL && home_lock(home, error) && ensure_server(home, error) &&
        ensure_database(home, error))
        db = connect_to(home, DATABASE, error);
    /* This fails on a full disk, where the user must still be able to remove runs. */
    if (db != NULL)
        ensure_limits(db, home, &(Error){0});
    return db;
}

/* The server removes this file last of all. */
static bool wait_until_down(const Home *home, Error *error)
{
    int64_t deadline = clock_monotonic() + LONGEST_WAIT;

    while (number_in(home, "postmaster.pid") != 0) {
        if (clock_monotonic() > deadline)
            return fail(error, "the embedded database does not stop; see %s", home->log);
        if (!interrupt_check(error))
            return false;
        clock_sleep(POLL_INTERVAL);
    }
    return true;
}

bool cluster_stop(Home *home, bool *was_running, Error *error)
{
    *was_running = false;
    if (!path_is_folder(home->cluster))
        return true;
    if (!home_check_lease(home, error) || !home_lock(home, error))
        return false;

    /* The pid is trusted only while the server answers: after a crash it may be anyone's. */
    *was_running = cluster_is_running(home);
    pid_t pid = *was_running ? number_in(home, "postmaster.pid") : 0;
    if (pid > 0 && kill(pid, SIGINT) != 0 && errno != ESRCH)
        return fail_errno(error, "cannot stop the embedded database's process %d", (int)pid);
    if (pid > 0 && !wait_until_down(home, error))
        return false;
    if (strcmp(home->socket_folder, home->cluster) != 0)
        rmdir(home->socket_folder);
    home_release_lease(home);
    return true;
}

static bool restart_on(Home *home, const char *address, Error *error)
{
    bool was_running;

    return cluster_stop(home, &was_running, error) && home_lock(home, error) &&
           home_set_listen(home, address, error) && write_access_rules(home, error) &&
           ensure_server(home, error);
}

bool cluster_listen(Home *home, const char *address, Error *error)
{
    if (!home_lock(home, error))
        return false;

    char *before = home->listen_host ? xasprintf("%s:%s", home->listen_host, home->port) : NULL;
    bool ok = (span_same(span_of(before), span_of(address)) && !lacks_certificate(home)) ||
              restart_on(home, address, error);

    /* Or else no later command could start it. */
    if (!ok)
        restart_on(home, before, &(Error){0});
    free(before);
    return ok;
}
