#include "query/requests.h"
#include "render/run_result.h"
#include "render/verify_result.h"
#include "store/jobs.h"
#include "store/requests.h"

static int view_of(struct store *store, const struct request *request, struct arena *arena,
                   struct request_view *view, struct pl_error *err)
{
    *view = (struct request_view){ .request = *request };
    if (request->ended_us && request->purpose == PURPOSE_RUN) {
        view->ran = run_result_parse(request->result, arena);
        view->has_finding = view->ran.has_finding;
        view->trouble = view->ran.trouble;
    } else if (request->ended_us) {
        view->verified = verify_result_parse(request->result, arena);
        view->has_finding = !verify_result_is_clean(&view->verified);
        view->trouble = view->verified.trouble;
    }
    return store_jobs_of_request(store, request->id, arena, &view->jobs, err);
}

int request_read(struct store *store, int64_t id, struct arena *arena, struct request_view *view,
                 struct pl_error *err)
{
    struct request request;
    if (store_request(store, id, arena, &request, err) < 0)
        return -1;
    return view_of(store, &request, arena, view, err);
}

int requests_list(struct store *store, int64_t before_id, size_t limit, struct arena *arena,
                  struct request_views *views, struct pl_error *err)
{
    struct requests requests;
    if (store_requests_before(store, before_id, limit, arena, &requests, err) < 0)
        return -1;
    *views = (struct request_views){ arena_new(arena, struct request_view, requests.count),
                                     requests.count };
    for (size_t i = 0; i < requests.count; i++)
        if (view_of(store, &requests.items[i], arena, &views->items[i], err) < 0)
            return -1;
    return 0;
}
