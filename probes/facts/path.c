#include "facts/path.h"

#include <dirent.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "facts/sysfs.h"

static uint64_t tcp_bytes_received(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return 0;
    uint64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        struct tcp_info info = { 0 };
        socklen_t size = sizeof info;
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > 2 && getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) == 0)
            bytes += info.tcpi_bytes_received;
    }
    closedir(descriptors);
    return bytes;
}

/* InfiniBand and RoCE count in words of four bytes, and EFA has counters of its own. */
static void add_adapters(struct traffic *traffic)
{
    uint64_t count;
    glob_t ports = sysfs_list("/sys/class/infiniband", "*/ports/*");
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        const char *port = ports.gl_pathv[i];
        if (value_count(sysfs_read(port, "counters/port_rcv_data"), &count))
            traffic->adapter_bytes += 4 * count;
        else if (value_count(sysfs_read(port, "hw_counters/rx_bytes"), &count))
            traffic->adapter_bytes += count;
        if (value_count(sysfs_read(port, "counters/port_rcv_packets"), &count) ||
            value_count(sysfs_read(port, "hw_counters/rx_pkts"), &count))
            traffic->adapter_packets += count;
    }
    globfree(&ports);
}

struct traffic traffic_read(bool same_host)
{
    struct traffic traffic = { .tcp_bytes = tcp_bytes_received() };
    if (same_host)
        add_adapters(&traffic);
    return traffic;
}

enum path path_since(struct traffic before, bool same_host, uint64_t messages, uint64_t bytes)
{
    if (messages == 0)
        return PATH_UNKNOWN;
    /* No protocol's header is shorter than 8 bytes. Half of the total leaves room for a message
     * that came early, and is still far above a launcher's chatter. */
    uint64_t enough = (bytes + 8 * messages) / 2;
    struct traffic now = traffic_read(same_host);
    if (now.tcp_bytes >= before.tcp_bytes + enough)
        return PATH_TCP;
    /* The ports also carry the node's storage, whose few large packets could make up the bytes. */
    bool looped = now.adapter_bytes >= before.adapter_bytes + enough &&
                  now.adapter_packets >= before.adapter_packets + messages / 2;
    return !same_host || looped ? PATH_NATIVE : PATH_SHM;
}

const char *path_name(enum path path)
{
    static const char *const names[] = { NULL, "shm", "native", "tcp" };
    return path <= PATH_TCP ? names[path] : NULL;
}
