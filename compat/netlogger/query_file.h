/*
 * compat/netlogger/query_file.h: nl_dbquery's file of queries.
 *
 *     [DEFAULT]
 *     prefix = pegasus.jobstate
 *     [submissions]
 *     desc = "Submissions in a partition"
 *     query = """select count(*) from event, ident
 *         where e_id = id and event.name = '$prefix.submit' and value = '<partition>'"""
 */
#ifndef COMPAT_NETLOGGER_QUERY_FILE_H
#define COMPAT_NETLOGGER_QUERY_FILE_H

#include "base/buffer.h"
#include "base/error.h"

typedef struct {
    Span key, value;
    int line;
} Item;

typedef struct {
    Span name;
    int line;
    ARRAY(Item) items;
} Section;

/* Zeroed is empty. */
typedef struct {
    const char *path;
    Buffer text;
    Section defaults;
    ARRAY(Section) queries;
} QueryFile;

/* The error names the line. */
bool query_file_read(QueryFile *file, const char *path, Error *error);

/* By its name, or its number from 1. */
const Section *query_file_find(const QueryFile *file, const char *wanted, Error *error);

const Item *section_item(const Section *section, const char *key);

/* Appends a value of the section, with each $name that the file defines replaced. */
void query_file_add_value(const QueryFile *file, const Section *section, const char *key,
                          Buffer *out);

/* Takes all up to the next <name> off `rest`, and that too. False if there is none. */
bool take_placeholder(Span *rest, Span *before, Span *name);

void query_file_free(QueryFile *file);

#endif
