/* healthz.c - whether plumbline is doing its job, whatever it makes of the fabric. */
#include "base/clock.h"
#include "cycle/own.h"
#include "http/request.h"
#include "render/json.h"
#include "store/incidents.h"

#define HEALTH_TIMEOUT_US (5 * SECOND_US)

/* The route needs no token, so whoever may not read learns only the problem's name. */
static void add_problem(const struct http_request *request, json_t *problems, const char *watch,
                        const char *summary)
{
    json_t *problem = json_object();
    json_put(problem, "watch", json_text(watch));
    json_put(problem, "summary", json_text(request->rights != MAY_NOTHING ? summary : NULL));
    json_push(problems, problem);
}

static int read_own_incidents(const struct http_request *request, struct incident **incidents,
                              size_t *count, struct pl_error *err)
{
    struct readers *readers = request->site->readers;
    struct store *store = readers_borrow(readers, clock_mono_us() + HEALTH_TIMEOUT_US, err);
    if (!store)
        return -1;
    int result = store_own_incidents(store, request->arena, incidents, count, err);
    readers_return(readers, store);
    return result;
}

mhd_result serve_health(struct http_request *request)
{
    json_t *problems = json_array();
    struct incident *incidents = NULL;
    size_t count = 0;
    struct pl_error err;
    if (read_own_incidents(request, &incidents, &count, &err) < 0) {
        add_problem(request, problems, WATCH_DATABASE, err.text);
        count = 0;
    } else if (!request->site->database_is_writable) {
        add_problem(request, problems, WATCH_DATABASE, "The database cannot be written.");
    }
    for (size_t i = 0; i < count; i++)
        if (!same(incidents[i].watch, WATCH_DATABASE))
            add_problem(request, problems, incidents[i].watch, incidents[i].summary);

    bool is_healthy = json_array_size(problems) == 0;
    json_t *answer = json_object();
    json_put(answer, "status", json_string(is_healthy ? "ok" : "failing"));
    json_put(answer, "problems", problems);
    return respond_json(request, is_healthy ? HTTP_OK : HTTP_BUSY, answer);
}
