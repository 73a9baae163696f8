/* path.h - evidence of what really carried some messages. Libraries fall back in silence and
 * ignore settings that they do not know, so the probe asks the kernel instead. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Fastest first. NATIVE is whatever leaves the host, or loops through an adapter, without TCP. */
enum path { PATH_UNKNOWN, PATH_SHM, PATH_NATIVE, PATH_TCP };

struct traffic {
    uint64_t tcp_bytes; /* received on this process's sockets */
    uint64_t adapter_bytes,
        adapter_packets; /* received by the node's RDMA ports; read only for one host */
};

struct traffic traffic_read(bool same_host);

/* The path of the messages that this process has received since `before`. */
enum path path_since(struct traffic before, bool same_host, uint64_t messages, uint64_t bytes);
const char *path_name(enum path path); /* NULL if unknown */
