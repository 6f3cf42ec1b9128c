/* base/files.h: paths, folders and small files. Returned strings are the caller's to free. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

NEVER_NULL char *path_join(const char *folder, const char *name);

/* The last part of a path, and all before it ("." if that is nothing). */
NEVER_NULL char *path_name(const char *path);
NEVER_NULL char *path_parent(const char *path);

/* With links resolved if it exists, else joined to the working folder. */
NEVER_NULL char *path_absolute(const char *path);

/* With "." and "folder/.." taken out, by its text alone. */
NEVER_NULL char *path_normal(const char *path);

/* Whether a path exists and, with links resolved, is in or under an absolute folder. */
bool path_is_within(const char *path, const char *folder);

/* Whether it stands for an open descriptor, as /dev/stdin and what a shell gives for <(...) do. */
bool path_is_descriptor(const char *path);

bool path_is_file(const char *path);
bool path_is_folder(const char *path);

/* Creates the folder and any that are missing above it. */
bool folder_make(const char *path, mode_t mode, Error *error);

/* Whether a path is one of the ._NAME files or __MACOSX folders that macOS adds to a copy. */
bool is_macos_metadata(Span path);

/* The names in a folder, less those of macOS's, with numbers in numeric order. */
bool folder_list(const char *path, Strings *names, Error *error);

/* Those of an environment variable, with colons between. */
Strings paths_in_variable(const char *name);

/* TMPDIR, or else /tmp. */
const char *temporary_folder(void);

/* Removes a folder and all in it, following no link. */
void folder_remove(const char *path);

/* Appends a whole file, or standard input for "-", less any byte-order mark and any NULs that a
 * crash left at its end. If it has no LF, its CRs become those. It must be UTF-8. */
bool file_read(const char *path, Buffer *out, Error *error);

/* Replaces a small file's content, or adds to it. A new one is private. */
bool file_write(const char *path, Span bytes, bool appends, Error *error);

/* Writes all of `bytes`. False, with errno set, if it cannot. */
bool write_all(int fd, Span bytes);

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

#endif
