#include "base/units.h"
#include "render/report.h"

#include <math.h>
#include <string.h>

struct label minute_label(int64_t unix_us)
{
    struct label label = time_iso(unix_us);
    label.text[strlen("2026-03-03")] = ' ';
    label.text[strlen("2026-03-03 14:00")] = '\0';
    return label;
}

struct label wait_label(double duration_us)
{
    return isnan(duration_us) ? (struct label){ "" } : duration_label((int64_t)duration_us);
}

struct label percent_label(double share)
{
    struct label label = { "" };
    if (!isnan(share))
        snprintf(label.text, sizeof label.text, "%.3g%%", 100 * share);
    return label;
}

static void put_cost(json_t *object, double node_hours, double detect_us, double repair_us)
{
    json_put(object, "node_hours", json_measured(node_hours));
    json_put(object, "detect_s", json_measured(detect_us / SECOND_US));
    json_put(object, "repair_s", json_measured(repair_us / SECOND_US));
}

static json_t *json_account(const struct fault_account *account)
{
    json_t *object = json_object();
    json_put(object, "group", json_text(account->group));
    json_put(object, "node_count", json_count(account->node_count));
    json_put(object, "faults", json_count(account->fault_count));
    json_put(object, "open", json_count(account->open_count));
    json_put(object, "share", json_measured(account->share));
    put_cost(object, account->node_hours, account->detect_us, account->repair_us);
    return object;
}

void json_put_report(json_t *object, const struct report *report, const char *file)
{
    json_put(object, "file", json_text(file));
    json_put(object, "since", json_time(report->since_us));
    json_put(object, "until", json_time(report->until_us));
    json_put(object, "total", json_account(&report->total));
    json_t *groups = json_put_array(object, "groups");
    for (size_t i = 0; i < report->group_count; i++)
        json_push(groups, json_account(&report->groups[i]));
    json_t *incidents = json_put_array(object, "incidents");
    for (size_t i = 0; i < report->incident_count; i++) {
        const struct reported_incident *reported = &report->incidents[i];
        json_t *row = json_object();
        json_put(row, "id", json_id(reported->incident->id));
        json_put(row, "culprit", json_text(reported->incident->culprit));
        json_put(row, "groups", json_strings(&reported->groups));
        put_cost(row, reported->node_hours, reported->detect_us, reported->repair_us);
        json_push(incidents, row);
    }
    json_t *offenders = json_put_array(object, "repeat_offenders");
    for (size_t i = 0; i < report->offender_count; i++) {
        const struct repeat_offender *offender = &report->offenders[i];
        json_t *row = json_object();
        json_put(row, "culprit", json_text(offender->name));
        json_put(row, "scope", json_text(scope_names[offender->scope]));
        json_t *ids = json_put_array(row, "incidents");
        for (size_t k = 0; k < offender->count; k++)
            json_push(ids, json_id(offender->incidents[k]->id));
        json_push(offenders, row);
    }
}

void report_print(const struct report *report, const char *file, struct terminal *terminal)
{
    struct table *table = table_create(
        terminal, "NODES>|FAULTS>|NODE-HOURS LOST>|SHARE>|TO DETECT>|TO REPAIR>|GROUP");
    for (size_t i = 0; i < report->group_count; i++) {
        const struct fault_account *account = &report->groups[i];
        table_cell(table, TONE_PLAIN, "%zu", account->node_count);
        table_cell(table, TONE_PLAIN, "%zu", account->fault_count);
        table_text(table, number_label(account->node_hours).text);
        table_text(table, percent_label(account->share).text);
        table_text(table, wait_label(account->detect_us).text);
        table_text(table, wait_label(account->repair_us).text);
        table_text(table, account->group);
    }
    if (report->total.fault_count > 0)
        table_print(table);
    terminal_print(terminal, TONE_PLAIN, "Wrote %s, for %s to %s UTC.\n", file,
                   minute_label(report->since_us).text, minute_label(report->until_us).text);
}
