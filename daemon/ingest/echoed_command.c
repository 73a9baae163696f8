/* A command as a log echoes it: after a prompt, or the + of `set -x`. */
#include "base/hostlist.h"
#include "base/memory.h"
#include "base/units.h"
#include "ingest/surroundings.h"
#include <ctype.h>
#include <string.h>

enum { MAX_COMMAND_BYTES = 1 << 16, MAX_COUNT = 1 << 24 };

static bool is_perftest(const char *name)
{
    return starts_with(name, "ib_") && (ends_with(name, "_bw") || ends_with(name, "_lat"));
}

static bool is_benchmark(const char *name)
{
    return (starts_with(name, "osu_") && !strchr(name, '.')) || starts_with(name, "IMB-") ||
           ends_with(name, "_perf") ||
           (starts_with(name, "fi_") && (ends_with(name, "_bw") || ends_with(name, "pingpong"))) ||
           is_perftest(name);
}

static bool is_launcher(const char *name)
{
    return same(name, "srun") || same(name, "flux") || same(name, "aprun") ||
           same(name, "orterun") || starts_with(name, "mpirun") || starts_with(name, "mpiexec");
}

/* The value of the last option with one of these spellings: "-n 4", "-n4", "--ntasks=4". */
static const char *option(const struct strings *words, const char *spellings, struct arena *arena)
{
    struct strings names = strings_split(spellings, " ", arena);
    const char *value = "";
    for (size_t i = 0; i < words->count; i++) {
        for (size_t k = 0; k < names.count; k++) {
            if (!starts_with(words->items[i], names.items[k]))
                continue;
            const char *rest = words->items[i] + strlen(names.items[k]);
            if (!*rest && i + 1 < words->count)
                value = words->items[i + 1];
            else if (*rest == '=' || isdigit((unsigned char)*rest))
                value = rest + (*rest == '=');
        }
    }
    return value;
}

static int count_option(const struct strings *words, const char *spellings, struct arena *arena)
{
    int64_t count;
    return parse_integer(option(words, spellings, arena), &count) && count > 0 && count <= MAX_COUNT
               ? (int)count
               : 0;
}

/* "cn01:4,cn02:4" or "cn[01-02]". A variable that the shell had yet to expand names none. */
static struct strings read_hosts(const char *list, struct arena *arena)
{
    char *bare = arena_strdup(arena, list), *end = bare;
    for (const char *at = list; *at; at += *at == ':' ? strcspn(at, ",") : 1)
        if (*at != ':')
            *end++ = *at;
    *end = '\0';
    struct pl_error ignored;
    struct strings hosts;
    if (strpbrk(bare, "$`(){}/<>") || strstr(bare, "localhost") ||
        hostlist_expand(bare, arena, &hosts, &ignored) < 0)
        return (struct strings){ 0 };
    return hosts;
}

static void read_launcher(const struct strings *words, struct arena *arena,
                          struct echoed_command *command)
{
    /* To mpirun and aprun, -N is the ranks on each node. */
    const char *launcher = basename(words->items[0]);
    bool is_scheduler = same(launcher, "srun") || same(launcher, "flux");
    int each = count_option(words,
                            is_scheduler ? "--ntasks-per-node --tasks-per-node"
                                         : "-N -ppn --ppn -npernode --npernode",
                            arena);
    int nodes = is_scheduler ? count_option(words, "-N --nodes", arena) : 0;
    int ranks = count_option(words, "-n -np --np --ntasks", arena);
    command->hosts = read_hosts(
        option(words, is_scheduler ? "-w --nodelist" : "-H -host --host -hosts --hosts", arena),
        arena);
    if (!nodes && ranks && each)
        nodes = (ranks + each - 1) / each;
    if (!nodes)
        nodes = (int)command->hosts.count;
    if (!ranks && each && nodes <= MAX_COUNT / each)
        ranks = nodes * each;
    command->ranks = ranks;
    command->node_count = ranks && nodes > ranks ? 0 : nodes;
}

/* A client runs where its prompt or ssh says, and names its server. */
static void read_client(const struct strings *words, size_t program, struct arena *arena,
                        struct echoed_command *command)
{
    const char *client = NULL, *server = NULL;
    for (size_t i = 0; i < program; i++) {
        const char *sign = strchr(words->items[i], '@');
        if (sign)
            client = arena_strndup(arena, sign + 1, strcspn(sign + 1, ":]$#"));
        else if (i && same(words->items[i - 1], "ssh"))
            client = words->items[i];
    }
    for (size_t i = program + 1; i < words->count && !strchr(">|&;", *words->items[i]); i++)
        if (looks_like_host(words->items[i], strlen(words->items[i])) &&
            !same(words->items[i - 1], "-d") && !same(words->items[i - 1], "--ib-dev"))
            server = words->items[i];
    if (!client || !server || !looks_like_host(client, strlen(client)))
        return;
    strings_add(&command->hosts, arena, client);
    if (!same(client, server))
        strings_add(&command->hosts, arena, server);
    command->node_count = (int)command->hosts.count;
}

static void read_buffers(const struct strings *words, size_t program, char *buffers)
{
    size_t count = 0;
    for (size_t i = program + 1; i < words->count && count < 2; i++)
        if (strchr("HDM", *words->items[i]) && strlen(words->items[i]) == 1)
            buffers[count++] = *words->items[i];
    if (count < 2)
        *buffers = '\0';
}

bool read_echoed_command(const char *line, struct arena *arena, struct echoed_command *command)
{
    if (strlen(line) > MAX_COMMAND_BYTES || (!strchr(line, '_') && !strstr(line, "IMB-")))
        return false;
    struct strings words = strings_split(line, " \t'\"", arena);
    size_t launcher = 0, program = words.count;
    while (launcher < words.count && !is_launcher(basename(words.items[launcher])))
        launcher++;
    for (size_t i = words.count; i-- > (launcher < words.count ? launcher : 0);)
        program = is_benchmark(basename(words.items[i])) ? i : program;
    if (program == words.count)
        return false;

    *command = (struct echoed_command){ .program = basename(words.items[program]) };
    read_buffers(&words, program, command->buffers);
    if (is_perftest(command->program))
        read_client(&words, program, arena, command);
    else if (launcher < program)
        read_launcher(&(struct strings){ words.items + launcher, program - launcher }, arena,
                      command);
    return true;
}
