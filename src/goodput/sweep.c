#include "goodput/sweep.h"

#include "base/text.h"
#include "goodput/copies.h"

#include <string.h>

static const Word INTERVALS[] = {
    {"best", SEARCHED}, {"auto", SEARCHED}, {"young", YOUNG}, {"daly", DALY}, {0}};
static const Word BEST[] = {{"best", SEARCHED}, {"auto", SEARCHED}, {0}};
static const Word AUTO[] = {{"auto", SEARCHED}, {0}};
static const Word SPARES[] = {{"auto", SEARCHED}, {"unlimited", INFINITY}, {0}};

#define AT(member) offsetof(Design, member)
#define ANY_TIME                                                                                   \
    SETTING_DURATION,                                                                              \
    {                                                                                              \
        0, LONGEST_TIME                                                                            \
    }
#define SOME_TIME                                                                                  \
    SETTING_DURATION,                                                                              \
    {                                                                                              \
        SHORTEST_INTERVAL, LONGEST_TIME                                                            \
    }

static const Setting TABLE[] = {
    {"gpus", "gpus", "GPUS", AT(gpus), SETTING_COUNT, {1, 1e8}},
    {"gpus-per-node", "gpus_per_node", "PER NODE", AT(gpus_per_node), SETTING_COUNT, {1, 1e6}},
    {"gpu-mtbf", "gpu_mtbf_s", "GPU MTBF", AT(gpu_mtbf), SETTING_DURATION, {1, 1e6 * YEAR_SECONDS}},
    {"job-mtbf", "mtbf_s", "JOB MTBF", AT(mtbf), SOME_TIME},
    {"jobs", "jobs", "JOBS", AT(jobs), SETTING_COUNT, {1, 1e4}},
    {"weibull-shape", "weibull_shape", "SHAPE", AT(shape), SETTING_NUMBER, {0.2, 5}},
    {"save", "save_s", "SAVE", AT(save), ANY_TIME},
    {"lag", "lag_s", "LAG", AT(lag), ANY_TIME},
    {"restart", "restart_s", "RESTART", AT(restart), ANY_TIME},
    {"reload", "reload_s", "RELOAD", AT(reload), ANY_TIME},
    {"interval", "interval_s", "INTERVAL", AT(interval), SOME_TIME, INTERVALS},
    {"spares", "spares", "SPARES", AT(spares), SETTING_COUNT, {0, 1e5}, SPARES},
    {"repair", "repair_s", "REPAIR", AT(repair), ANY_TIME},
    {"domain-size", "domain_size", "DOMAIN", AT(domain_size), SETTING_COUNT, {1, 1e6}},
    {"domain-share", "domain_share", "DOMAIN SHARE", AT(domain_share), SETTING_SHARE, {0, 1}},
    {"peer-save", "peer_save_s", "PEER SAVE", AT(peer_save), ANY_TIME},
    {"peer-copies",
     "peer_copies",
     "COPIES",
     AT(peer_copies),
     SETTING_COUNT,
     {0, MOST_COPIES},
     AUTO},
    {"peer-interval", "peer_interval_s", "PEER INTERVAL", AT(peer_interval), SOME_TIME, BEST},
    {"peer-reload", "peer_reload_s", "PEER RELOAD", AT(peer_reload), ANY_TIME},
    {"memory-loss", "memory_loss", "MEMORY LOSS", AT(memory_loss), SETTING_SHARE, {0, 1}},
    {"replicas", "replicas", "REPLICAS", AT(replicas), SETTING_COUNT, {1, 1e6}},
    {"stall", "stall_s", "STALL", AT(stall), ANY_TIME},
    {"work", "work_s", "WORK", AT(work), SOME_TIME},
    {"target", "target", "TARGET", AT(target), SETTING_SHARE, {0, 1}},
    {"step-time", "step_time_s", "STEP", AT(step_time), SOME_TIME},
    {"gpu-price", "gpu_price", "PRICE", AT(gpu_price), SETTING_PRICE, {0, 1e9}},
};

const Settings SETTINGS = {TABLE, G_N_ELEMENTS(TABLE)};

Formatted setting_text(const Setting *setting, double value)
{
    for (const Word *word = setting->words; word && word->name; word++) {
        if (word->value == value) {
            Formatted name;
            g_strlcpy(name.text, word->name, sizeof name.text);
            return name;
        }
    }
    return setting->type == SETTING_DURATION ? format_duration(value)
           : setting->type == SETTING_SHARE  ? format_percent(value)
                                             : format_number(value);
}

static bool parse_typed(SettingType type, const char *text, double *value, fp_error *error)
{
    int64_t count = 0;
    switch (type) {
    case SETTING_NUMBER:
        return parse_number(text, NUMBER_POINTS, value, error);
    case SETTING_DURATION:
        return parse_duration(text, value, error);
    case SETTING_SHARE:
        return parse_share(text, value, error);
    case SETTING_PRICE:
        return parse_price(text, NUMBER_POINTS, value, error);
    case SETTING_COUNT:
        break;
    }
    bool ok = parse_count(text, NUMBER_POINTS, MOST_AMOUNT, &count, error);
    *value = (double)count;
    return ok;
}

static bool parse_value(const Setting *setting, const char *text, double *value, fp_error *error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (const Word *word = setting->words; word && word->name; word++) {
        *value = word->value;
        if (!g_ascii_strcasecmp(text, word->name))
            return true;
        text_join(words, ", ", "%s", word->name);
    }
    if (words->len && g_ascii_isalpha(*text))
        return fail(error, "\"%s\" is neither a number nor one of: %s", text, words->str);
    Range allowed = setting->allowed;
    return parse_typed(setting->type, text, value, error) &&
           ((*value >= allowed.low && *value <= allowed.high) ||
            fail(error, "\"%s\" is outside the range from %s to %s", text,
                 setting_text(setting, allowed.low).text,
                 setting_text(setting, allowed.high).text));
}

/* A price is never a list, since 2,50 is a price in much of the world. */
static bool parse_values(const Setting *setting, const char *text, GArray *values, fp_error *error)
{
    g_auto(GStrv) items = setting->type == SETTING_PRICE
                              ? g_strdupv((char *[]){(char *)text, NULL})
                              : parse_list(text, setting->allowed.high, error);
    FOR_EACH_TEXT (item, (const char *const *)items) {
        double value = 0;
        if (!parse_value(setting, *item, &value, error))
            return false;
        APPEND(values, value);
    }
    return items;
}

static const Setting *setting_of(const char *text)
{
    FOR_EACH (setting, SETTINGS)
        if (g_str_has_prefix(text, setting->name) && text[strlen(setting->name)] == '=')
            return setting;
    return NULL;
}

bool sweep_parse(Sweep *sweep, const char *const *texts, Pool *pool, fp_error *error)
{
    g_autoptr(GArray) axes = ARRAY_OF(Axis);
    *sweep = (Sweep){.cases = 1};
    FOR_EACH (setting, SETTINGS)
        G_STRUCT_MEMBER(double, &sweep->fixed, setting->offset) = NAN;

    FOR_EACH_TEXT (text, texts) {
        const Setting *setting = setting_of(*text);
        g_autoptr(GArray) values = ARRAY_OF(double);
        if (!setting)
            return fail(error, "\"%s\" is not a setting; write one like gpus=16384", *text);
        if (is_given(setting_in(setting, &sweep->fixed)))
            return fail(error, "--%s is given twice; keep one", setting->name);
        if (!parse_values(setting, strchr(*text, '=') + 1, values, error))
            return fail_at(error, "--%s", setting->name);
        G_STRUCT_MEMBER(double, &sweep->fixed, setting->offset) = g_array_index(values, double, 0);
        if ((sweep->cases *= values->len) > MOST_CASES)
            return fail(error, "the lists multiply into more than %s cases",
                        format_count(MOST_CASES).text);
        if (values->len == 1)
            continue;
        for (guint i = 0; i < axes->len; i++)
            g_array_index(axes, Axis, i).stride *= values->len;
        APPEND(axes, (Axis){setting, POOL_LIST(Numbers, pool, values), 1});
    }
    sweep->axes = POOL_LIST(Axes, pool, axes);
    return true;
}

Design sweep_case(const Sweep *sweep, size_t index)
{
    Design design = sweep->fixed;
    FOR_EACH (axis, sweep->axes)
        G_STRUCT_MEMBER(double, &design, axis->setting->offset) =
            axis->values.items[index / axis->stride % axis->values.count];
    return design;
}
