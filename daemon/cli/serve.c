/* serve.c - the daemon: starts the threads, waits for signals, and stops them again. */
#include "api/api.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/systemd.h"
#include "cli/serve_cycle.h"
#include "cli/serve_sentry.h"
#include "cycle/cycle.h"
#include "cycle/fabric.h"
#include "http/server.h"
#include "store/token.h"
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

#define CHECK_TIMEOUT_US (2 * SECOND_US)
#define STOP_TIMEOUT_US (4 * SECOND_US)

struct daemon {
    int lock_fd;
    struct live_config *config;
    struct http_server *http;
    struct courier *courier;
    struct cycle_thread *cycle;
    struct fabric_thread *fabric;
    struct sentry sentry;
};

/* `status` tries the lock for an instant to see whether a daemon runs, hence the second chances. */
static int lock_out_other_daemons(const char *state_dir, int *fd, struct pl_error *err)
{
    for (int attempt = 0; attempt < 10; attempt++) {
        int locked = store_try_lock(state_dir, DAEMON_LOCK, fd, err);
        if (locked != 0)
            return locked;
        clock_sleep(30 * MILLISECOND_US);
    }
    return pl_fail(err, "another daemon is already running on %s", state_dir);
}

static int start(struct daemon *daemon, const struct call *call, struct pl_error *err)
{
    const struct config *config = call->config;
    const char *listen = arg_given(call, "listen") ? arg_text(call, "listen") : config->http.listen;
    if (lock_out_other_daemons(config->state_dir, &daemon->lock_fd, err) < 0 ||
        store_check(call->store, CHECK_TIMEOUT_US, err) < 0 || cycle_preflight(config, err) < 0 ||
        !token_provide(config->state_dir, TOKEN_FULL, false, call->arena, err))
        return -1;

    daemon->config = live_config_create(config);
    daemon->courier = courier_create(daemon->config);
    daemon->http = http_server_start(listen, daemon->config, err);
    if (!daemon->http)
        return -1;
    daemon->sentry = (struct sentry){
        .store = call->store,
        .courier = daemon->courier,
        .health = { .started_us = call->now_us,
                    .turned_us = call->now_us,
                    .url = http_server_url(daemon->http) },
    };
    if (sentry_begin(&daemon->sentry, err) < 0 || courier_muster(daemon->courier, err) < 0)
        return -1;
    daemon->cycle = cycle_thread_start(daemon->config, config->state_dir, err);
    if (daemon->cycle)
        daemon->fabric = fabric_thread_start(daemon->config, config->state_dir, err);
    return daemon->fabric ? 0 : -1;
}

static void make_rounds(struct daemon *daemon)
{
    systemd_notify("WATCHDOG=1");
    const struct config *config = live_config_hold(daemon->config);
    sentry_round(&daemon->sentry, config, cycle_thread_silence_us(daemon->cycle), clock_unix_us());
    live_config_release(daemon->config, config);
    http_server_tick(daemon->http, !daemon->sentry.is_alarmed);
    struct pl_error err;
    if (courier_muster(daemon->courier, &err) < 0)
        log_error("%s", err.text);
}

static void run_until_told(struct daemon *daemon, const sigset_t *signals)
{
    const struct timespec one_second = { .tv_sec = 1 };
    for (;;) {
        make_rounds(daemon);
        int number = sigtimedwait(signals, NULL, &one_second);
        if (number == SIGHUP)
            cycle_thread_reload(daemon->cycle);
        else if (number > 0)
            return;
    }
}

/* Returns false if a thread is still busy, which may be for ever on a dead filesystem. */
static bool stop(struct daemon *daemon)
{
    int64_t deadline_mono_us = clock_mono_us() + STOP_TIMEOUT_US;
    if (!fabric_thread_stop(daemon->fabric, deadline_mono_us) ||
        !cycle_thread_stop(daemon->cycle, deadline_mono_us) ||
        !courier_destroy(daemon->courier, deadline_mono_us))
        return false;
    http_server_stop(daemon->http);
    live_config_destroy(daemon->config);
    if (daemon->lock_fd >= 0)
        close(daemon->lock_fd);
    return true;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    (void)answer;
    /* Blocked before any thread starts, so that all inherit the mask. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    /* By default each connection's thread would keep a heap of its own. */
    mallopt(M_ARENA_MAX, 2);

    struct daemon daemon = { .lock_fd = -1 };
    int result = start(&daemon, call, err);
    if (result == 0) {
        log_set_style(STYLE_DAEMON);
        printf("plumbline is serving %s\n", http_server_url(daemon.http));
        fflush(stdout);
        systemd_notify("READY=1");
        run_until_told(&daemon, &signals);
        systemd_notify("STOPPING=1");
        log_info("stopping");
    }
    if (!stop(&daemon) && result == 0) {
        log_warning("not waiting for work in progress, which the next start takes up");
        _exit(0);
    }
    return result;
}

static const struct param params[] = {
    { "listen", PARAM_TEXT, 0, "HOST:PORT",
      "where to serve the dashboard (default: http.listen, or 127.0.0.1:7380)" },
    { 0 },
};

const struct command command_serve = {
    .name = "serve",
    .summary = "Run the daemon: measure, judge, alert and serve the dashboard",
    .details =
        "It stays in the foreground. SIGHUP reloads the configuration, and SIGTERM stops it. "
        "Jobs in flight are taken up by the next start. Port 0 picks a free port.",
    .params = params,
    .flags = COMMAND_WRITES | COMMAND_WARNS | COMMAND_DAEMON,
    .answer = run,
};
