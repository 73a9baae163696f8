#include "base/clock.h"
#include "base/memory.h"
#include "notify/triage.h"
#include "support/unit.h"

#define NOW_US (100 * DAY_US)

/* Of an update to an incident that the channel has heard of. */
static enum delivery_fate fate_of_update(int64_t age_us, struct heard heard, enum severity severity,
                                         bool acked)
{
    struct delivery update = {
        2, 1, EVENT_UPDATED, severity, NOW_US - age_us, acked, .heard = heard
    };
    triage(&(struct backlog){ &update, 1, .recent_events = 1 }, SEVERITY_WARNING, NOW_US);
    return update.fate;
}

TEST(a_growing_incident_is_updated_once_it_settles_and_then_daily)
{
    struct heard heard = { true, SEVERITY_WARNING, 0, NOW_US - 5 * MINUTE_US };
    assert_int_equal(fate_of_update(SECOND_US, heard, SEVERITY_WARNING, false), FATE_HOLD);
    assert_int_equal(fate_of_update(2 * MINUTE_US, heard, SEVERITY_WARNING, false), FATE_SEND);
    heard.update_count = 1;
    assert_int_equal(fate_of_update(2 * MINUTE_US, heard, SEVERITY_WARNING, false), FATE_HOLD);
    heard.time_us = NOW_US - DAY_US;
    assert_int_equal(fate_of_update(2 * MINUTE_US, heard, SEVERITY_WARNING, false), FATE_SEND);
}

TEST(a_first_alert_waits_a_moment_for_a_drain_and_then_tells_of_it)
{
    struct delivery events[] = {
        { 1, 1, EVENT_OPENED, SEVERITY_WARNING, .queued_us = NOW_US },
        { 3, 1, EVENT_UPDATED, SEVERITY_WARNING, .queued_us = NOW_US },
    };
    struct backlog backlog = { events, 1, .awaits_drains = true };
    triage(&backlog, SEVERITY_WARNING, NOW_US + SECOND_US);
    assert_int_equal(events[0].fate, FATE_HOLD);
    triage(&backlog, SEVERITY_WARNING, NOW_US + 10 * SECOND_US);
    assert_int_equal(events[0].fate, FATE_SEND);
    backlog.count = 2;
    triage(&backlog, SEVERITY_WARNING, NOW_US + SECOND_US);
    assert_int_equal(events[0].fate, FATE_SKIP);
    assert_int_equal(events[1].fate, FATE_SEND);
    assert_int_equal(events[1].sent_as, EVENT_OPENED);
}

TEST(an_ack_stops_updates_but_not_a_rise_in_severity)
{
    struct heard heard = { true, SEVERITY_WARNING, 1, NOW_US - MINUTE_US };
    assert_int_equal(fate_of_update(HOUR_US, heard, SEVERITY_WARNING, true), FATE_SKIP);
    assert_int_equal(fate_of_update(0, heard, SEVERITY_CRITICAL, true), FATE_SEND);
}

TEST(a_clock_that_was_set_back_holds_nothing_up)
{
    struct heard heard = { true, SEVERITY_WARNING, 1, NOW_US + 30 * DAY_US };
    assert_int_equal(fate_of_update(-30 * DAY_US, heard, SEVERITY_WARNING, false), FATE_SEND);
}

/* As when the jobs of 32 nodes each end one after another. */
TEST(a_storm_that_comes_in_waves_is_at_most_three_messages)
{
    static struct delivery waiting[1024];
    struct backlog backlog = { waiting, .count = 0 };
    int64_t opened = 0;
    for (int64_t second = 0; second < 300; second++) {
        int64_t now_us = NOW_US + second * SECOND_US;
        for (int i = 0; i < 32 && second % 5 == 0 && opened < 1024; i++) {
            opened++;
            waiting[backlog.count++] = (struct delivery){ opened, opened, EVENT_OPENED,
                                                          SEVERITY_WARNING, .queued_us = now_us };
        }
        triage(&backlog, SEVERITY_WARNING, now_us);
        size_t held = 0;
        for (size_t i = 0; i < backlog.count; i++)
            if (waiting[i].fate == FATE_HOLD)
                waiting[held++] = waiting[i];
        backlog.recent_events += (int64_t)(backlog.count - held);
        backlog.recent_messages += held < backlog.count;
        backlog.count = held;
    }
    assert_int_equal(backlog.recent_events, 1024);
    assert_in_range(backlog.recent_messages, 1, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_growing_incident_is_updated_once_it_settles_and_then_daily),
        cmocka_unit_test(a_first_alert_waits_a_moment_for_a_drain_and_then_tells_of_it),
        cmocka_unit_test(an_ack_stops_updates_but_not_a_rise_in_severity),
        cmocka_unit_test(a_clock_that_was_set_back_holds_nothing_up),
        cmocka_unit_test(a_storm_that_comes_in_waves_is_at_most_three_messages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
