/* Finds TAU's files, and of one run in several formats chooses the richest. */
#include <inttypes.h>

#include "base/dict.h"
#include "base/files.h"
#include "input/compression.h"
#include "parsers/tau/tau.h"

/* A folder with more is one of runs, and not one of a run's formats. */
#define MOST_FORMAT_FOLDERS 8
#define STAMP_SEARCHED ((size_t)1 << 20)

typedef struct {
    TauRole role;
    char *path; /* from the folder */
} Member;

/* The files of one format in one folder. */
typedef ARRAY(Member) Set;

bool tau_numbers_in(Span name, const char *prefix, int64_t numbers[3])
{
    Span first, second;

    name = name_without_compression(name);
    span_drop(&name, ".trc");
    return span_skip(&name, prefix) && span_split(&name, '.', &first) &&
           span_split(&name, '.', &second) && span_to_int(first, &numbers[0]) &&
           span_to_int(second, &numbers[1]) && span_to_int(name, &numbers[2]);
}

static bool is_profile(Span name)
{
    return tau_numbers_in(name, "profile.", (int64_t[3]){0});
}

static bool has_extension(Span name, const char *extension)
{
    return span_ends_with(name_without_compression(name), extension);
}

bool tau_wants(Span name, Span head)
{
    return is_profile(name) || has_extension(name, ".trc") || has_extension(name, ".edf") ||
           span_starts_with(name, "md.") || span_starts_with(name, "mmd.") ||
           (span_starts_with(name, "data.") && name.length > 5 && is_digit(name.data[5])) ||
           (span_contains(name, ".bp") && head.length > 0 && memchr(head.data, 0, head.length));
}

static void add_member(Set *set, TauRole role, const char *below, const char *name)
{
    array_push(set, (Member){role, *below ? path_join(below, name) : xstrdup(name)});
}

static void set_free(Set *set)
{
    array_each(member, set)
        free(member->path);
    free(set->items);
    *set = (Set){0};
}

static Strings names_in(const Folder *folder, const char *below)
{
    char *path = path_join(folder->site.path, below);
    Strings names = {0};
    Error ignored; /* the search meets it again */

    folder_list(path, &names, &ignored);
    free(path);
    return names;
}

/* Appends the start of a file. */
static void peek(const Folder *folder, const char *path, size_t size, Buffer *out)
{
    char *full = path_join(folder->site.path, path);
    Error ignored;
    Reader *reader = path_is_file(full) ? reader_open(full, &ignored) : NULL;

    if (reader != NULL) {
        Span start = reader_peek(reader, size);

        buffer_add_bytes(out, start.data, start.length < size ? start.length : size);
        reader_close(reader, &ignored);
    }
    free(full);
}

static bool mentions(const Folder *folder, const char *below, const char *name, const char *text)
{
    char *path = path_join(below, name);
    Buffer start = {0};

    peek(folder, path, STAMP_SEARCHED, &start);

    bool answer = span_contains(buffer_span(&start), text);
    buffer_free(&start);
    free(path);
    return answer;
}

/* BP4 and BP5 are a folder. BP3 is a file, with its data in NAME.dir. */
static void add_stream(const Folder *folder, const char *path, Set *set)
{
    char *parts = xasprintf("%s.dir", path);
    bool is_bp3 = mentions(folder, ".", path, "TAU_metrics");
    const char *below = is_bp3 ? parts : path;
    bool is_taus = is_bp3 || mentions(folder, path, "md.0", "event_timestamps") ||
                   mentions(folder, path, "mmd.0", "event_timestamps");
    Strings names = is_taus ? names_in(folder, below) : (Strings){0};

    if (is_bp3)
        add_member(set, TAU_STREAM, "", path);
    array_each(name, &names)
        add_member(set, strcmp(*name, "md.idx") ? TAU_STREAM_PART : TAU_STREAM, below, *name);
    strings_free(&names);
    free(parts);
}

static void add_profiles(const Folder *folder, const char *below, Set *set)
{
    Strings names = names_in(folder, below);

    array_each(name, &names) {
        if (is_profile(span_of(*name)))
            add_member(set, TAU_PROFILE, below, *name);
    }
    strings_free(&names);
}

/* A merged trace repeats those of the threads, so it counts only where they are gone. */
static void gather(const Folder *folder, const char *below, Set sets[TAU_FORMATS])
{
    Strings names = names_in(folder, below);
    bool has_threads = false, has_merged = false, has_names = false;

    array_each(name, &names) {
        has_threads |= tau_numbers_in(span_of(*name), "tautrace.", (int64_t[3]){0});
        has_merged |= has_extension(span_of(*name), ".trc");
        has_names |= has_extension(span_of(*name), ".edf");
    }
    array_each(each, &names) {
        Span name = span_of(*each);
        char *path = *below ? path_join(below, *each) : xstrdup(*each);

        if (is_profile(name))
            add_member(&sets[TAU_PROFILE], TAU_PROFILE, below, *each);
        else if (span_starts_with(name, "MULTI__"))
            add_profiles(folder, path, &sets[TAU_PROFILE]);
        else if (span_ends_with(name, ".bp"))
            add_stream(folder, path, &sets[TAU_STREAM]);
        else if (has_extension(name, ".edf") && (has_threads || has_merged))
            add_member(&sets[TAU_TRACE], TAU_EVENT_NAMES, below, *each);
        else if (has_extension(name, ".trc") &&
                 (has_threads ? span_starts_with(name, "tautrace.") : has_names))
            add_member(&sets[TAU_TRACE], TAU_TRACE, below, *each);
        free(path);
    }
    strings_free(&names);
}

static const Member *first_with(const Set *set, TauRole role)
{
    array_each(member, set) {
        if (member->role == role)
            return member;
    }
    return NULL;
}

/* Every format has the first rank's "Starting Timestamp", which tells one run from another. */
static bool has_stamp(const Folder *folder, const Set *set, Buffer *stamp)
{
    Buffer text = {0};
    const Member *first = first_with(set, TAU_EVENT_NAMES);

    array_each(member, set) {
        if (first == NULL && !span_contains(span_of(member->path), "/data.") &&
            !span_ends_with(span_of(member->path), "md.idx"))
            first = member;
    }
    peek(folder, first ? first->path : "", STAMP_SEARCHED, &text);

    Span rest = buffer_span(&text);
    if (stamp->length == 0 && (span_skip_past(&rest, "Starting Timestamp</name><value>") ||
                               span_skip_past(&rest, "Starting Timestamp | ")))
        buffer_add_span(stamp, span_until(rest, "<\""));

    bool answer = stamp->length > 0 && span_contains(buffer_span(&text), buffer_text(stamp));
    buffer_free(&text);
    return answer;
}

/* By the start of its first file. Only a start of full length stays the same as the file grows. */
static char *uid_of(const Folder *folder, const Set *set, TauRole format, bool *is_lasting)
{
    const Member *known_by = first_with(set, format == TAU_STREAM ? TAU_STREAM_PART : format);
    Buffer head = {0};

    peek(folder, (known_by ? known_by : set->items)->path, READER_HEAD_SIZE, &head);
    *is_lasting = format != TAU_PROFILE && head.length == READER_HEAD_SIZE;

    char *uid = xasprintf("%016" PRIx64, hash_bytes(buffer_span(&head)));
    buffer_free(&head);
    return uid;
}

/* Null if a file cannot be read. */
static Source *add_run(Folder *folder, const Set *set, TauRole format, Span name)
{
    Source *source = folder_add_source(folder, &tau_parser, name, &folder->site);
    bool ok = true, is_lasting;

    array_each(member, set)
        ok = ok && folder_add_file(folder, source, (int)member->role, member->path);
    source->uid = uid_of(folder, set, format, &is_lasting);
    if (is_lasting)
        source_prove_by(source, source->uid);
    if (!ok)
        folder_drop_source(folder);
    return ok ? source : NULL;
}

/* Whether the stamps say that two formats are of different runs. A stream's cannot be read. */
static bool are_of_two_runs(const Folder *folder, const Set *one, const Set *other)
{
    Buffer stamp = {0}, other_stamp = {0};
    bool answer = has_stamp(folder, one, &stamp) && has_stamp(folder, other, &other_stamp) &&
                  !has_stamp(folder, other, &stamp);

    buffer_free(&stamp);
    buffer_free(&other_stamp);
    return answer;
}

/* Adds the richest format as a run, which the others of that run then prove. The rest are runs too.
 */
static void add_formats(Folder *folder, const Set sets[TAU_FORMATS])
{
    const Set *richest = NULL;
    size_t first = folder->sources.count;

    for (TauRole format = 0; format < TAU_FORMATS; format++) {
        const Set *set = &sets[format];
        bool is_lasting;

        if (set->count == 0)
            continue;
        if (richest != NULL && !are_of_two_runs(folder, richest, set))
            array_push(&folder->sources.items[first].known_as,
                       uid_of(folder, set, format, &is_lasting));
        else if (add_run(folder, set, format, span_of(folder->name)) != NULL && richest == NULL)
            richest = set;
    }
}

/* Claims the folder's entries that hold files of a set. False if there are none. */
static bool claim(Folder *folder, const Set *set)
{
    Dict tops = {0};
    bool has_claimed = false;

    array_each(member, set)
        dict_add(&tops, span_until(span_of(member->path), "/"), NULL);
    array_each(entry, &folder->entries) {
        if (!entry->is_claimed && dict_find(&tops, span_of(entry->name)) != 0)
            has_claimed = entry->is_claimed = true;
    }
    dict_free(&tops);
    return has_claimed;
}

static void find_in_folder(Folder *folder)
{
    Set sets[TAU_FORMATS] = {0};

    gather(folder, "", sets);
    for (TauRole format = 0; format < TAU_FORMATS; format++) {
        if (!claim(folder, &sets[format]))
            set_free(&sets[format]);
    }
    add_formats(folder, sets);
    for (TauRole format = 0; format < TAU_FORMATS; format++)
        set_free(&sets[format]);
}

static void find_in_subfolders(Folder *folder)
{
    Set all[TAU_FORMATS] = {0};
    size_t folders[TAU_FORMATS] = {0}, formats = 0;
    Buffer stamp = {0};
    bool is_one_run = true;

    array_each(entry, &folder->entries) {
        size_t before[] = {all[0].count, all[1].count, all[2].count};

        if (entry->is_folder && !entry->is_claimed)
            gather(folder, entry->name, all);
        for (TauRole format = 0; format < TAU_FORMATS; format++)
            folders[format] += all[format].count > before[format];
    }
    /* A stream's stamp can be recognised, but not read without ADIOS2, so it comes last. */
    for (size_t i = 0; i < TAU_FORMATS; i++) {
        TauRole format = (TauRole[]){TAU_TRACE, TAU_PROFILE, TAU_STREAM}[i];

        formats += folders[format];
        is_one_run &= folders[format] == 0 ||
                      (folders[format] == 1 && has_stamp(folder, &all[format], &stamp));
    }
    is_one_run &= formats > 1;
    if (is_one_run)
        add_formats(folder, all);
    for (TauRole format = 0; format < TAU_FORMATS; format++) {
        if (is_one_run)
            claim(folder, &all[format]);
        set_free(&all[format]);
    }
    buffer_free(&stamp);
}

/* The user has named one stream's own folder. */
static void find_as_stream(Folder *folder)
{
    Set set = {0};

    add_stream(folder, ".", &set);
    if (first_with(&set, TAU_STREAM) != NULL) {
        add_run(folder, &set, TAU_STREAM, name_stem(span_of(folder->name)));
        array_each(entry, &folder->entries)
            entry->is_claimed = true;
    }
    set_free(&set);
}

void tau_find(Folder *folder)
{
    size_t subfolders = 0;
    bool has_files = false;

    if (folder_is_owned(folder))
        return;
    array_each(entry, &folder->entries) {
        Span name = span_of(entry->name);

        subfolders += entry->is_folder;
        has_files |=
            !entry->is_claimed &&
            (is_profile(name) || span_starts_with(name, "MULTI__") || span_ends_with(name, ".bp") ||
             has_extension(name, ".trc") || has_extension(name, ".edf"));
    }
    if (folder_file(folder, span_of("md.idx")) != NULL)
        find_as_stream(folder);
    else if (has_files)
        find_in_folder(folder);
    else if (subfolders > 1 && subfolders <= MOST_FORMAT_FOLDERS)
        find_in_subfolders(folder);
}
