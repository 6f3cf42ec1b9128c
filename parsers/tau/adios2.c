#include "parsers/tau/adios2.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/dict.h"
#include "base/files.h"

#define LARGEST_PART ((size_t)1 << 20)

/* The library copies a text without saying how long it is. Pages that it leaves cost nothing. */
#define LONGEST_TEXT ((size_t)64 << 20)

const AdiosTable adios_tables[ADIOS_TABLES] = {
    {"event_timestamps", 6}, {"counter_values", 6}, {"comm_timestamps", 8}};

typedef struct {
    uint32_t part, length;
} PartHead;

/* ---- The reading process ---- */

/* Of the library's enums, which have not changed since its version 2.4. */
enum {
    TYPE_STRING = 0,
    TYPE_UINT64 = 12,
    MODE_READ = 2,
    MODE_SYNC = 5,
    STEP_OK = 0,
    STEP_NOT_READY = 1,
    STEP_END_OF_STREAM = 2,
};

/* Its functions, without their prefix. Those that give an int give 0 if all is well. */
#define ADIOS_FUNCTIONS(X)                                                          \
    X(void *, init_serial, (void))                                                  \
    X(void *, declare_io, (void *adios, const char *name))                          \
    X(int, set_engine, (void *io, const char *engine))                              \
    X(int, set_parameters, (void *io, const char *parameters))                      \
    X(void *, open, (void *io, const char *name, int mode))                         \
    X(int, begin_step, (void *engine, int mode, float timeout_s, int *status))      \
    X(int, end_step, (void *engine))                                                \
    X(int, close, (void *engine))                                                   \
    X(int, inquire_all_attributes, (void ***attributes, size_t *count, void *io))   \
    X(int, attribute_name, (char *name, size_t *length, const void *attribute))     \
    X(int, attribute_type, (int *type, const void *attribute))                      \
    X(int, attribute_is_value, (int *is_value, const void *attribute))              \
    X(int, attribute_data, (void *data, size_t *count, const void *attribute))      \
    X(void *, inquire_variable, (void *io, const char *name))                       \
    X(int, variable_type, (int *type, const void *variable))                        \
    X(int, variable_ndims, (size_t * count, const void *variable))                  \
    X(int, variable_shape, (size_t * shape, const void *variable))                  \
    X(int, set_selection, (void *variable, size_t, const size_t *, const size_t *)) \
    X(int, get, (void *engine, void *variable, void *data, int mode))

typedef struct {
    const char *path;
    bool waits;
#define X(result, name, parameters) \
    result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    ADIOS_FUNCTIONS(X)
#undef X
    void (*release)(void *memory); /* its namespace's free() */
    void *io, *engine;
    Dict sent_attributes;
    char *text;
} Reading;

static _Noreturn void give_up(const char *why)
{
    dprintf(STDERR_FILENO, "%s\n", why);
    _exit(1);
}

static void check(bool ok)
{
    /* The library has said why. */
    if (!ok)
        _exit(1);
}

static void send_part(AdiosPart part, Span bytes)
{
    PartHead head = {part, (uint32_t)bytes.length};

    check(write_all(STDOUT_FILENO, DICT_KEY(head)) && write_all(STDOUT_FILENO, bytes));
}

/*
 * An environment that has bpls has the library in its lib/, which the system may not search. It
 * gets a namespace of its own, since it needs that environment's libstdc++ and not the one loaded
 * here.
 */
static void *open_library(void)
{
    const char *given = getenv("RUNSILO_BPLS");
    Strings folders = paths_in_variable("PATH"), programs = {0};
    void *library = NULL;

    if (given != NULL && *given != '\0')
        array_push(&programs, xstrdup(given));
    for (size_t i = 0; i < folders.count && (given == NULL || !strchr(given, '/')); i++)
        array_push(&programs, path_join(folders.items[i], given && *given ? given : "bpls"));
    array_each(program, &programs) {
        char *real = path_absolute(*program), *folder = path_parent(real);
        char *path = path_join(folder, "../lib/libadios2_c.so");

        if (library == NULL && path_is_file(real))
            library = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
        free(real);
        free(folder);
        free(path);
    }
    strings_free(&folders);
    strings_free(&programs);
    library = library ? library : dlmopen(LM_ID_NEWLM, "libadios2_c.so", RTLD_NOW);
    return library ? library : dlmopen(LM_ID_NEWLM, "libadios2_serial_c.so", RTLD_NOW);
}

static void *function_of(void *library, const char *name)
{
    void *function = dlsym(library, name);

    if (function == NULL)
        give_up(dlerror());
    return function;
}

static void send_new_attributes(Reading *reading)
{
    void **attributes = NULL;
    size_t count = 0;

    check(reading->inquire_all_attributes(&attributes, &count, reading->io) == 0);
    for (size_t i = 0; i < count; i++) {
        size_t length = 0, values;
        int type, is_value;
        bool is_new;

        check(reading->attribute_name(reading->text, &length, attributes[i]) == 0);
        dict_add(&reading->sent_attributes, (Span){reading->text, length}, &is_new);
        if (is_new && reading->attribute_type(&type, attributes[i]) == 0 && type == TYPE_STRING &&
            reading->attribute_is_value(&is_value, attributes[i]) == 0 && is_value) {
            char *value = reading->text + length + 1;

            check(reading->attribute_data(value, &values, attributes[i]) == 0);
            length += 1 + strlen(value);
            send_part(ADIOS_ATTRIBUTE, (Span){reading->text, length});
        }
        memset(reading->text, 0, length);
    }
    reading->release(attributes);
}

static void send_table(Reading *reading, AdiosPart table)
{
    void *variable = reading->inquire_variable(reading->io, adios_tables[table].name);
    size_t dimensions = 0, shape[2] = {0}, columns = adios_tables[table].columns;
    int type = TYPE_UINT64;

    if (variable == NULL)
        return;
    check(reading->variable_ndims(&dimensions, variable) == 0 &&
          reading->variable_type(&type, variable) == 0 &&
          (dimensions != 2 || reading->variable_shape(shape, variable) == 0));
    if (dimensions != 2 || type != TYPE_UINT64 || (shape[0] > 0 && shape[1] != columns))
        give_up("a table is not of the shape and the type that TAU gives it");
    if (shape[0] == 0)
        return;

    char *rows = xcalloc(shape[0], columns * sizeof(uint64_t));
    size_t size = shape[0] * columns * sizeof(uint64_t);

    check(reading->set_selection(variable, 2, (size_t[2]){0}, shape) == 0 &&
          reading->get(reading->engine, variable, rows, MODE_SYNC) == 0);
    for (size_t at = 0; at < size; at += LARGEST_PART)
        send_part(table, (Span){rows + at, size - at < LARGEST_PART ? size - at : LARGEST_PART});
    free(rows);
}

/*
 * When glibc gives a new thread the stack of one that has ended, it frees what the old one held
 * with the free() of the wrong namespace. A file's reader would start threads for every step.
 */
#define NO_THREADS "Threads=1, MetadataThreads=1"

static void open_stream(Reading *reading)
{
    Span name = span_of(reading->path);
    bool is_sst = span_drop(&name, ".sst");
    char *path = xstrndup(name.data, name.length);
    const char *parameters = reading->waits ? NO_THREADS ", OpenTimeoutSecs=60" : NO_THREADS;
    void *adios = reading->init_serial();

    check(adios != NULL && (reading->io = reading->declare_io(adios, "runsilo")) != NULL &&
          reading->set_engine(reading->io, is_sst ? "SST" : "BPFile") == 0 &&
          reading->set_parameters(reading->io, parameters) == 0 &&
          (reading->engine = reading->open(reading->io, path, MODE_READ)) != NULL);
    free(path);
}

enum {
    EXIT_NO_LIBRARY = 3
};

static void read_steps(void *context)
{
    Reading *reading = context;
    void *library;
    int status = STEP_OK;

    /* The library looks for its settings there, and crashes if it is not set. */
    setenv("HOME", "/nonexistent", 0);
    if ((library = open_library()) == NULL)
        _exit(EXIT_NO_LIBRARY);
#define X(result, name, parameters) \
    *(void **)&reading->name = function_of(library, "adios2_" #name);
    ADIOS_FUNCTIONS(X)
#undef X
    *(void **)&reading->release = function_of(library, "free");
    reading->text = xcalloc(LONGEST_TEXT, 1);
    open_stream(reading);
    while (status == STEP_OK || (status == STEP_NOT_READY && reading->waits)) {
        check(reading->begin_step(reading->engine, MODE_READ, reading->waits ? 0.2F : 0, &status) ==
              0);
        if (status != STEP_OK)
            continue;
        send_new_attributes(reading);
        for (AdiosPart table = 0; table < ADIOS_TABLES; table++)
            send_table(reading, table);
        check(reading->end_step(reading->engine) == 0);
        send_part(ADIOS_STEP_END, (Span){0});
    }
    if (status == STEP_END_OF_STREAM) {
        send_part(ADIOS_CLOSED, (Span){0});
        reading->close(reading->engine);
    }
}

/* ---- The parser's side ---- */

bool adios_open(Adios *adios, const char *path, bool waits, Error *error)
{
    int ends[2];

    *adios = (Adios){0};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot read %s", path);

    bool ok = child_call(&adios->child, "ADIOS2's library", read_steps, &(Reading){path, waits},
                         ends[1], error);
    close(ends[1]);
    if (ok)
        adios->output = reader_of_pipe(ends[0], path);
    else
        close(ends[0]);
    return ok;
}

static bool has_bytes(Adios *adios, Tail tail, size_t count)
{
    while (adios->rest.length < count) {
        if (!reader_await(adios->output, tail))
            return false;
        if (!reader_more_bytes(adios->output, &adios->rest)) {
            adios->has_exited = true;
            return false;
        }
    }
    return true;
}

bool adios_next(Adios *adios, Tail tail, AdiosPart *part, Span *bytes)
{
    PartHead head;

    if (!has_bytes(adios, tail, sizeof(head)))
        return false;
    memcpy(&head, adios->rest.data, sizeof(head));
    if (!has_bytes(adios, tail, sizeof(head) + head.length))
        return false;
    *part = head.part;
    *bytes = (Span){adios->rest.data + sizeof(head), head.length};
    adios->rest = span_from(adios->rest, sizeof(head) + head.length);
    return true;
}

bool adios_close(Adios *adios, Error *error)
{
    bool ok = reader_close(adios->output, error);

    if (!ok || !adios->has_exited) {
        kill(adios->child.pid, SIGKILL);
        child_finish(&adios->child, &(Error){0});
        return ok;
    }
    if (child_finish(&adios->child, error))
        return true;
    if (adios->child.exit_code == EXIT_NO_LIBRARY) {
        error_set(error, "an ADIOS2 stream is read through libadios2_c, which is not installed");
        error_hint(error,
                   "install it with `micromamba create -n adios2 -c conda-forge adios2`, and "
                   "put that environment's bpls on the PATH or in RUNSILO_BPLS");
    }
    return false;
}
