/* main.c - plumbline-facts: tells the daemon of a node that it cannot measure just now.
 *
 * A scheduler drains a node whose hook fails or hangs. So all that could do either happens in a
 * child, which holds none of the hook's descriptors and can be left behind. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "facts/counters.h"
#include "facts/facts.h"
#include "hook/delivery.h"

#define LOCK_FILE "/run/plumbline-facts.lock"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static const char help[] =
    "Usage: plumbline-facts [--inbox DIR] [OPTION]...\n"
    "Leaves this node's facts and error counters in plumbline's inbox, or else prints them.\n\n"
    "  --inbox DIR      the folder that cluster.inbox names\n"
    "  --node NAME      the scheduler's name for this node (SLURMD_NODENAME, or the host's name)\n"
    "  --timeout S      give up after so many seconds (2)\n"
    "  --root DIR       read /sys and /proc under this folder\n"
    "  --help, --version\n\n"
    "It exits with 0 whatever happens, unless its errors go to a terminal.\n";

struct hook_options {
    const char *inbox, *node, *root;
    double timeout_s;
};

/* Returns 1 if there is nothing more to do. */
static int read_options(struct hook_options *asked, int argc, char **argv, struct fault *fault)
{
    static const struct option options[] = {
        { "inbox", required_argument, NULL, 'i' },
        { "node", required_argument, NULL, 'n' },
        { "timeout", required_argument, NULL, 't' },
        { "root", required_argument, NULL, 'r' },
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },
        { 0 },
    };
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) >= 0;) {
        char *end;
        switch (option) {
        case 'i':
            asked->inbox = optarg;
            break;
        case 'n':
            asked->node = optarg;
            break;
        case 'r':
            asked->root = optarg;
            break;
        case 't':
            asked->timeout_s = strtod(optarg, &end);
            if (!(asked->timeout_s > 0 && asked->timeout_s <= 600) ||
                (end[0] && strcmp(end, "s") != 0))
                return fault_set(fault, "--timeout takes seconds, up to 600, not '%s'", optarg);
            break;
        case 'h':
        case 'v':
            fputs(option == 'h' ? help : "plumbline-facts " PLUMBLINE_VERSION "\n", stdout);
            return 1;
        default:
            return fault_set(fault, "%s %s; see --help", argv[optind - 1],
                             option == ':' ? "needs a value" : "is no option");
        }
    }
    if (optind < argc)
        return fault_set(fault, "%s is no option; see --help", argv[optind]);
    if (asked->inbox && !asked->inbox[0])
        return fault_set(fault, "--inbox needs a folder");
    size_t length = strspn(asked->node, NAME_CHARACTERS);
    if (length == 0 || length > 200 || asked->node[length] || asked->node[0] == '.')
        return fault_set(fault, "'%s' is not a node's name", asked->node);
    return 0;
}

static void add_field(struct buffer *report, const char *text)
{
    buffer_add(report, "\t", 1);
    for (const char *c = text; *c; c++)
        buffer_add(report, (unsigned char)*c < ' ' ? " " : c, 1);
}

/* daemon/ingest/node_report.h describes the format. What a user's job may have set for itself, such
 * as the governor, is left out. */
static struct buffer compose_report(const struct hook_options *asked)
{
    struct buffer facts = { 0 }, report = { 0 };
    facts_of_node(&facts, asked->root);
    buffer_printf(&report, "plumbline-facts\t1\t%s\n", asked->node);
    const char *name, *value;
    for (size_t at = 0; facts_next(facts.data, facts.length, &at, &name, &value);) {
        buffer_printf(&report, "fact");
        add_field(&report, name);
        add_field(&report, value);
        buffer_printf(&report, "\n");
    }
    struct counters errors = counters_read_errors(asked->root);
    for (int i = 0; i < errors.count; i++) {
        buffer_printf(&report, "%s", errors.items[i].saturated ? "saturated" : "counter");
        add_field(&report, errors.items[i].name);
        buffer_printf(&report, "\t%" PRIu64 "\n", errors.items[i].value);
    }
    buffer_printf(&report, "end\n");
    free(errors.items);
    free(facts.data);
    return report;
}

/* A child that a dead filesystem holds may outlive SIGKILL. Later ones then wait here, where they
 * can be killed, and do not pile up behind it. */
static void wait_for_turn(void)
{
    int lock = geteuid() == 0 ? open(LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW, 0600) : -1;
    if (lock >= 0)
        flock(lock, LOCK_EX);
}

static _Noreturn void be_the_child(const struct hook_options *asked, int answer)
{
    enum { ANSWER = 3, LAST_LIKELY_DESCRIPTOR = 1023 };
    dup2(answer, ANSWER);
    int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < ANSWER; fd++)
        dup2(null, fd);
    for (int fd = ANSWER + 1; fd <= LAST_LIKELY_DESCRIPTOR; fd++)
        close(fd);

    wait_for_turn();
    struct fault fault = { 0 };
    struct buffer report = compose_report(asked);
    deliver(asked->inbox, asked->node, &report, &fault);
    _exit(write(ANSWER, &fault, sizeof fault) != sizeof fault);
}

static int report_in_time(const struct hook_options *asked, struct fault *fault)
{
    int ends[2];
    pid_t child = pipe(ends) < 0 ? -1 : fork();
    if (child < 0)
        return fault_set(fault, "cannot start: %s", strerror(errno));
    if (child == 0)
        be_the_child(asked, ends[1]);
    close(ends[1]);
    if (poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, (int)(asked->timeout_s * 1000)) <= 0) {
        kill(child, SIGKILL);
        return fault_set(fault, "gave up after %g s: the filesystem of %s, or an adapter, hangs",
                         asked->timeout_s, asked->inbox);
    }
    if (read(ends[0], fault, sizeof *fault) != sizeof *fault)
        return fault_set(fault, "died while reading this node's facts");
    waitpid(child, NULL, 0);
    return fault->message[0] ? -1 : 0;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    struct utsname host;
    uname(&host);
    const char *slurm_name = getenv("SLURMD_NODENAME");
    struct hook_options asked = { .node = slurm_name && slurm_name[0] ? slurm_name : host.nodename,
                                  .root = "",
                                  .timeout_s = 2 };
    struct fault fault = { 0 };
    int result = read_options(&asked, argc, argv, &fault);
    if (result == 0 && asked.inbox) {
        result = report_in_time(&asked, &fault);
    } else if (result == 0) {
        struct buffer report = compose_report(&asked);
        fputs(report.data, stdout);
        free(report.data);
    }
    if (result < 0)
        fprintf(stderr, "plumbline-facts: %s\n", fault.message);
    return result < 0 && isatty(STDERR_FILENO);
}
