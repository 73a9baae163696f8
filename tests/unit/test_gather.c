/* Which findings are one fault, where that turns on the order in which they were confirmed. */
#include "base/memory.h"
#include "judge/tell/tell.h"
#include "support/unit.h"

/* A steady fault of 20% on the nodes from `first` to `last`, confirmed two hours after it began. */
static struct finding *add_finding(struct judge *judge, enum culprit_kind kind, const char *name,
                                   int64_t first, int64_t last, int64_t began_us)
{
    struct finding *finding = finding_create(judge->arena);
    finding->measure = 1;
    finding->kind = KIND_SLOW;
    finding->culprit.kind = kind;
    finding->culprit.name = name;
    for (int64_t node = first; node <= last; node++)
        culprit_add_member(&finding->culprit, judge->arena,
                           (struct member){ .node = node, .since_us = began_us });
    finding->size = finding->first_size = 0.18;
    finding->share = 1;
    finding->bad_jobs = 3;
    finding->last_good_us = began_us - 3 * HOUR_US;
    finding->began_us = began_us;
    finding->confirmed_us = began_us + 2 * HOUR_US;
    findings_add(&judge->findings, judge->arena, finding);
    return finding;
}

static struct judge empty_judge(void)
{
    static const struct judge_setting setting;
    return (struct judge){ .setting = &setting, .arena = arena_create() };
}

static size_t count_faults(struct judge *judge)
{
    size_t count;
    gather_faults(judge, judge->arena, &count);
    return count;
}

TEST(a_node_that_was_first_to_show_two_faults_does_not_make_them_one)
{
    struct judge judge = empty_judge();
    add_finding(&judge, CULPRIT_NODE, "", 60, 60, 10 * DAY_US);
    add_finding(&judge, CULPRIT_SWITCH, "pod1", 1, 64, 10 * DAY_US + MINUTE_US);
    assert_int_equal(count_faults(&judge), 1);
    add_finding(&judge, CULPRIT_CHANGE, "firmware", 50, 150, 10 * DAY_US + 2 * MINUTE_US);
    assert_int_equal(count_faults(&judge), 2);
    arena_destroy(judge.arena);
}

TEST(a_switch_that_might_have_been_meant_has_its_own_fault_if_it_fails_days_later)
{
    for (int days = 0; days <= 5; days += 5) {
        struct judge judge = empty_judge();
        add_finding(&judge, CULPRIT_SWITCH, "leaf1", 1, 16, 10 * DAY_US)->culprit.value = "pod1";
        add_finding(&judge, CULPRIT_SWITCH, "pod1", 1, 64, (10 + days) * DAY_US)->measure = 2;
        assert_int_equal(count_faults(&judge), days ? 2 : 1);
        arena_destroy(judge.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_that_was_first_to_show_two_faults_does_not_make_them_one),
        cmocka_unit_test(
            a_switch_that_might_have_been_meant_has_its_own_fault_if_it_fails_days_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
