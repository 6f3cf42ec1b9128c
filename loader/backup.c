#include "loader/backup.h"

#include <archive.h>
#include <archive_entry.h>

#include "base/assets.h"
#include "base/message.h"
#include "db/wait.h"

#define BATCH ((size_t)1 << 20)

typedef struct {
    Db *db;
    struct archive *archive;
    Buffer text;
} Backup;

static bool fail_to_write(Backup *backup, Error *error)
{
    int code = archive_errno(backup->archive);
    const char *cause = code > 0 ? strerror(code) : archive_error_string(backup->archive);

    return fail(error, "cannot write the backup: %s", cause ? cause : "libarchive failed");
}

static bool flush(Backup *backup, Error *error)
{
    size_t length = backup->text.length;

    backup->text.length = 0;
    return archive_write_data(backup->archive, backup->text.data, length) == (ssize_t)length ||
           fail_to_write(backup, error);
}

static bool add_rows(Backup *backup, const char *run_id, const char *table, const char *columns,
                     Error *error)
{
    char *sql =
        xasprintf("COPY (SELECT %s FROM %s WHERE run_id = %s) TO STDOUT", columns, table, run_id);
    PGresult *start = PQsendQuery(backup->db, sql) ? db_last_result(backup->db) : NULL;
    bool ok = true, is_started = PQresultStatus(start) == PGRES_COPY_OUT;
    char *row;

    buffer_printf(&backup->text, "table\t%s\t%s\n", table, columns);
    for (int length; is_started && (length = PQgetCopyData(backup->db, &row, false)) > 0;) {
        if (ok)
            buffer_add_bytes(&backup->text, row, (size_t)length);
        ok = ok && (backup->text.length < BATCH || flush(backup, error));
        PQfreemem(row);
    }
    buffer_add(&backup->text, "\\.\n");

    PGresult *end = is_started ? db_last_result(backup->db) : NULL;
    if (ok && PQresultStatus(end) != PGRES_COMMAND_OK) {
        db_describe_failure(backup->db, is_started ? end : start, NULL, error);
        ok = false;
    }
    PQclear(start);
    PQclear(end);
    free(sql);
    return ok;
}

static bool add_runs(Backup *backup, int64_t *count, Error *error)
{
    Db *db = backup->db;
    PGresult *tables = db_query(db, asset_text("loader/backup_tables.sql"), NULL, error);
    PGresult *runs =
        tables ? db_query(db, "SELECT run_id, name, to_jsonb(run) FROM run ORDER BY 1", NULL, error)
               : NULL;
    bool ok = runs != NULL;

    if (ok)
        buffer_printf(&backup->text, BACKUP_MARK "%s\t%s\n", db_text(tables, 0, 2),
                      db_text(tables, 0, 3));
    *count = PQntuples(runs);
    for (int run = 0; ok && run < *count; run++) {
        status_show(db_text(runs, run, 1));
        buffer_printf(&backup->text, "run\t%s\n", db_text(runs, run, 2));
        for (int i = 0; ok && i < PQntuples(tables); i++)
            ok = add_rows(backup, db_text(runs, run, 0), db_text(tables, i, 0),
                          db_text(tables, i, 1), error);
    }
    buffer_add(&backup->text, "end\n");
    PQclear(tables);
    PQclear(runs);
    return ok && flush(backup, error);
}

bool backup_write(Db *db, int fd, int64_t *runs, Error *error)
{
    Backup backup = {db, archive_write_new()};
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_set_format_raw(backup.archive);
    archive_write_set_bytes_in_last_block(backup.archive, 1);

    bool ok = (archive_write_add_filter_zstd(backup.archive) == ARCHIVE_OK &&
               archive_write_open_fd(backup.archive, fd) == ARCHIVE_OK &&
               archive_write_header(backup.archive, entry) == ARCHIVE_OK) ||
              fail_to_write(&backup, error);
    ok = db_end(db,
                ok && db_begin(db, DB_READ, error) && db_guard_planner(db, error) &&
                    add_runs(&backup, runs, error),
                error);
    ok = ok && (archive_write_close(backup.archive) == ARCHIVE_OK || fail_to_write(&backup, error));
    archive_write_free(backup.archive);
    archive_entry_free(entry);
    buffer_free(&backup.text);
    return ok;
}
