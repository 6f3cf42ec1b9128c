#include "parsers/discover/parsers.h"

#include "parsers/api/beneath.h"
#include "parsers/chrome/chrome.h"
#include "parsers/dagman/workflow.h"
#include "parsers/described/described.h"
#include "parsers/flink/flink.h"
#include "parsers/kepler/kepler.h"
#include "parsers/netlogger/netlogger.h"
#include "parsers/otf2/otf2.h"
#include "parsers/parsl/parsl.h"
#include "parsers/snailtrail/snailtrail.h"
#include "parsers/snakemake/snakemake.h"
#include "parsers/spark/spark.h"
#include "parsers/taskvine/taskvine.h"
#include "parsers/tau/tau.h"
#include "parsers/tensorflow/xplane.h"
#include "parsers/wfformat/wfformat.h"
#include "parsers/workqueue/workqueue.h"

const Parser *const parsers[] = {&own_formats_parser,
                                 &dagman_parser,
                                 &parsl_parser,
                                 &snakemake_parser,
                                 &workqueue_parser,
                                 &taskvine_parser,
                                 &spark_parser,
                                 &tau_parser,
                                 &otf2_parser,
                                 &flink_parser,
                                 &wfformat_parser,
                                 &chrome_parser,
                                 &xplane_parser,
                                 &snailtrail_parser,
                                 &netlogger_parser,
                                 &kepler_parser,
                                 &built_in_formats_parser,
                                 NULL};

const Parser *const executor_parsers[] = {&workqueue_parser, &taskvine_parser, NULL};

const DatabaseForm *const database_form = &kepler_database;

const Parser *parser_named(const char *name, Error *error)
{
    const Parser *described = formats_choose(name);
    Buffer known = {0};

    if (described != NULL)
        return described;
    for (const Parser *const *parser = parsers; *parser != NULL; parser++) {
        if ((*parser)->name == NULL)
            continue;
        if (strcmp((*parser)->name, name) == 0) {
            buffer_free(&known);
            return *parser;
        }
        buffer_printf(&known, "%s%s", known.length ? ", " : "", (*parser)->name);
    }
    formats_list(&known, false, ", ", "");
    (void)fail_usage(error, "there is no parser named \"%s\"", name);
    error_hint(error, "the parsers are: %s", buffer_text(&known));
    buffer_free(&known);
    return NULL;
}
