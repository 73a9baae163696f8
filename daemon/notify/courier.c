#include "notify/courier.h"
#include "base/map.h"
#include "base/memory.h"
#include "notify/route.h"
#include "notify/sender.h"
#include "render/incident.h"
#include <stdlib.h>

struct courier {
    struct live_config *config;
    struct map *routes; /* a channel's name to its struct route pointer */
};

static struct route *route_at(const struct courier *courier, size_t index)
{
    return *(struct route **)map_value_at(courier->routes, index);
}

struct courier *courier_create(struct live_config *config)
{
    senders_init();
    struct courier *courier = xcalloc(1, sizeof *courier);
    courier->config = config;
    courier->routes = map_create(sizeof(struct route *));
    return courier;
}

bool courier_destroy(struct courier *courier, int64_t deadline_mono_us)
{
    if (!courier)
        return true;
    bool all_stopped = true;
    for (size_t i = 0; i < map_count(courier->routes); i++)
        all_stopped &= route_stop(route_at(courier, i), deadline_mono_us);
    map_destroy(courier->routes);
    free(courier);
    return all_stopped;
}

int courier_muster(struct courier *courier, struct pl_error *err)
{
    const struct config *config = live_config_hold(courier->config);
    int result = 0;
    for (size_t i = 0; i < config->channel_count && result == 0; i++) {
        const char *name = config->channels[i].name;
        if (map_find_name(courier->routes, name))
            continue;
        struct route *route = route_start(name, courier->config, config->state_dir, err);
        if (route)
            *(struct route **)map_slot_name(courier->routes, name) = route;
        else
            result = -1;
    }
    live_config_release(courier->config, config);
    return result;
}

void courier_alarm(struct courier *courier, const struct incident *incident, int64_t now_us)
{
    /* The time is an event id that no stored event will ever have. */
    for (size_t i = 0; i < map_count(courier->routes); i++)
        route_alarm(route_at(courier, i),
                    (struct notice){
                        .event_id = now_us,
                        .event = incident->state == INCIDENT_OPEN ? EVENT_OPENED : EVENT_RESOLVED,
                        .json = json_incident(incident, NULL),
                    });
}
