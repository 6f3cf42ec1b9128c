/* A trace is an anchor NAME.otf2, its definitions NAME.def, and the folder NAME. */
#include <inttypes.h>

#include "base/dict.h"
#include "base/files.h"
#include "parsers/otf2/otf2.h"

static bool wants(Span name, Span head)
{
    (void)head;
    return span_ends_with(name, ".otf2") || span_ends_with(name, ".def") ||
           span_ends_with(name, ".evt");
}

/*
 * After 46 bytes and three strings, an anchor gives the number of its properties. libotf2 takes
 * minutes over a damaged one, as it makes room for as many before it reads any.
 */
static bool has_sound_anchor(Folder *folder, Entry *entry)
{
    const size_t fixed_bytes = 46, version_at = 7;
    Span anchor = folder_head(folder, entry), string;
    Span rest = span_from(anchor, anchor.length < fixed_bytes ? anchor.length : fixed_bytes);
    Error error;

    for (int i = 0; i < 3; i++)
        span_split(&rest, '\0', &string);
    /* No trace has 256 properties. Its second byte is B if the lowest byte of a number comes first.
     */
    if (rest.length < 4 || anchor.data[version_at] < 2 ||
        (rest.data[1] == 0 && rest.data[2] == 0 && rest.data[anchor.data[1] == 'B' ? 3 : 0] == 0))
        return true;
    error_set(&error, "%s/%s is damaged: its count of properties is impossible", folder->site.shown,
              entry->name);
    array_push(&folder->failures, error);
    return false;
}

static bool add_files(Folder *folder, Source *source, const char *anchor, const char *stem)
{
    char *definitions = xasprintf("%s.def", stem), *path = path_join(folder->site.path, stem);
    Strings names = {0};
    Error error;
    bool ok = folder_add_file(folder, source, 0, anchor) &&
              folder_add_file(folder, source, 1, definitions);

    if (ok && !(ok = folder_list(path, &names, &error)))
        array_push(&folder->failures, error);
    array_each(name, &names) {
        char *part = path_join(stem, *name);

        ok = ok && folder_add_file(folder, source, 1, part);
        free(part);
    }
    array_each(entry, &folder->entries)
        entry->is_claimed |=
            strcmp(entry->name, stem) == 0 || strcmp(entry->name, definitions) == 0;
    strings_free(&names);
    free(definitions);
    free(path);
    return ok;
}

static void find(Folder *folder)
{
    array_each(entry, &folder->entries) {
        Span name = span_of(entry->name);

        if (entry->is_claimed || !span_drop(&name, ".otf2") ||
            !span_contains(folder_head(folder, entry), "OTF2"))
            continue;

        char *stem = xstrndup(name.data, name.length);
        Source *source = folder_add_source(
            folder, &otf2_parser, span_equals(name, "traces") ? span_of(folder->name) : name,
            &folder->site);

        /* The anchor holds an id that is drawn for each trace. */
        source->uid = xasprintf("%016" PRIx64, hash_bytes(folder_head(folder, entry)));
        source_prove_by(source, source->uid);
        entry->is_claimed = true;
        if (!has_sound_anchor(folder, entry) || !add_files(folder, source, entry->name, stem))
            folder_drop_source(folder);
        free(stem);
    }
}

#ifndef HAVE_OTF2
void otf2_parse(const Source *source, const ParseOptions *options, Sink *sink)
{
    Error error;

    (void)source, (void)options;
    error_set(&error, "this runsilo was built without libotf2");
    error_hint(&error,
               "install version 3, which is libotf2-trace-dev in Debian, and run make again");
    sink_fail(sink, &error);
}
#endif

const Parser otf2_parser = {
    "otf2",
    "OTF2 traces, by their anchor *.otf2",
    wants,
    find,
    otf2_parse,
    .has_calls = true,
    .known_by = "an anchor NAME.otf2, with NAME.def and the folder NAME beside it",
};
