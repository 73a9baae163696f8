#include "cycle/requests.h"
#include "base/clock.h"
#include "base/hostlist.h"
#include "base/log.h"
#include "base/memory.h"
#include "cycle/holds.h"
#include "cycle/situation.h"
#include "cycle/verify_resume.h"
#include "launch/scheduler.h"
#include "render/run_result.h"
#include "render/verify_result.h"
#include "store/health.h"
#include "store/jobs.h"
#include "store/requests.h"
#include <inttypes.h>

#define FIRST_RETRY_US (200 * MILLISECOND_US)

int request_find_reserved(const struct config *config, struct request *request, struct arena *arena,
                          struct pl_error *err)
{
    const struct scheduler *scheduler = scheduler_of(config);
    struct strings nodes = { 0 };
    if (request->reservation && scheduler->reserved_nodes &&
        scheduler->reserved_nodes(request->reservation, arena, &nodes, err) < 0)
        return -1;
    hostnames_sort(&nodes);
    request->reserved_nodes = nodes;
    return 0;
}

static int save_round(const struct round *round, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    struct request request;
    if (store_request(turn->store, round->request->id, turn->arena, &request, err) < 0)
        return -1;
    if (!same(request.stopped, round->request->stopped))
        return 0; /* meanwhile; the next turn ends it */
    for (size_t i = 0; i < round->orders.count; i++)
        if (store_job_add(turn->store, &round->orders.items[i], turn->now_us, NULL, err) < 0)
            return -1;
    if (round->orders.count) {
        request.round++;
    } else {
        request.result = request.purpose == PURPOSE_VERIFY
                             ? verify_result_json(&round->verified, turn->arena)
                             : run_result_json(&round->ran, turn->arena);
        request.ended_us = round->request->own_reservation ? 0 : turn->now_us;
        if (round->request->own_reservation &&
            resume_settle(turn, &request, &round->verified, err) < 0)
            return -1;
    }
    return store_request_update(turn->store, &request, err);
}

static int play_round(struct round *round, struct pl_error *err)
{
    const struct turn *turn = round->turn;
    struct pl_error ignored; /* the stored states serve, and the cycle reports a dead scheduler */
    if (round->request->purpose == PURPOSE_VERIFY &&
        (round->request->round > 0 || round->request->resume))
        cycle_inventory(turn, &ignored);
    round->situation = cycle_situation(turn->store, turn->config, turn->now_us, turn->arena, err);
    if (!round->situation)
        return -1;

    int result = round->request->purpose == PURPOSE_VERIFY ? cycle_verify_round(round, err)
                                                           : cycle_run_round(round, err);
    return result < 0 ? -1 : STORE_TRANSACTION(turn->store, save_round(round, err), err);
}

static int stop(const struct turn *turn, struct request *request, const char *why,
                struct pl_error *err)
{
    if (request->stopped)
        return 0;
    request->stopped = arena_strdup(turn->arena, why);
    return STORE_TRANSACTION(
        turn->store, store_request_stop(turn->store, request->id, why, turn->now_us, err), err);
}

/* A request that has its result ends once its nodes are handed back. A scheduler that refuses that
 * holds up no other request. */
static int hand_back(const struct turn *turn, struct request *request, int64_t *next_us,
                     struct pl_error *err)
{
    struct hold *hold =
        map_slot_name(turn->holds, arena_printf(turn->arena, "request %" PRId64, request->id));
    *next_us = MIN(*next_us, turn->now_us + MAX(hold->wait_us, FIRST_RETRY_US));
    if (clock_mono_us() < hold->until_mono_us)
        return 0;
    struct pl_error why;
    if (resume_end(turn, request, &why) < 0) {
        hold_extend(hold, FIRST_RETRY_US, clock_mono_us());
        if (hold->wait_us > 10 * FIRST_RETRY_US)
            log_warning("%s", why.text);
        return store_trouble_report(turn->store, "resume", why.text, turn->now_us, err);
    }
    request->ended_us = turn->now_us;
    if (store_trouble_report(turn->store, "resume", NULL, turn->now_us, err) < 0)
        return -1;
    return STORE_TRANSACTION(turn->store, store_request_update(turn->store, request, err), err);
}

static int move_on(const struct turn *turn, struct request *request, struct pl_error *err)
{
    struct store *store = turn->store;
    if (turn->now_us >= request->deadline_us && stop(turn, request, "timed out", err) < 0)
        return -1;
    struct round round = { .turn = turn, .request = request };
    if (store_jobs_of_request(store, request->id, turn->arena, &round.jobs, err) < 0)
        return -1;
    for (size_t j = 0; j < round.jobs.count; j++)
        if (!job_is_final(&round.jobs.items[j]))
            return 0;
    /* Once it is under way, a scheduler that will not tell is no reason to give it up. */
    struct pl_error why;
    int found = request_find_reserved(turn->config, request, turn->arena, &why);
    if (request->round == 0 && !request->stopped &&
        (found < 0 || (request->resume && resume_begin(turn, request, &why) < 0))) {
        if (stop(turn, request, why.text, err) < 0)
            return -1;
        round.trouble = request->stopped;
    }
    if (request->resume && resume_recall(turn, request, err) < 0)
        return -1;
    return play_round(&round, err);
}

int cycle_requests(const struct turn *turn, int64_t *next_us, struct pl_error *err)
{
    struct requests requests;
    if (store_requests_open(turn->store, turn->arena, &requests, err) < 0)
        return -1;
    for (size_t i = 0; i < requests.count; i++) {
        struct request *request = &requests.items[i];
        if (request->result) {
            if (hand_back(turn, request, next_us, err) < 0)
                return -1;
            continue;
        }
        if (move_on(turn, request, err) < 0)
            return -1;
        if (request->own_reservation) /* which may be due for handing back now */
            *next_us = turn->now_us;
        else if (!request->stopped)
            *next_us = MIN(*next_us, request->deadline_us);
    }
    return 0;
}
