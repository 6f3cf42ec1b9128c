/*
 * libFuzzer's entry. RUNSILO_FUZZ names the target, and RUNSILO_FUZZ_FOLDER is its scratch folder.
 * For a parser, an input is a folder of files: each is FILE_MARK, a name, a newline and its bytes.
 */
#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/message.h"
#include "compat/netlogger/query_file.h"
#include "compat/netlogger/spoken_date.h"
#include "parsers/described/described.h"
#include "parsers/discover/discover.h"
#include "parsers/discover/parsers.h"
#include "report/dashboards.h"
#include "report/findings.h"
#include "server/app.h"

#define FILE_MARK "\n@@@@"
#define MOST_FILES 40

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *folder;

static void write_file(Span name, Span bytes)
{
    char *relative = xstrndup(name.data, name.length < 60 ? name.length : 60);
    Error ignored;

    for (char *at = relative; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && (strchr("./-", *at) == NULL || at[1] == '.'))
            *at = '_';
    }

    char *path = xasprintf("%s/%s", folder, relative), *parent = path_parent(path);
    int fd = folder_make(parent, 0700, &ignored) ? open(path, O_WRONLY | O_CREAT, 0600) : -1;
    if (fd >= 0) {
        write_all(fd, bytes);
        close(fd);
    }
    free(parent);
    free(path);
    free(relative);
}

static void write_files(Span rest)
{
    Span name;

    folder_remove(folder);
    for (int n = 0; n < MOST_FILES && span_skip(&rest, FILE_MARK) && span_split(&rest, '\n', &name);
         n++) {
        const char *end = memmem(rest.data, rest.length, FILE_MARK, strlen(FILE_MARK));
        Span bytes = {rest.data, end ? (size_t)(end - rest.data) : rest.length};

        write_file(name, bytes);
        rest = span_from(rest, bytes.length);
    }
}

/* Stands in for the database. Every call of over a microsecond is an anomaly. */
static bool fit_one_cut(void *context, Sink *sink, Models *models, Error *error)
{
    (void)context, (void)sink, (void)error;
    array_each(model, models) {
        model->calls = 1;
        model->cut_ns = 1000;
    }
    return true;
}

static bool parse_run(void *context, const Source *source)
{
    Screen screen = {.fit = fit_one_cut};
    SinkTotals totals;
    Error ignored;

    (void)context;
    parser_run(source, &(ParseOptions){0}, (SinkOutput){0}, &totals, &ignored);
    parser_run(source, &(ParseOptions){.screen = &screen}, (SinkOutput){0}, &totals, &ignored);
    return true;
}

static void ignore_failure(void *context, const Error *error)
{
    (void)context, (void)error;
}

static void fuzz_files(const char *target, Span input)
{
    Discovery discovery = {.on_run = parse_run, .on_failure = ignore_failure};
    char *format = path_join(folder, "own.yaml");
    Error error;

    write_files(input);
    if (strcmp(target, "formats") == 0) {
        discovery.only = &own_formats_parser;
        formats_open(&(Words){(const char *[]){format}, path_is_file(format)}, &error);
    } else if (strcmp(target, "tables") == 0) {
        discovery.only = &built_in_formats_parser;
    } else {
        /* What is inside an archive or a compressed file matters less, so it is the simplest log.
         */
        discovery.only = parser_named(strcmp(target, "decoders") ? target : "spark", &error);
    }
    discover(&discovery, &folder, 1);
    discovery_free(&discovery);
    free(format);
}

static void fuzz_query(const char *text)
{
    Error error;
    Query *query = query_parse("own", "own.sql", text, &error);
    Statement statement = statement_bind(text, PARAMS({"run_id", SQL_INTEGER, "1"}));
    Dashboards dashboards = {0};

    if (query != NULL && finding_check(query, &error))
        query_free(findings_compose(&query, 1, &error));
    dashboards_add(&dashboards, "own", "own.yaml", span_of(text));
    dashboards_free(&dashboards);
    statement_free(&statement);
    query_free(query);
}

static void fuzz_query_file(Span input, const char *text)
{
    char *path = path_join(folder, "queries");
    QueryFile file = {0};
    Buffer value = {0};
    Error error;
    int64_t ns;

    folder_remove(folder);
    write_file(span_of("queries"), input);
    if (query_file_read(&file, path, &error)) {
        array_each(section, &file.queries)
            query_file_add_value(&file, section, "query", &value);
    }
    for (Span rest = buffer_span(&value), before, name; take_placeholder(&rest, &before, &name);)
        continue;
    spoken_date_read(text, 1700000000 * SECOND, true, &ns);
    query_file_free(&file);
    buffer_free(&value);
    free(path);
}

/* The lines of the text are a request's query string and then its headers. */
static void fuzz_request(char *text)
{
    App app = {.token = "secret", .base_path = "/silo"};
    Request request = {"GET", "/silo/app.css", .client_fd = -1};
    const char **headers[] = {&request.host,   &request.origin,     &request.authorization,
                              &request.cookie, &request.fetch_site, &request.accept_encoding};
    Response response = {0};

    request_add_arguments(&request, span_of(strsep(&text, "\n")));
    for (size_t i = 0; i < LENGTH(headers); i++)
        *headers[i] = strsep(&text, "\n");
    access_check(&app, &request, &response);
    response_free(&response);
    request_free(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *target;
    Span input = {(const char *)data, size};
    char *text = xstrndup(input.data, size);

    if (target == NULL) {
        target = getenv("RUNSILO_FUZZ");
        folder = getenv("RUNSILO_FUZZ_FOLDER");
        if (target == NULL || folder == NULL)
            abort();
        message_mute(true);
        formats_open(&(Words){0}, &(Error){0});
    }
    if (strcmp(target, "queries") == 0)
        fuzz_query(text);
    else if (strcmp(target, "nl_dbquery") == 0)
        fuzz_query_file(input, text);
    else if (strcmp(target, "requests") == 0)
        fuzz_request(text);
    else
        fuzz_files(target, input);
    free(text);
    return 0;
}
