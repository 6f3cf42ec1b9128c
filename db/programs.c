#include "db/programs.h"

#include <glob.h>
#include <unistd.h>

#include "base/files.h"
#include "db/connection.h"
#include "db/process.h"

#define INSTALL_HINT                                                                       \
    "install Debian's postgresql or conda-forge's, or name the folder of its programs in " \
    "RUNSILO_PG_BIN"

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

static void add_matches(Strings *folders, const char *pattern)
{
    glob_t found;

    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    qsort(found.gl_pathv, found.gl_pathc, sizeof(*found.gl_pathv), newest_first);
    for (size_t i = 0; i < found.gl_pathc; i++)
        array_push(folders, xstrdup(found.gl_pathv[i]));
    globfree(&found);
}

static Strings candidate_folders(void)
{
    const char *chosen = getenv("RUNSILO_PG_BIN"), *path = getenv("PATH");
    Strings folders = {0};

    if (chosen != NULL && *chosen != '\0') {
        array_push(&folders, path_absolute(chosen));
        return folders;
    }

    char *list = xasprintf("%s:%s:", path ? path : "", BUILT_WITH_PG_BIN);
    for (Span rest = span_of(list), folder; span_split(&rest, ':', &folder);) {
        if (span_starts_with(folder, "/"))
            array_push(&folders, xstrndup(folder.data, folder.length));
    }
    free(list);
    add_matches(&folders, "/usr/lib/postgresql/*/bin");
    add_matches(&folders, "/usr/pgsql-*/bin");
    add_matches(&folders, "/usr/local/pgsql/bin");
    return folders;
}

/* The program's path if the folder has it, else null. */
static char *program_in(const char *folder, const char *name)
{
    char *path = path_join(folder, name);

    if (path_is_file(path) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

/* From "postgres (PostgreSQL) 15.18 (Debian...)". 0 if there is no server in the folder. */
static int server_major(const char *folder)
{
    char *postgres = program_in(folder, "postgres"), *initdb = program_in(folder, "initdb");
    Buffer output = {0};
    long major = 0;

    if (postgres != NULL && initdb != NULL &&
        process_output((const char *[]){postgres, "--version", NULL}, &output)) {
        const char *after_name = strstr(buffer_text(&output), ") ");
        major = after_name ? strtol(after_name + 2, NULL, 10) : 0;
    }
    buffer_free(&output);
    free(postgres);
    free(initdb);
    return (int)major;
}

char *find_server_programs(int major, Error *error)
{
    Strings folders = candidate_folders();
    char *found = NULL;

    for (size_t i = 0; i < folders.count && found == NULL; i++) {
        int has = server_major(folders.items[i]);
        if (major ? has == major : has >= OLDEST_POSTGRESQL)
            found = xstrdup(folders.items[i]);
    }
    strings_free(&folders);
    if (found != NULL)
        return found;

    if (major == 0) {
        error_set(error, "found no PostgreSQL server, %d or later, for the embedded database",
                  OLDEST_POSTGRESQL);
        error_hint(error, INSTALL_HINT "; or use a running server with --db");
    } else {
        error_set(error, "the embedded database was made by PostgreSQL %d, which was not found",
                  major);
        error_hint(error,
                   "its data is untouched: for version %d, " INSTALL_HINT
                   ". To move to another version, then run `runsilo db backup FILE`, and with a "
                   "new RUNSILO_HOME, `runsilo db restore FILE`",
                   major);
    }
    return NULL;
}

char *find_psql(Error *error)
{
    Strings folders = candidate_folders();
    char *found = NULL;

    for (size_t i = 0; i < folders.count && found == NULL; i++)
        found = program_in(folders.items[i], "psql");
    strings_free(&folders);
    if (found == NULL) {
        error_set(error, "found no psql");
        error_hint(error, INSTALL_HINT);
    }
    return found;
}
