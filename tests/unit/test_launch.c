/* The listings and journals here are typed from the manuals, not recorded. */
#include "base/clock.h"
#include "base/memory.h"
#include "cycle/holds.h"
#include "launch/journal.h"
#include "launch/pbs_queues.h"
#include "launch/slurm_partitions.h"
#include "support/unit.h"

static struct arena *arena;

static char *copy(const char *text)
{
    return arena_strdup(arena, text);
}

TEST(slurm_node_states_and_their_suffixes)
{
    static const struct {
        const char *word;
        enum node_state state;
    } cases[] = {
        { "idle", NODE_IDLE },         { "idle-", NODE_PLANNED },    { "planned", NODE_PLANNED },
        { "mixed", NODE_BUSY },        { "mixed-", NODE_BUSY },      { "allocated+", NODE_BUSY },
        { "completing", NODE_BUSY },   { "idle#", NODE_BUSY },       { "idle*", NODE_BUSY },
        { "unknown", NODE_BUSY },      { "novel", NODE_BUSY },       { "idle~", NODE_POWERED_OFF },
        { "idle%", NODE_POWERED_OFF }, { "down*", NODE_DOWN },       { "down~", NODE_DOWN },
        { "inval", NODE_DOWN },        { "future", NODE_DOWN },      { "reboot_issued", NODE_DOWN },
        { "allocated@", NODE_DOWN },   { "drained*", NODE_DRAINED }, { "draining", NODE_DRAINED },
        { "failing", NODE_DRAINED },   { "maint", NODE_RESERVED },   { "idle$", NODE_RESERVED },
        { "reserved", NODE_RESERVED },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *line = arena_printf(arena, "n1|%s|none|batch\n", cases[i].word);
        enum node_state read = parse_sinfo(line, arena).nodes[0].state;
        if (read != cases[i].state)
            fail_msg("%s is read as %s", cases[i].word, node_state_names[read]);
    }
}

TEST(a_node_in_two_partitions_counts_once_and_its_reason_may_hold_the_separator)
{
    struct sinfo sinfo = parse_sinfo(
        copy("n1|drained|a|b|batch*\nn1|drained|a|b|debug\nsinfo: a warning\nn2|idle|none|debug"),
        arena);
    assert_int_equal(sinfo.count, 2);
    assert_string_equal(sinfo.nodes[0].reason, "a|b");
    assert_string_equal(sinfo.nodes[1].reason, "");
    assert_string_equal(strings_join(&sinfo.partitions[0], ",", arena), "batch,debug");
}

/* g1 and g2 are in the partition gpu, and only g1 in the group. */
static const char *reached(const char *cluster_args, const char *group_args)
{
    struct group group = { .nodes = strings_split("g1", " ", arena),
                           .submit_args = strings_split(group_args, " ", arena) };
    struct config config = { .cluster.submit_args = strings_split(cluster_args, " ", arena),
                             .groups = &group,
                             .group_count = 1 };
    struct sinfo sinfo = parse_sinfo(
        copy("c1|idle|none|batch*\ng1|idle|none|gpu\ng2|idle|none|gpu\ng2|idle|none|debug\n"),
        arena);
    partitions_leave_out(&sinfo, &config, arena);
    struct strings names = { 0 };
    for (size_t i = 0; i < sinfo.count; i++)
        if (sinfo.nodes[i].state != NODE_UNLISTED)
            strings_add(&names, arena, sinfo.nodes[i].name);
    return strings_join(&names, " ", arena);
}

TEST(a_node_outside_the_partition_of_its_jobs_is_left_out)
{
    assert_string_equal(reached("", ""), "c1");
    assert_string_equal(reached("--account=ops", "--partition=gpu"), "c1 g1");
    assert_string_equal(reached("-p gpu", ""), "g1 g2");
    assert_string_equal(reached("-pbatch --partition debug", ""), "g2");
    assert_string_equal(reached("--partition=batch,debug", "-pgpu"), "c1 g1 g2");
    assert_string_equal(reached("--partition=misspelt", ""), "c1 g1 g2");
}

TEST(squeue_gives_only_our_jobs_and_takes_a_new_state_as_alive)
{
    struct queue queue = parse_squeue(copy("1|RUNNING|n1|theirs|None\n"
                                           "2|PENDING||plumbline-aa|Priority\n"
                                           "3|NOVEL|n[1-3]|plumbline-bb|None\n"
                                           "4|PREEMPTED|n1|plumbline-cc|None\n"),
                                      arena);
    assert_int_equal(queue.count, 3);
    assert_string_equal(queue.entries[0].token, "aa");
    assert_int_equal(queue.entries[0].state, QUEUE_WAITING);
    assert_string_equal(queue.entries[0].detail, "Priority");
    assert_int_equal(queue.entries[1].state, QUEUE_RUNNING);
    assert_int_equal(queue.entries[1].nodes.count, 3);
    assert_int_equal(queue.entries[2].state, QUEUE_ENDED);
    assert_contains(queue.entries[2].detail, "preempted");
}

static const char *pbs_ending(const char *state, const char *status)
{
    char *text = arena_printf(
        arena, "Job Id: 1.head\n    Job_Name = pl-a\n\ta\n    job_state = %s\n    %s\n", state,
        status);
    struct queue queue = parse_qstat(text, arena);
    assert_int_equal(queue.count, 1);
    assert_string_equal(queue.entries[0].token, "aa");
    assert_int_equal(queue.entries[0].state, QUEUE_ENDED);
    return queue.entries[0].detail;
}

TEST(the_two_pbs_families_mean_different_things_by_an_exit_status)
{
    assert_contains(pbs_ending("F", "Exit_status = -29"), "time limit");
    assert_contains(pbs_ending("C", "exit_status = -11"), "time limit");
    assert_contains(pbs_ending("F", "Exit_status = -11"), "status -11");
    assert_contains(pbs_ending("C", "exit_status = 271"), "signal 15");
    assert_string_equal(pbs_ending("F", "Exit_status = 0"), "");
}

TEST(a_free_pbs_node_with_a_job_on_it_is_busy)
{
    struct pbsnodes listed = parse_pbsnodes(copy("n1\n     state = free\n     jobs = 1.head/0\n\n"
                                                 "n1[0]\n     state = free\n\n"
                                                 "n2\n     state = down,offline\n"
                                                 "     note = a = b\n\n"
                                                 "n3\n     state = free\n"),
                                            arena);
    const struct node *nodes = listed.nodes;
    assert_int_equal(listed.count, 3);
    assert_int_equal(nodes[0].state, NODE_BUSY);
    assert_int_equal(nodes[1].state, NODE_DRAINED);
    assert_string_equal(nodes[1].reason, "a = b");
    assert_int_equal(nodes[2].state, NODE_IDLE);
}

TEST(the_vnodes_of_a_host_add_up_to_one_node)
{
    struct pbsnodes listed = parse_pbsnodes(
        copy("n1\n state = free\n pcpus = 128\n resources_available.ncpus = 0\n\n"
             "n1[0]\n state = free\n resources_available.host = n1\n"
             " resources_available.ncpus = 32\n resources_available.mem = 2gb\n\n"
             "n1_b\n state = job-busy\n resources_available.host = n1\n"
             " resources_available.ncpus = 32\n resources_available.mem = 1048576kb\n\n"
             "n1[2]\n state = Stale\n resources_available.ncpus = 32\n"),
        arena);
    assert_int_equal(listed.count, 1);
    assert_int_equal(listed.nodes[0].state, NODE_BUSY);
    assert_int_equal(listed.nodes[0].cpus, 64);
    assert_int_equal(listed.nodes[0].memory_bytes, INT64_C(3) << 30);
}

static const char *reached_in_pbs(const char *args, const char *queue_listing)
{
    struct config config = { .cluster.submit_args = strings_split(args, " ", arena) };
    struct pbsnodes listed =
        parse_pbsnodes(copy("c1\n state = free\n\ng1\n state = free\n queue = gpuq\n\n"
                            "f1\n state = free\n resources_available.Qlist = fat,long\n"),
                       arena);
    struct pbs_records queues = parse_pbs_records(copy(queue_listing), arena);
    pbs_queues_leave_out(&listed, &queues, "", &config, arena);
    struct strings names = { 0 };
    for (size_t i = 0; i < listed.count; i++)
        if (listed.nodes[i].state != NODE_UNLISTED)
            strings_add(&names, arena, listed.nodes[i].name);
    return strings_join(&names, " ", arena);
}

TEST(a_pbs_job_reaches_the_nodes_of_its_queue_or_of_those_that_it_is_routed_to)
{
    const char *queues = "Queue: workq\n\nQueue: gpuq\n\nQueue: big\n default_chunk.Qlist = fat\n\n"
                         "Queue: route\n route_destinations = big,gpuq\n";
    assert_string_equal(reached_in_pbs("-q workq", queues), "c1 f1");
    assert_string_equal(reached_in_pbs("-qgpuq@head", queues), "g1");
    assert_string_equal(reached_in_pbs("-q workq -q big", queues), "f1");
    assert_string_equal(reached_in_pbs("-q route", queues), "g1 f1");
    assert_string_equal(reached_in_pbs("-q misspelt", queues), "c1 g1 f1");
    assert_string_equal(reached_in_pbs("", NULL), "c1 f1");
}

static const char whole_journal[] = "start\t1000000\tn1,n2\n"
                                    "run\t1.0\t2000000\t5000000\t3\t124\t2\tn1,n2\tpairs\tmpi\t\n"
                                    "run\t2.0\t5000000\t6000000\t3\t124\t2\tn1\tpairs\tmpi\toff\n"
                                    "end\t7000000\n";

TEST(a_journal_can_be_read_at_any_moment_of_its_writing)
{
    size_t lines = 0;
    for (size_t length = 0; length < sizeof whole_journal; length++) {
        struct journal journal;
        struct pl_error err;
        char *text = arena_strndup(arena, whole_journal, length);
        assert_int_equal(journal_parse(text, arena, &journal, &err), 0);
        assert_int_equal(!!journal.started_us + journal.run_count + !!journal.ended_us, lines);
        lines += whole_journal[length] == '\n';
    }
}

TEST(a_nodes_wrong_clock_is_moved_into_ours_and_durations_stay)
{
    for (int64_t submitted_us = -DAY_US; submitted_us <= DAY_US; submitted_us += 2 * DAY_US) {
        struct journal journal;
        struct pl_error err;
        assert_int_equal(journal_parse(copy(whole_journal), arena, &journal, &err), 0);
        journal_fit(&journal, submitted_us, submitted_us + MINUTE_US);
        assert_true(journal.started_us >= submitted_us);
        assert_true(journal.ended_us <= submitted_us + MINUTE_US);
        assert_int_equal(journal.ended_us - journal.started_us, 6 * SECOND_US);
        assert_int_equal(journal.runs[0].run.outcome, OUTCOME_TIMED_OUT);
        assert_int_equal(journal.runs[1].run.outcome, OUTCOME_CRASHED);
    }
}

TEST(a_group_at_its_limit_waits_longer_each_time_and_alone)
{
    struct map *holds = holds_create();
    struct hold *hold = hold_on(holds, &(struct job){ .order.group = "gpu" }, arena);
    const int64_t minutes[] = { 1, 2, 4, 8, 10, 10 };
    for (size_t i = 0; i < COUNT_OF(minutes); i++) {
        hold_extend(hold, MINUTE_US, DAY_US);
        assert_int_equal(hold->until_mono_us, DAY_US + minutes[i] * MINUTE_US);
    }
    assert_int_equal(hold_on(holds, &(struct job){ .order.group = "cpu" }, arena)->until_mono_us,
                     0);
    holds_lift(holds);
    assert_int_equal(hold->until_mono_us, 0);
    map_destroy(holds);
}

TEST(reservations_are_read_with_their_nodes)
{
    struct settings read = parse_reservations(
        copy("ReservationName=a b StartTime=2026-01-01T00:00:00 Nodes=n[1-2],g1 NodeCnt=3\n"
             "ReservationName=licences StartTime=2026-01-01T00:00:00 Nodes=(null) NodeCnt=0\n"
             "No reservations in the system\n"),
        arena);
    assert_int_equal(read.count, 2);
    assert_string_equal(read.items[0].name, "a b");
    assert_string_equal(read.items[0].value, "n[1-2],g1");
    assert_string_equal(read.items[1].value, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slurm_node_states_and_their_suffixes),
        cmocka_unit_test(
            a_node_in_two_partitions_counts_once_and_its_reason_may_hold_the_separator),
        cmocka_unit_test(a_node_outside_the_partition_of_its_jobs_is_left_out),
        cmocka_unit_test(squeue_gives_only_our_jobs_and_takes_a_new_state_as_alive),
        cmocka_unit_test(the_two_pbs_families_mean_different_things_by_an_exit_status),
        cmocka_unit_test(a_free_pbs_node_with_a_job_on_it_is_busy),
        cmocka_unit_test(the_vnodes_of_a_host_add_up_to_one_node),
        cmocka_unit_test(a_pbs_job_reaches_the_nodes_of_its_queue_or_of_those_that_it_is_routed_to),
        cmocka_unit_test(a_journal_can_be_read_at_any_moment_of_its_writing),
        cmocka_unit_test(a_nodes_wrong_clock_is_moved_into_ours_and_durations_stay),
        cmocka_unit_test(a_group_at_its_limit_waits_longer_each_time_and_alone),
        cmocka_unit_test(reservations_are_read_with_their_nodes),
    };
    arena = arena_create();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(arena);
    return failures;
}
