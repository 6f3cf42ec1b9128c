#include "db/home.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/dict.h"
#include "base/files.h"

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

static char *chosen_path(void)
{
    const struct passwd *user = getpwuid(geteuid());
    const char *own = setting("HOME") ? setting("HOME") : user ? user->pw_dir : NULL;

    if (setting("RUNSILO_HOME") != NULL)
        return xstrdup(setting("RUNSILO_HOME"));
    if (setting("XDG_DATA_HOME") != NULL)
        return path_join(setting("XDG_DATA_HOME"), "runsilo");
    return own ? path_join(own, ".local/share/runsilo") : NULL;
}

/* PostgreSQL refuses to run as root. */
static bool choose_account(Home *home, Error *error)
{
    struct stat status;

    home->uid = geteuid();
    home->gid = getegid();
    if (home->uid != 0)
        return true;
    if (stat(home->cluster, &status) == 0 && status.st_uid != 0) {
        home->uid = status.st_uid;
        home->gid = status.st_gid;
        return true;
    }

    const struct passwd *account = getpwnam("postgres");
    if (account == NULL && (account = getpwnam("nobody")) == NULL)
        return fail(error,
                    "PostgreSQL cannot run as root, and there is no postgres or nobody account");
    home->uid = account->pw_uid;
    home->gid = account->pw_gid;
    return true;
}

/* A socket's path is short, and both the server and libpq read its folder as a list. */
static char *choose_socket_folder(const Home *home)
{
    size_t room = sizeof(((struct sockaddr_un *)NULL)->sun_path) - sizeof("/.s.PGSQL.65535");

    if (strlen(home->cluster) <= room && strpbrk(home->cluster, ",\"") == NULL)
        return xstrdup(home->cluster);
    return xasprintf("/tmp/runsilo-socket-%d-%016" PRIx64, (int)home->uid,
                     hash_bytes(span_of(home->cluster)));
}

static bool split_address(Span address, Span *host, Span *port)
{
    const char *colon = address.length ? memrchr(address.data, ':', address.length) : NULL;
    int64_t number;

    if (colon == NULL)
        return false;
    *host = (Span){address.data, (size_t)(colon - address.data)};
    *port = span_from(address, host->length + 1);
    if (span_skip(host, "["))
        span_drop(host, "]");
    return !span_is_empty(*host) && port->length <= 5 && span_to_int(*port, &number) &&
           number > 0 && number < 65536;
}

bool listen_address_check(const char *address, Error *error)
{
    Span host, port;

    return split_address(span_of(address), &host, &port) ||
           fail_usage(error, "--listen takes HOST:PORT, such as 0.0.0.0:5433, or none; not \"%s\"",
                      address);
}

static void read_listen(Home *home)
{
    char *path = path_join(home->path, "listen");
    Buffer text = {0};
    Span host, port;
    bool is_set = file_read(path, &text, &(Error){0}) &&
                  split_address(span_until(buffer_span(&text), "\n"), &host, &port);

    free(home->listen_host);
    home->listen_host = is_set ? xstrndup(host.data, host.length) : NULL;
    snprintf(home->port, sizeof(home->port), "%.*s", SPAN_ARGS(is_set ? port : span_of("5432")));
    buffer_free(&text);
    free(path);
}

bool home_set_listen(Home *home, const char *address, Error *error)
{
    char *path = path_join(home->path, "listen");
    bool ok = address ? file_write(path, span_of(address), false, error)
                      : unlink(path) == 0 || errno == ENOENT ||
                            fail_errno(error, "cannot remove %s", path);

    read_listen(home);
    free(path);
    return ok;
}

bool home_is_exposed(const Home *home)
{
    const char *host = home->listen_host;
    struct in_addr address;

    if (host == NULL || strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0)
        return false;
    return inet_pton(AF_INET, host, &address) != 1 || ntohl(address.s_addr) >> 24 != IN_LOOPBACKNET;
}

bool home_find(Home *home, Error *error)
{
    char *chosen = chosen_path();

    *home = (Home){.lock_fd = -1};
    if (chosen == NULL)
        return fail(error, "there is no home folder for the embedded database; set RUNSILO_HOME");
    home->path = path_absolute(chosen);
    free(chosen);
    home->cluster = path_join(home->path, "cluster");
    home->data = path_join(home->cluster, "data");
    home->log = path_join(home->path, "server.log");
    home->lease = path_join(home->path, "lease");
    read_listen(home);
    if (!choose_account(home, error))
        return false;
    home->socket_folder = choose_socket_folder(home);
    return true;
}

static bool is_private(const Home *home, const char *folder)
{
    struct stat status;

    return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == home->uid &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool home_socket_is_ours(const Home *home)
{
    return is_private(home, home->socket_folder);
}

/* The server trusts whoever can reach its socket, so the folder's mode is its only guard. */
static bool make_private(const Home *home, const char *folder, Error *error)
{
    if (mkdir(folder, 0700) == 0 ? geteuid() == 0 && chown(folder, home->uid, home->gid) != 0
                                 : errno != EEXIST)
        return fail_errno(error, "cannot create the folder %s", folder);
    if (is_private(home, folder))
        return true;
    error_set(error, "%s must be a folder that uid %d owns and nobody else can open", folder,
              (int)home->uid);
    error_hint(error, "if it is yours, run chmod 700 on it; otherwise set RUNSILO_HOME elsewhere");
    return false;
}

bool home_lock(Home *home, Error *error)
{
    if (!folder_make(home->path, 0700, error))
        return false;

    char *path = path_join(home->path, "lock");
    if (home->lock_fd < 0)
        home->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool ok = (home->lock_fd >= 0 && flock(home->lock_fd, LOCK_EX) == 0) ||
              fail_errno(error, "cannot lock %s", path);
    read_listen(home); /* which may have changed while this waited */
    free(path);
    return ok && make_private(home, home->cluster, error) &&
           make_private(home, home->socket_folder, error);
}

bool home_is_reachable(const Home *home)
{
    char *folder = xstrdup(home->path);
    bool is_open = true;

    while (geteuid() == 0 && is_open && strcmp(folder, "/") != 0) {
        struct stat status;
        char *parent = path_parent(folder);

        is_open = stat(folder, &status) == 0 && (status.st_mode & S_IXOTH) != 0;
        free(folder);
        folder = parent;
    }
    free(folder);
    return is_open;
}

static const char *this_host(struct utsname *system)
{
    return uname(system) == 0 ? system->nodename : "unknown";
}

bool home_check_lease(const Home *home, Error *error)
{
    struct utsname system;
    Buffer text = {0};
    Span holder = {0};

    if (!path_is_file(home->lease))
        return true;

    /* It is gone again if the server has just stopped. */
    bool ok = file_read(home->lease, &text, error) || !path_is_file(home->lease);
    Span rest = buffer_span(&text);
    if (span_next_line(&rest, &holder) && !span_equals(holder, this_host(&system))) {
        ok = fail(error, "the embedded database in %s is in use on the host %.*s", home->path,
                  SPAN_ARGS(holder));
        error_hint(
            error,
            "run `runsilo db stop` on %.*s; if that host is down or gone for good, remove %s",
            SPAN_ARGS(holder), home->lease);
    }
    buffer_free(&text);
    return ok;
}

/* link() is atomic on network file systems too, where flock() may hold on one host only. */
bool home_take_lease(const Home *home, Error *error)
{
    struct utsname system;
    char *draft = xasprintf("%s.XXXXXX", home->lease),
         *line = xasprintf("%s\n", this_host(&system));
    int fd = mkostemp(draft, O_CLOEXEC);

    bool ok = (fd >= 0 && write_all(fd, span_of(line)) && fsync(fd) == 0 &&
               (link(draft, home->lease) == 0 || errno == EEXIST)) ||
              fail_errno(error, "cannot write %s", home->lease);
    if (fd >= 0) {
        close(fd);
        unlink(draft);
    }
    free(draft);
    free(line);
    return ok && home_check_lease(home, error);
}

void home_release_lease(const Home *home)
{
    unlink(home->lease);
}

void home_free(Home *home)
{
    if (home->lock_fd >= 0)
        close(home->lock_fd);
    free(home->path);
    free(home->cluster);
    free(home->data);
    free(home->log);
    free(home->lease);
    free(home->listen_host);
    free(home->socket_folder);
}
