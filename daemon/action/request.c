#include "action/request.h"
#include "base/clock.h"
#include "base/units.h"
#include "cycle/requests.h"
#include "cycle/situation.h"
#include "cycle/steps.h"
#include "cycle/wait.h"
#include "launch/scheduler.h"
#include "launch/script.h"
#include "plan/request.h"
#include "plan/verify.h"
#include "query/requests.h"
#include "render/request.h"
#include "store/marks.h"
#include "store/requests.h"
#include "store/samples.h"
#include <inttypes.h>

enum { MAX_OPEN_REQUESTS = 32 };

/* ---- Checking it */

/* By its id, as 7 or mark:7, or else the latest with that text. */
static int find_mark(const struct actor *actor, const char *typed, struct mark *mark,
                     struct pl_error *err)
{
    int64_t id = 0;
    if (parse_integer(starts_with(typed, "mark:") ? typed + sizeof "mark" : typed, &id))
        return store_mark_get(actor->store, id, actor->arena, mark, err);
    struct marks marks;
    if (store_marks(actor->store, 0, 0, actor->arena, &marks, err) < 0)
        return -1;
    for (size_t i = marks.count; i-- > 0;) {
        *mark = marks.items[i];
        if (same(mark->text, typed))
            return 0;
    }
    return pl_missing(err, "there is no mark \"%s\"; `plumbline changes` lists them with their ids",
                      typed);
}

static int read_against(const struct actor *actor, const char *against, struct request *request,
                        struct pl_error *err)
{
    struct mark mark;
    struct measure_span *spans = NULL;
    size_t count = 0;
    if (find_mark(actor, against, &mark, err) < 0 ||
        store_measure_spans(actor->store, actor->arena, &spans, &count, err) < 0)
        return -1;
    if (mark.time_us > actor->now_us)
        return pl_refuse(err, "mark %" PRId64 " is in the future", mark.id);
    request->against_us = mark.time_us;
    for (size_t i = 0; i < count; i++)
        if (spans[i].first_us < mark.time_us)
            return 0;
    return pl_refuse(
        err, "nothing was measured before mark %" PRId64 ", so there is nothing to compare with",
        mark.id);
}

static int check_arguments(const struct actor *actor, const struct request *request,
                           struct pl_error *err)
{
    if (request->deadline_us <= request->time_us)
        return pl_refuse(err, "the timeout must be above zero");
    const char *reservation = request->reservation;
    if (reservation &&
        (!*reservation || !same(printable(reservation, false, actor->arena), reservation)))
        return pl_refuse(err, "that cannot be the name of a reservation");
    if (request->all_pairs && request->nodes.count > MAX_ALL_PAIRS_NODES)
        return pl_refuse(err, "--all-pairs takes at most %d nodes at a time, and the list has %zu",
                         MAX_ALL_PAIRS_NODES, request->nodes.count);
    if (request->resume && !scheduler_of(actor->config)->resumer)
        return pl_refuse(err, "--resume needs Slurm, and the scheduler is %s",
                         actor->config->cluster.scheduler);
    return 0;
}

/* Returns the state of the cluster that the request fits, or NULL. */
static const struct situation *prepare(const struct actor *actor, struct request *request,
                                       bool will_launch, struct pl_error *err)
{
    const struct turn turn = { .store = actor->store,
                               .config = actor->config,
                               .mode = CYCLE_BY_HAND,
                               .now_us = actor->now_us,
                               .arena = actor->arena };
    if (check_arguments(actor, request, err) < 0)
        return NULL;
    if (actor->can_wait && ((will_launch && cycle_preflight(actor->config, err) < 0) ||
                            cycle_inventory(&turn, err) < 0 ||
                            request_find_reserved(actor->config, request, actor->arena, err) < 0))
        return NULL;
    const struct situation *situation =
        cycle_situation(actor->store, actor->config, actor->now_us, actor->arena, err);
    return situation && request_check(situation, request, err) == 0 ? situation : NULL;
}

/* A `run` is refused only if none of its nodes can take a job. */
static int check_reachable(const struct situation *situation, const struct request *request,
                           struct arena *arena, struct pl_error *err)
{
    const char *name = NULL, *obstacle = NULL;
    for (size_t i = 0; i < request->nodes.count; i++) {
        name = request->nodes.items[i];
        obstacle = request_obstacle(request, cluster_node_named(situation->cluster, name), arena);
        if (!obstacle)
            break;
    }
    return obstacle ? pl_refuse(err, "%s is %s", name, obstacle) : 0;
}

/* ---- Waiting for it */

struct awaited {
    struct store *store;
    int64_t request;
};

static int look(void *context, struct text *line, struct pl_error *err)
{
    const struct awaited *awaited = context;
    struct arena *arena = arena_create();
    struct request_view view;
    int result = request_read(awaited->store, awaited->request, arena, &view, err);
    if (result == 0) {
        text_add_request_progress(line, &view);
        result = view.request.ended_us != 0;
    }
    arena_destroy(arena);
    return result;
}

static int give_up(void *context, const char *why, struct pl_error *err)
{
    const struct awaited *awaited = context;
    return STORE_TRANSACTION(
        awaited->store,
        store_request_stop(awaited->store, awaited->request, why, clock_unix_us(), err), err);
}

static int wait_for_end(const struct actor *actor, struct request *request, struct pl_error *err)
{
    struct awaited awaited = { actor->store, request->id };
    struct waiter waiter = { &awaited, look, give_up, request->deadline_us - request->time_us };
    if (cycle_wait(actor->store, actor->config, &waiter, err) < 0 ||
        store_request(actor->store, request->id, actor->arena, request, err) < 0)
        return -1;
    if (!request->ended_us)
        return pl_fail(err,
                       "%s, and the jobs are still being cancelled; `plumbline requests %" PRId64
                       "` will show what was measured%s",
                       request->stopped ? request->stopped : "stopped", request->id,
                       request->resume ? ". The nodes stay reserved until the daemon, or the next "
                                         "`verify`, has handed them back"
                                       : "");
    return 0;
}

/* ---- Asking */

static int write_request(const struct actor *actor, void *context, int64_t *id,
                         struct pl_error *err)
{
    struct request *request = context;
    struct requests open;
    if (store_requests_open(actor->store, actor->arena, &open, err) < 0)
        return -1;
    if (open.count >= MAX_OPEN_REQUESTS)
        return pl_refuse(err, "%d requests are under way already; see `plumbline requests`",
                         MAX_OPEN_REQUESTS);
    int result = store_request_add(actor->store, request, err);
    *id = request->id;
    return result;
}

int request_submit(const struct actor *actor, struct request *request, const char *against,
                   struct request_view *view, struct pl_error *err)
{
    if (against && read_against(actor, against, request, err) < 0)
        return -1;
    const struct situation *situation = prepare(actor, request, true, err);
    if (!situation ||
        (request->purpose == PURPOSE_RUN &&
         check_reachable(situation, request, actor->arena, err) < 0) ||
        act_once(actor, job_purpose_names[request->purpose], write_request, request, &request->id,
                 err) < 0 ||
        (actor->can_wait && wait_for_end(actor, request, err) < 0))
        return -1;
    return request_read(actor->store, request->id, actor->arena, view, err);
}

int request_preview(const struct actor *actor, struct request *request,
                    struct job_previews *previews, struct pl_error *err)
{
    const struct situation *situation = prepare(actor, request, false, err);
    if (!situation)
        return -1;
    struct orders orders = plan_run(situation, request, (uint64_t)request->time_us);
    if (orders.count == 0)
        return pl_fail(err, "no node that the checks run on can take a job; see `plumbline nodes`");
    *previews = (struct job_previews){ arena_new(actor->arena, struct job_preview, orders.count),
                                       orders.count };
    for (size_t i = 0; i < orders.count; i++) {
        const struct job_order *order = &orders.items[i];
        const char *script =
            script_preview(actor->config, situation->cluster, order, actor->arena, err);
        if (!script)
            return -1;
        previews->items[i] = (struct job_preview){ order, script };
    }
    return 0;
}
