#include "render/actions.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include <inttypes.h>

void ack_print(int64_t incident, bool accepted, struct terminal *terminal)
{
    if (accepted)
        terminal_print(terminal, TONE_PLAIN, "Accepted incident %" PRId64 " as the new normal.\n",
                       incident);
    else
        terminal_print(terminal, TONE_PLAIN,
                       "Acked incident %" PRId64
                       ". You will hear again if it gets worse, or ends.\n",
                       incident);
}

/* Scripts take the id from standard output, so the warning goes beside it. */
void mark_print_added(const struct mark *mark, const struct strings *unknown_nodes,
                      struct terminal *terminal)
{
    struct terminal errors = { .out = stderr, .arena = terminal->arena };
    terminal_print(terminal, TONE_PLAIN, "%" PRId64 "\n", mark->id);
    if (unknown_nodes->count)
        terminal_print(&errors, TONE_WARNING,
                       "plumbline: marked, but no node called %s is known yet\n",
                       hostlist_compress(unknown_nodes, terminal->arena));
}

void mark_print_deleted(const struct mark *mark, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "Deleted mark %" PRId64 " of %s: %s\n", mark->id,
                   time_local(mark->time_us).text, mark->text);
}

/* ---- Silences */

/* 0 if a retry comes after its end. */
static int64_t end_of_added(const struct silence_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].id == list->added)
            return list->items[i].until_us;
    return 0;
}

void json_put_silences(json_t *object, const struct silence_list *list, struct arena *arena)
{
    if (list->added) {
        json_put(object, "id", json_id(list->added));
        json_put(object, "until", json_time(end_of_added(list)));
        json_put(object, "unknown_nodes", json_hostlist(&list->unknown_nodes, arena));
    }
    if (list->cleared)
        json_put(object, "cleared", json_id(list->cleared));
    json_t *rows = json_put_array(object, "silences");
    for (size_t i = 0; i < list->count; i++) {
        const struct silence *silence = &list->items[i];
        json_t *row = json_object();
        json_put(row, "id", json_id(silence->id));
        json_put(row, "nodes", json_text(silence->nodes));
        json_put(row, "since", json_time(silence->since_us));
        json_put(row, "until", json_time(silence->until_us));
        json_put(row, "who", json_text(silence->who));
        json_put(row, "reason", json_text(silence->reason));
        json_push(rows, row);
    }
}

static void print_silence_table(const struct silence_list *list, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "ID>|NODES|UNTIL|WHO|REASON");
    for (size_t i = 0; i < list->count; i++) {
        const struct silence *silence = &list->items[i];
        table_cell(table, TONE_PLAIN, "%" PRId64, silence->id);
        table_text(table, is_empty(silence->nodes) ? "(everything)" : silence->nodes);
        table_text(table, time_local(silence->until_us).text);
        table_text(table, silence->who);
        table_text(table, silence->reason);
    }
    table_print(table);
}

void silences_print(const struct silence_list *list, struct terminal *terminal)
{
    if (list->added && end_of_added(list))
        terminal_print(terminal, TONE_PLAIN, "Silence %" PRId64 " lasts until %s.\n", list->added,
                       time_local(end_of_added(list)).text);
    else if (list->added)
        terminal_print(terminal, TONE_WARNING, "Silence %" PRId64 " has ended.\n", list->added);
    else if (list->cleared)
        terminal_print(terminal, TONE_PLAIN, "Cleared silence %" PRId64 ".\n", list->cleared);
    else if (list->count)
        print_silence_table(list, terminal);
    else
        terminal_print(terminal, TONE_PLAIN, "No silence is in force.\n");
    if (list->unknown_nodes.count)
        terminal_print(terminal, TONE_WARNING, "No node called %s is known yet.\n",
                       hostlist_compress(&list->unknown_nodes, terminal->arena));
}

/* ---- Pauses */

void json_put_pause_change(json_t *object, const struct pause_change *change)
{
    json_put(object, "paused", json_boolean(change->paused));
    json_put(object, "was_paused", json_boolean(change->was_paused));
    json_put(object, "who", json_text(change->who));
    json_put(object, "time", json_time(change->time_us));
    if (!change->paused)
        return;
    json_put(object, "reason", json_text(change->reason));
    json_put(object, "cancelled", json_count(change->cancelled));
    json_put(object, "queued", json_count(change->queued));
    json_put(object, "running", json_count(change->running));
}

static void print_jobs(size_t count, const char *fate, struct terminal *terminal)
{
    if (count)
        terminal_print(terminal, TONE_PLAIN, "%zu job%s %s.\n", count, plural(count), fate);
}

void pause_change_print(const struct pause_change *change, struct terminal *terminal)
{
    if (!change->paused)
        terminal_print(terminal, TONE_PLAIN, "%s\n",
                       change->was_paused ? "Resumed." : "plumbline was not paused.");
    else if (change->was_paused)
        terminal_print(terminal, TONE_WARNING, "Already paused since %s, by %s: %s\n",
                       time_local(change->time_us).text, change->who,
                       is_empty(change->reason) ? "no reason given" : change->reason);
    else
        terminal_print(terminal, TONE_PLAIN, "Paused: no new jobs until `plumbline resume`.\n");
    print_jobs(change->cancelled, "cancelled", terminal);
    print_jobs(change->queued, "in the queue may still start, unless you `pause --cancel`",
               terminal);
    print_jobs(change->running, "still running will finish", terminal);
}

/* ---- Nodes */

void json_put_renaming(json_t *object, const struct strings *old_names,
                       const struct strings *new_names, struct arena *arena)
{
    json_put(object, "old", json_hostlist(old_names, arena));
    json_put(object, "new", json_hostlist(new_names, arena));
}

void renaming_print(const struct strings *old_names, const struct strings *new_names,
                    struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN, "Renamed %s to %s, history included.\n",
                   hostlist_compress(old_names, terminal->arena),
                   hostlist_compress(new_names, terminal->arena));
}

void json_put_retirement(json_t *object, const struct strings *nodes, bool retired,
                         struct arena *arena)
{
    json_put(object, "nodes", json_hostlist(nodes, arena));
    json_put(object, "retired", json_boolean(retired));
}

void retirement_print(const struct strings *nodes, bool retired, struct terminal *terminal)
{
    terminal_print(terminal, TONE_PLAIN,
                   retired ? "Retired %s: no more jobs, and the history stays.\n"
                           : "No longer retired: %s.\n",
                   hostlist_compress(nodes, terminal->arena));
}

/* ---- Test alerts */

void json_put_channel_tests(json_t *object, const struct channel_tests *tests)
{
    json_t *rows = json_put_array(object, "channels");
    for (size_t i = 0; i < tests->count; i++) {
        const struct channel_test *test = &tests->items[i];
        json_t *row = json_object();
        json_put(row, "name", json_text(test->channel->name));
        json_put(row, "kind", json_text(channel_kind_names[test->channel->kind]));
        json_put(row, "delivered", json_boolean(!test->error));
        json_put(row, "error", json_text(test->error));
        json_put(row, "output", json_text(test->output));
        json_push(rows, row);
    }
}

void channel_tests_print(const struct channel_tests *tests, struct terminal *terminal)
{
    struct table *table = table_create(terminal, "CHANNEL|KIND|RESULT|WHY");
    for (size_t i = 0; i < tests->count; i++) {
        const struct channel_test *test = &tests->items[i];
        const char *output = test->output ? test->output : "";
        table_text(table, test->channel->name);
        table_text(table, channel_kind_names[test->channel->kind]);
        table_cell(table, test->error ? TONE_BAD : TONE_GOOD, "%s",
                   test->error ? "failed" : "delivered");
        table_cell(table, TONE_PLAIN, "%s%s%s", test->error ? test->error : "", *output ? ": " : "",
                   output);
    }
    table_print(table);
}
