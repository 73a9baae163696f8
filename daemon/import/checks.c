#include "import/checks.h"
#include "base/clock.h"
#include "base/memory.h"
#include "store/nodes.h"
#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_NAME_BYTES = 255 };

/* Clocks differ a little. Anything later would also hold back the judging of live samples. */
#define MAX_AHEAD_US HOUR_US

int require_text(const char *what, const char *text, size_t limit, struct pl_error *err)
{
    if (is_empty(text))
        return 0;
    if (strlen(text) > limit)
        return pl_refuse(err, "the %s is longer than %zu bytes", what, limit);
    if (!utf8_is_valid(text))
        return pl_refuse(err, "the %s \"%.60s\" is not in UTF-8; save the file as UTF-8", what,
                         text);
    return 0;
}

int require_name(const char *what, const char *name, struct pl_error *err)
{
    if (!is_empty(name) && strpbrk(name, "\r\n"))
        return pl_refuse(err, "the %s has a line break; a quote is probably unclosed", what);
    return require_text(what, name, MAX_NAME_BYTES, err);
}

/* Colons are for IPv6 addresses. */
static bool can_be_host_name(const char *name)
{
    for (const char *c = name; *c; c++) {
        bool is_inner_dot = *c == '.' && c != name && c[1] && c[1] != '.';
        if (!isalnum((unsigned char)*c) && !strchr("-_:", *c) && !is_inner_dot)
            return false;
    }
    return true;
}

int require_node_name(struct store *store, const char *name, struct pl_error *err)
{
    if (is_empty(name))
        return 0;
    if (strpbrk(name, "[], \t"))
        return pl_refuse(err, "\"%.60s\" is not the name of one node", name);
    if (require_name("node", name, err) < 0)
        return -1;
    if (can_be_host_name(name))
        return 0;
    int64_t stored;
    if (store_node_find(store, name, &stored, err) < 0)
        return -1;
    return stored ? 0
                  : pl_refuse(err,
                              "the node \"%.60s\" is no host name, which has letters, digits, - "
                              "and _, with dots only between them",
                              name);
}

int require_time(int64_t time_us, int64_t now_us, struct pl_error *err)
{
    return time_check_plausible(time_us, now_us, MAX_AHEAD_US, err);
}

int require_values(const struct reading *reading, struct pl_error *err)
{
    const struct values *values = &reading->values;
    const double all[] = { values->median, values->min, values->p99, values->max };
    const char *unit = reading->measure.unit;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (fabs(all[i]) > 1e100)
            return pl_refuse(err, "%g is too large to be a measurement", all[i]);
        if (all[i] < 0 && (same(unit, "us") || ends_with(unit, "/s")))
            return pl_refuse(err, "%g %s is negative, which no %s is", all[i], unit,
                             same(unit, "us") ? "time" : "rate");
    }
    return 0;
}
