#include "render/report.h"

#include "base/embedded.h"
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "render/changes.h"
#include "render/html.h"
#include "render/incident_list.h"
#include "render/status.h"
#include "render/svg_trend.h"
#include "render/trend.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_HOSTLIST = 400 };

struct report_page {
    struct text *text;
    const struct report *report;
    struct arena *arena;
};

static const char *digits(const struct report_page *page, int64_t number)
{
    return arena_printf(page->arena, "%" PRId64, number);
}

static const char *count_of(const struct report_page *page, size_t count)
{
    return digits(page, (int64_t)count);
}

static void add_head(const struct report_page *page)
{
    const struct report *report = page->report;
    struct label since = minute_label(report->since_us), until = minute_label(report->until_us);
    const char *label = report->status.config->label;
    const char *title = report->group
                            ? arena_printf(page->arena, "Fabric report for %s", report->group)
                            : "Fabric report";
    text_add_html(page->text,
                  "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                  "<meta http-equiv='Content-Security-Policy'"
                  " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
                  "<title>%s, %s to %s UTC</title>\n<style>\n",
                  title, since.text, until.text);
    text_add(page->text, embedded_find("daemon/render/report.css")->data);
    text_add_html(page->text,
                  "</style></head><body><main>\n<h1>%s</h1>\n"
                  "<p class='muted'>%s%s%s to %s &middot; times are UTC &middot; plumbline %s</p>\n"
                  "<p class='verdict %s'><small>When this was written, on %s</small>%s</p>\n",
                  title, label ? label : "", is_empty(label) ? "" : ": ", since.text, until.text,
                  PLUMBLINE_VERSION, health_names[report->status.health],
                  minute_label(report->status.time_us).text,
                  status_verdict(&report->status, page->arena));
}

static void add_figure(const struct report_page *page, const char *name, const char *value,
                       const char *detail)
{
    text_add_html(page->text, "<div><dt>%s</dt><dd>%s<small>%s</small></dd></div>\n", name, value,
                  detail);
}

static void add_figures(const struct report_page *page)
{
    const struct report *report = page->report;
    const struct coverage *coverage = &report->status.coverage;
    struct arena *arena = page->arena;
    size_t open = 0;
    for (size_t i = 0; i < report->incident_count; i++)
        open += report->incidents[i].incident->state == INCIDENT_OPEN;

    text_add(page->text, "<dl>\n");
    add_figure(page, "Incidents", count_of(page, report->incident_count),
               arena_printf(arena, "%zu still open", open));
    if (report->total.node_count > 0)
        add_figure(
            page, "Node-hours lost", number_label(report->total.node_hours).text,
            arena_printf(arena, "%s of the period's", percent_label(report->total.share).text));
    add_figure(page, "Changes", count_of(page, report->changes.total), "marks and changed facts");
    if (coverage->nodes > 0)
        add_figure(page, "Coverage",
                   arena_printf(arena, "%" PRId64 " of %" PRId64, coverage->fresh, coverage->nodes),
                   "of the cluster's nodes are freshly measured");
    else
        add_figure(page, "Coverage", "None", "no check is set to run");
    add_figure(
        page, "Cost of measuring",
        arena_printf(arena, "%s node-hours",
                     number_label((double)coverage->spent_node_us / HOUR_US).text),
        arena_printf(arena, "%s of the cluster's; limit: %s",
                     percent_label(fmax(0, coverage->used)).text,
                     isfinite(coverage->budget) ? percent_label(coverage->budget).text : "none"));
    text_add(page->text, "</dl>\n");
}

/* Returns false if there are no rows to add. `headings` is as "When|What|Where". */
static bool open_table(const struct report_page *page, const char *title, const char *headings,
                       size_t row_count)
{
    text_add_html(page->text, "<h2>%s</h2>\n", title);
    if (row_count == 0) {
        text_add(page->text, "<p>None in this period.</p>\n");
        return false;
    }
    text_add(page->text, "<table><thead><tr>");
    struct strings names = strings_split(headings, "|", page->arena);
    for (size_t i = 0; i < names.count; i++)
        text_add_html(page->text, "<th>%s</th>", names.items[i]);
    text_add(page->text, "</tr></thead><tbody>\n");
    return true;
}

static void close_table(const struct report_page *page, const char *note)
{
    text_add(page->text, "</tbody></table>\n");
    if (note)
        text_add_html(page->text, "<p class='muted'>%s</p>\n", note);
}

/* A phone has no columns to name these cells, and shows their labels. */
static void add_cell(const struct report_page *page, const char *label, const char *value)
{
    text_add_html(page->text, "<td data-label='%s'>%s</td>", label, value);
}

static void add_cost(const struct report_page *page, double node_hours, double detect_us,
                     double repair_us)
{
    add_cell(page, "Node-hours", isnan(node_hours) ? "" : number_label(node_hours).text);
    add_cell(page, "To detect", wait_label(detect_us).text);
    add_cell(page, "To repair", wait_label(repair_us).text);
}

static void add_groups(const struct report_page *page)
{
    const struct report *report = page->report;
    if (!open_table(page, "Faults by group",
                    "Group|Nodes|Faults|Node-hours lost|To detect|To repair|Share lost",
                    report->group_count))
        return;
    for (const struct fault_account *group = report->groups;
         group < report->groups + report->group_count; group++) {
        text_add_html(page->text, "<tr><td>%s</td>", group->group);
        add_cell(page, "Nodes", count_of(page, group->node_count));
        add_cell(page, "Faults",
                 arena_printf(page->arena, group->open_count ? "%zu (%zu open)" : "%zu",
                              group->fault_count, group->open_count));
        add_cost(page, group->node_hours, group->detect_us, group->repair_us);
        add_cell(page, "Share lost", percent_label(group->share).text);
        text_add(page->text, "</tr>\n");
    }
    close_table(
        page,
        "A node's hours count as lost while an incident affects it. The times are medians: from a "
        "fault's first bad sample until it was confirmed, and from then until it was resolved.");
}

static void add_offenders(const struct report_page *page)
{
    const struct report *report = page->report;
    if (!open_table(page, "Repeat offenders", "Culprit|Faults|Incidents", report->offender_count))
        return;
    for (size_t i = 0; i < report->offender_count; i++) {
        const struct repeat_offender *offender = &report->offenders[i];
        struct strings incidents = { 0 };
        for (size_t k = 0; k < offender->count; k++)
            strings_add(&incidents, page->arena,
                        arena_printf(page->arena, "#%" PRId64 " on %.10s",
                                     offender->incidents[k]->id,
                                     time_iso(offender->incidents[k]->began_us).text));
        text_add_html(page->text, "<tr><td>%s %s</td>", scope_names[offender->scope],
                      offender->name);
        add_cell(page, "Faults", count_of(page, offender->count));
        text_add_html(page->text, "<td>%s</td></tr>\n",
                      strings_join(&incidents, ", ", page->arena));
    }
    close_table(page, arena_printf(page->arena, "Faults are counted from %.10s.",
                                   time_iso(report->offences_since_us).text));
}

static void add_incidents(const struct report_page *page)
{
    const struct report *report = page->report;
    if (!open_table(page, "Incidents",
                    "No.|State|Began|Node-hours|To detect|To repair|What happened",
                    report->incident_count))
        return;
    for (size_t i = 0; i < report->incident_count; i++) {
        const struct reported_incident *reported = &report->incidents[i];
        const struct incident *incident = reported->incident;
        const char *severity = severity_names[incident->severity];
        text_add_html(page->text,
                      "<tr><td>#%s</td><td><b "
                      "class='%s'>%s</b><small>%s</small></td><td><time>%s</time></td>",
                      digits(page, incident->id), severity, severity,
                      incident_state_phrase(incident, page->arena),
                      minute_label(incident->began_us).text);
        add_cost(page, reported->node_hours, reported->detect_us, reported->repair_us);
        text_add_html(page->text, "<td>%s</td></tr>\n", incident->summary);
    }
    close_table(page, NULL);
}

static bool mark_concerns(const struct mark *mark, const char *group, const struct cluster *cluster)
{
    for (size_t i = 0; i < mark->nodes.count; i++) {
        const struct node *node = cluster_node_named(cluster, mark->nodes.items[i]);
        if (node && same(node->group, group))
            return true;
    }
    return mark->nodes.count == 0 || is_empty(group) || same(group, MIXED_GROUP);
}

static struct chart_flags flags_of(const struct report_page *page, const char *group)
{
    const struct report *report = page->report;
    struct chart_flags flags = { 0 };
    for (size_t i = 0; i < report->incident_count; i++) {
        const struct reported_incident *reported = &report->incidents[i];
        const struct incident *incident = reported->incident;
        if (reported->groups.count == 0 || strings_contain(&reported->groups, group) ||
            same(group, MIXED_GROUP))
            *arena_push(page->arena, flags.items, flags.count) = (struct chart_flag){
                incident->began_us, arena_printf(page->arena, "#%" PRId64, incident->id),
                severity_names[incident->severity], 1 + (int)incident->severity
            };
    }
    for (size_t i = 0; i < report->changes.count; i++) {
        const struct mark *mark = report->changes.items[i].mark;
        if (mark && mark_concerns(mark, group, report->cluster))
            *arena_push(page->arena, flags.items, flags.count) =
                (struct chart_flag){ mark->time_us,
                                     arena_printf(page->arena, "M%" PRId64, mark->id), "mark", 0 };
    }
    return flags;
}

/* The series of the group of the one at `first`, unless an earlier one was of that group too. */
static void add_chart(const struct report_page *page, const struct trend *trend, size_t first)
{
    const struct trend_series *lead = &trend->series[first];
    struct trend lines = { 0 };
    for (size_t i = 0; i < trend->count; i++) {
        if (!same(trend->series[i].cohort.group, lead->cohort.group))
            continue;
        if (i < first)
            return;
        *arena_push(page->arena, lines.series, lines.count) = trend->series[i];
    }
    const char *title = cohort_title(lead->measure, lead->names_group ? lead->cohort.group : NULL,
                                     NULL, page->arena);
    text_add_html(page->text, "<figure><figcaption>%s<small>%s", title, lead->measure->unit);
    for (size_t i = 0; i < lines.count && lead->names_path; i++)
        text_add_html(page->text, " <span class='key %s'>%s</span>",
                      path_names[lines.series[i].cohort.path],
                      path_phrase(lines.series[i].cohort.path));
    text_add(page->text, "</small></figcaption>");
    struct chart_flags flags = flags_of(page, lead->cohort.group);
    text_add_svg_trend(page->text, &lines, title, &flags, page->report->until_us, page->arena);
    text_add(page->text, "</figure>\n");
}

static void add_trends(const struct report_page *page)
{
    const struct report *report = page->report;
    size_t series_count = 0;
    for (size_t i = 0; i < report->trend_count; i++)
        series_count += report->trends[i].count;
    text_add(page->text, "<h2>Trends</h2>\n");
    if (series_count == 0) {
        text_add(page->text, "<p>Nothing was measured in this period.</p>\n");
        return;
    }
    text_add(page->text, "<p class='muted'>Each line is a median, in a band from 10% to 90% of the "
                         "samples. Red bars "
                         "are the share that failed. # flags an incident, and M a mark.</p>\n<div "
                         "class='charts'>\n");
    for (size_t i = 0; i < report->trend_count; i++)
        for (size_t k = 0; k < report->trends[i].count; k++)
            add_chart(page, &report->trends[i], k);
    text_add(page->text, "</div>\n");
}

static void add_changes(const struct report_page *page)
{
    const struct change_log *log = &page->report->changes;
    if (!open_table(page, "Changes", "When|What|Where", log->count))
        return;
    for (const struct change *change = log->items; change < log->items + log->count; change++) {
        text_add_html(page->text, "<tr><td><time>%s</time></td>",
                      minute_label(change_time_us(change)).text);
        if (change->mark)
            text_add_html(page->text, "<td><b class='mark'>M%s</b> %s<small>%s</small></td>",
                          digits(page, change->mark->id), change->mark->text, change->mark->who);
        else
            text_add_html(page->text, "<td>%s: %s &rarr; %s</td>", change->rollout->fact.name,
                          change->rollout->fact.previous, change->rollout->fact.value);
        text_add_html(page->text, "<td>%s</td></tr>\n", change_place(change, page->arena));
    }
    close_table(page, log->total > log->count
                          ? arena_printf(page->arena, "Only the latest %zu are listed.", log->count)
                          : NULL);
}

static void add_coverage(const struct report_page *page)
{
    static const char *const words[] = { [FRESHNESS_FRESH] = "Freshly measured",
                                         [FRESHNESS_PENDING] = "Not yet measured",
                                         [FRESHNESS_STALE] = "Stale",
                                         [FRESHNESS_UNWATCHED] = "Not watched" };
    open_table(page, "Coverage", "When this was written|Nodes|Names", COUNT_OF(words));
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const struct strings *names = &page->report->nodes_by_freshness[i];
        if (names->count > 0 || i == FRESHNESS_FRESH)
            text_add_html(page->text, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n", words[i],
                          count_of(page, names->count),
                          hostlist_fold(names, LONGEST_HOSTLIST, page->arena));
    }
    close_table(page, NULL);
}

void text_add_report(struct text *text, const struct report *report, struct arena *arena)
{
    const struct report_page page = { text, report, arena };
    add_head(&page);
    add_figures(&page);
    add_groups(&page);
    add_offenders(&page);
    add_incidents(&page);
    add_trends(&page);
    add_changes(&page);
    add_coverage(&page);
    text_add(text, "</main></body></html>\n");
}
