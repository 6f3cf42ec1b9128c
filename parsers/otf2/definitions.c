#include "parsers/otf2/definitions.h"

#include <math.h>

const Definition *definition_of(const Definitions *definitions, Sort sort, uint64_t id)
{
    static const Definition none = {.other = UINT64_MAX};
    uint64_t key[] = {sort, id};
    int32_t number = dict_find(&definitions->keys, DICT_KEY(key));

    return number ? &definitions->all.items[number - 1] : &none;
}

static Definition *define(Definitions *definitions, Sort sort, uint64_t id, OTF2_StringRef name,
                          uint64_t other)
{
    uint64_t key[] = {sort, id};
    Span text = definition_of(definitions, DEFINED_STRING, name)->name;
    bool added;
    int32_t number = dict_add(&definitions->keys, DICT_KEY(key), &added);

    if (added)
        array_push(&definitions->all, (Definition){text, other});
    return &definitions->all.items[number - 1];
}

/* libotf2 fixes these functions' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset,
                                  uint64_t length, uint64_t real_ns)
{
    Definitions *definitions = context;

    definitions->ticks_per_second = resolution;
    definitions->first_tick = offset;
    definitions->first_ns = real_ns == OTF2_UNDEFINED_TIMESTAMP ? 0 : real_ns;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef self, const char *text)
{
    Definitions *definitions = context;

    define(definitions, DEFINED_STRING, self, OTF2_UNDEFINED_STRING, 0)->name =
        arena_span(&definitions->arena, span_of(text));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef mangled, OTF2_StringRef about,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    define(context, DEFINED_REGION, self, name, 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *context, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    define(context, DEFINED_NODE, self, name, 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef self, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    define(context, DEFINED_PROCESS, self, name, node);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process)
{
    Definitions *definitions = context;

    define(definitions, DEFINED_LOCATION, self, name, process);
    array_push(&definitions->locations, self);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    bool is_world = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    Definition *group = define(context, is_world ? DEFINED_WORLD : DEFINED_GROUP,
                               is_world ? paradigm : self, name, paradigm);

    /* With that flag, events give ranks of the world already. */
    for (uint32_t i = 0; i < count && (is_world || !(flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS)); i++)
        array_push(&group->members, members[i]);
    if (type == OTF2_GROUP_TYPE_COMM_SELF)
        group->other = UINT64_MAX;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    define(context, DEFINED_COMMUNICATOR, self, name, group);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_member(void *context, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef about, OTF2_MetricType type, OTF2_MetricMode mode,
                                   OTF2_Type value_type, OTF2_Base base, int64_t exponent,
                                   OTF2_StringRef unit)
{
    define(context, DEFINED_MEMBER, self, name, mode == OTF2_METRIC_ACCUMULATED_START)->scale =
        pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_metric(void *context, OTF2_MetricRef self, uint8_t count,
                                   const OTF2_MetricMemberRef *members,
                                   OTF2_MetricOccurrence occurrence, OTF2_RecorderKind recorder)
{
    Definition *metric = define(context, DEFINED_METRIC, self, OTF2_UNDEFINED_STRING, self);

    for (uint8_t i = 0; i < count; i++)
        array_push(&metric->members, members[i]);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_instance(void *context, OTF2_MetricRef self, OTF2_MetricRef class,
                                     OTF2_LocationRef recorder, OTF2_MetricScope kind,
                                     uint64_t scope)
{
    define(context, DEFINED_METRIC, self, OTF2_UNDEFINED_STRING, class);
    return OTF2_CALLBACK_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */

bool definitions_read(Definitions *definitions, OTF2_Reader *reader, uint64_t too_many)
{
    OTF2_GlobalDefReader *own = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *calls = OTF2_GlobalDefReaderCallbacks_New();
    uint64_t count;

    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(calls, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(calls, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(calls, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(calls, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(calls, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(calls, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(calls, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(calls, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(calls, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(calls, on_metric);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(calls, on_instance);

    bool ok = own != NULL &&
              OTF2_Reader_RegisterGlobalDefCallbacks(reader, own, calls, definitions) == 0 &&
              OTF2_Reader_ReadGlobalDefinitions(reader, own, too_many, &count) == OTF2_SUCCESS &&
              count < too_many;
    OTF2_GlobalDefReaderCallbacks_Delete(calls);
    return ok && definitions->ticks_per_second > 0;
}

void definitions_free(Definitions *definitions)
{
    array_each(definition, &definitions->all)
        free(definition->members.items);
    free(definitions->all.items);
    free(definitions->locations.items);
    dict_free(&definitions->keys);
    arena_free(&definitions->arena);
}
