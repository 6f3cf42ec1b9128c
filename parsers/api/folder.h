/* parsers/api/folder.h: one folder, as parsers look through it for runs. */
#ifndef PARSERS_API_FOLDER_H
#define PARSERS_API_FOLDER_H

#include "base/buffer.h"
#include "parsers/api/source.h"

/* One place under three names, which differ inside an archive and for a relative path. */
typedef struct {
    char *path;     /* to open it */
    char *shown;    /* as the user would write it */
    char *location; /* absolute, with links resolved */
} Site;

Site site_inside(const Site *folder, const char *name);
Site site_above(const Site *site);
void site_free(Site *site);

typedef struct {
    char *name;
    bool is_folder;
    bool is_file;
    bool is_link;
    bool is_claimed; /* a parser has dealt with it: it is not looked into, or counted as unused */
    bool is_unreadable;
    bool has_head;
    Buffer head;
} Entry;

typedef struct Folder {
    Site site;
    char *name;                 /* for naming runs; an archive's top has the archive's */
    char *trail;                /* the names from the top down to here, as in "sweep/PID1" */
    const struct Folder *above; /* null at the top: the path that the user gave, or an archive */
    bool is_in_archive;
    bool is_partial; /* it lists only files that the user named */
    ARRAY(Entry) entries;
    ARRAY(Source) sources;
    ARRAY(Error) failures;
} Folder;

/* The folder at a path from this one, with no entries yet. */
Folder folder_below(const Folder *folder, const char *path);

const Folder *folder_top(const Folder *folder);

/* Whether a run in some folder above owns its subfolders. */
bool folder_is_owned(const Folder *folder);

/* The file of that name, or failing that with a compression's extension added. Or null. */
Entry *folder_file(const Folder *folder, Span name);

void folder_add_entry(Folder *folder, const char *name);

/* Adds every entry. False, with a failure, if the folder cannot be read. */
bool folder_add_entries(Folder *folder);

/* The same folder with all its entries, for a parser that is given one file and needs others. */
Folder folder_reopen(const Folder *folder);

/* The first bytes of a file, decompressed, read once. Empty, with a failure, if unreadable. */
Span folder_head(Folder *folder, Entry *entry);

/* Adds a run that lies at `site`. The parser then adds its files and sets its uid. */
Source *folder_add_source(Folder *folder, const Parser *parser, Span name, const Site *site);

/* Adds a file of this folder to a source. False, with a failure, if it cannot be read. */
bool folder_add_file(Folder *folder, Source *source, int role, const char *name);

/* The same for a file that is read only on demand, and that counts for `bytes` of the source. */
void folder_list_file(const Folder *folder, Source *source, int role, const char *name,
                      int64_t bytes);

/*
 * Adds a run for each file that the parser wants, and that `confirms`, if given, takes by its first
 * mebibyte. That also gives the uid, which other runs may share.
 */
void folder_add_lone_files(Folder *folder, const Parser *parser, bool (*confirms)(Span start));

/* The same for one file. Null if it is not taken. */
Source *folder_add_lone_file(Folder *folder, Entry *entry, const Parser *parser,
                             bool (*confirms)(Span start));

#define LONE_FILE_KNOWN_BY ((size_t)1 << 20)

/* The uid of a lone file that starts so, which the caller frees. */
NEVER_NULL char *lone_file_uid(Span start);

/* Takes back the source that was added last. */
void folder_drop_source(Folder *folder);

void folder_free(Folder *folder);

/* A file's name without its compression and one more extension: "run.tar.zst" is "run". */
Span name_stem(Span name);

#endif
