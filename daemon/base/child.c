#include "base/child.h"
#include "base/clock.h"
#include "base/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_MAX_OUTPUT_BYTES = 64 << 20 };

/* Anything else might be a secret, or steer a scheduler's client (SBATCH_*, SLURM_JOB_ID). */
static const char *const inherited[] = {
    "PATH=*",
    "HOME=*",
    "USER=*",
    "LOGNAME=*",
    "SHELL=*",
    "TMPDIR=*",
    "TZ=*",
    "LD_LIBRARY_PATH=*",
    "MODULEPATH=*",
    "MODULESHOME=*",
    "KRB5CCNAME=*",
    "SLURM_CONF=*",
    "SLURM_CONF_SERVER=*",
    "PBS_CONF_FILE=*",
    "PBS_DEFAULT=*",
    "PBS_SERVER=*",
};

static bool is_inherited(const char *variable, const struct strings *extra)
{
    for (size_t i = 0; i < extra->count; i++)
        if (strncmp(variable, extra->items[i], strcspn(variable, "=") + 1) == 0)
            return false;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (fnmatch(inherited[i], variable, 0) == 0)
            return true;
    return false;
}

/* The clean environment plus `extra`, ended by NULL. */
static char **child_environment(const struct strings *extra, struct arena *arena)
{
    struct strings env = { 0 };
    for (char **variable = environ; *variable; variable++)
        if (is_inherited(*variable, extra))
            strings_add(&env, arena, *variable);
    for (size_t i = 0; i < extra->count; i++)
        strings_add(&env, arena, extra->items[i]);
    strings_add(&env, arena, NULL);
    return (char **)env.items;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *program_find(const char *name, struct arena *arena)
{
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    struct strings folders = strings_split(search ? search : "/usr/bin:/bin", ":", arena);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = arena_printf(arena, "%s/%s", folders.items[i], name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

/* Starts a program on three open descriptors, and leaves the deadline and the reaping to the
 * caller. Of the request, it reads only `argv` and `env`. */
static int child_start(const struct child_request *request, const int streams[3],
                       struct arena *arena, pid_t *pid, struct pl_error *err)
{
    const char *name = request->argv[0], *path = program_find(name, arena);
    if (!path)
        return pl_fail(err, "%s is not %s", name, strchr(name, '/') ? "a program" : "in PATH");

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);

    int code = posix_spawn(pid, path, &actions, &attributes, (char *const *)request->argv,
                           child_environment(&request->env, arena));
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = code;
    return code ? pl_fail_errno(err, "cannot start %s", path) : 0;
}

struct capture {
    struct pollfd pipes[2]; /* standard output and error; -1 once closed */
    struct text texts[2];
    size_t max_bytes;
    bool truncated;
};

/* Waits for output, and returns whether any came or a pipe closed. */
static bool capture_some(struct capture *capture, int timeout_ms)
{
    if (poll(capture->pipes, 2, timeout_ms) <= 0)
        return false;
    for (int i = 0; i < 2; i++) {
        if (!capture->pipes[i].revents)
            continue;
        char buffer[65536];
        ssize_t length = read(capture->pipes[i].fd, buffer, sizeof buffer);
        if (length > 0) {
            size_t kept = MIN((size_t)length, capture->max_bytes - capture->texts[i].length);
            text_append(&capture->texts[i], buffer, kept);
            capture->truncated |= kept < (size_t)length;
        } else if (length == 0 || errno != EINTR) {
            close(capture->pipes[i].fd);
            capture->pipes[i].fd = -1;
        }
    }
    return true;
}

/* Goes by the child's exit and not by its pipes, which something that it started may hold open. */
static bool await_exit(pid_t pid, struct capture *capture, int64_t timeout_us,
                       const atomic_bool *must_stop, int *status)
{
    int64_t deadline_mono_us = clock_mono_us() + timeout_us;
    for (int wait_ms = 1; waitpid(pid, status, WNOHANG) == 0;) {
        if (clock_mono_us() > deadline_mono_us || (must_stop && *must_stop))
            return false;
        wait_ms = capture_some(capture, wait_ms) ? 1 : MIN(2 * wait_ms, 50);
    }
    while (capture_some(capture, 0) && clock_mono_us() < deadline_mono_us)
        continue;
    return true;
}

static void supervise(pid_t pid, struct capture *capture, const struct child_request *request,
                      struct child_result *result)
{
    int status = SIGKILL;
    result->timed_out = !await_exit(pid, capture, request->timeout_us, request->must_stop, &status);
    if (result->timed_out) {
        kill(-pid, SIGKILL);
        await_exit(pid, capture, 2 * SECOND_US, NULL, &status); /* a dead filesystem may keep it */
    }
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result->truncated = capture->truncated;
}

int child_run(const struct child_request *request, struct arena *arena, struct child_result *result,
              struct pl_error *err)
{
    /* Input comes from a file in memory, so a child that never reads it cannot block us. */
    int input = memfd_create("input", MFD_CLOEXEC), out[2] = { -1, -1 }, errors[2] = { -1, -1 };
    ssize_t input_length = request->input ? (ssize_t)strlen(request->input) : 0;
    pid_t pid = 0;
    int started;
    if (input < 0 ||
        (input_length && pwrite(input, request->input, input_length, 0) != input_length) ||
        pipe2(out, O_CLOEXEC) < 0 || pipe2(errors, O_CLOEXEC) < 0)
        started = pl_fail_errno(err, "cannot start %s", request->argv[0]);
    else
        started = child_start(request, (int[]){ input, out[1], errors[1] }, arena, &pid, err);
    close(input);
    close(out[1]);
    close(errors[1]);

    struct capture capture = {
        .pipes = { { out[0], POLLIN, 0 }, { errors[0], POLLIN, 0 } },
        .max_bytes =
            request->max_output_bytes ? request->max_output_bytes : DEFAULT_MAX_OUTPUT_BYTES,
    };
    *result = (struct child_result){ 0 };
    if (started == 0)
        supervise(pid, &capture, request, result);
    close(capture.pipes[0].fd);
    close(capture.pipes[1].fd);
    result->out = text_finish(&capture.texts[0], arena);
    result->err = text_finish(&capture.texts[1], arena);
    return started;
}
