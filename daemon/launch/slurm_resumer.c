#include "base/hostlist.h"
#include "launch/client.h"
#include "launch/listings.h"
#include "launch/resumer.h"
#include <pwd.h>
#include <string.h>
#include <unistd.h>

static const char *own_user(struct arena *arena)
{
    struct passwd entry, *found = NULL;
    char strings[4096];
    getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
    return found ? arena_strdup(arena, found->pw_name)
                 : arena_printf(arena, "%u", (unsigned)geteuid());
}

/* Slurm's words for missing rights differ from call to call, and name no remedy. */
static int run_as_admin(const char *const *argv, struct arena *arena, struct pl_error *err)
{
    if (client_run(argv, arena, err))
        return 0;
    if (!strstr(err->text, "Invalid user id") && !strstr(err->text, "permission denied"))
        return -1;
    const char *user = own_user(arena);
    return pl_context(err,
                      "--resume needs Slurm's admin rights, which the user %s lacks; grant them "
                      "with `sacctmgr modify user %s set AdminLevel=Admin`",
                      user, user);
}

static int list_unready(struct arena *arena, struct strings *nodes, struct pl_error *err)
{
    char *text = client_run(ARGV("sinfo", "-a", "-N", "-h", "-o", "%N %T"), arena, err);
    if (!text)
        return -1;
    *nodes = (struct strings){ 0 };
    for (char *state; (state = strsep(&text, "\n"));) {
        const char *name = strsep(&state, " ");
        if (state &&
            (strchr(state, '*') || starts_with(state, "draining") || starts_with(state, "failing")))
            strings_add(nodes, arena, name);
    }
    return 0;
}

/* Returns 1 if it does, or 0, or -1. */
static int reservation_exists(const char *name, struct arena *arena, struct pl_error *err)
{
    char *text = client_run(ARGV("scontrol", "-o", "show", "reservation"), arena, err);
    if (!text)
        return -1;
    struct settings reservations = parse_reservations(text, arena);
    for (size_t i = 0; i < reservations.count; i++)
        if (same(reservations.items[i].name, name))
            return 1;
    return 0;
}

/* It has no end, or a plumbline that was killed would let users onto untested nodes. MAINT shuts
 * out the users of other reservations too, and FLEX spares us reserving partners. */
static int reserve(const char *name, const struct strings *nodes, struct arena *arena,
                   struct pl_error *err)
{
    int exists = reservation_exists(name, arena, err);
    if (exists != 0)
        return exists < 0 ? -1 : 0;
    return run_as_admin(ARGV("scontrol", "create", "reservation",
                             arena_printf(arena, "ReservationName=%s", name),
                             arena_printf(arena, "Nodes=%s", hostlist_compress(nodes, arena)),
                             arena_printf(arena, "Users=%s", own_user(arena)), "StartTime=now",
                             "Duration=UNLIMITED", "Flags=MAINT,IGNORE_JOBS,FLEX"),
                        arena, err);
}

static int unreserve(const char *name, struct arena *arena, struct pl_error *err)
{
    int exists = reservation_exists(name, arena, err);
    if (exists <= 0)
        return exists;
    return run_as_admin(ARGV("scontrol", "delete", arena_printf(arena, "ReservationName=%s", name)),
                        arena, err);
}

static int resume(const struct strings *nodes, struct arena *arena, struct pl_error *err)
{
    const char *names = arena_printf(arena, "NodeName=%s", hostlist_compress(nodes, arena));
    return run_as_admin(ARGV("scontrol", "update", names, "State=RESUME"), arena, err);
}

const struct resumer slurm_resumer = { list_unready, reserve, unreserve, resume };
