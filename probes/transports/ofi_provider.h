/* ofi_provider.h - loading libfabric, and choosing among its providers.
 *
 * The library is loaded on demand. Linking it would put the system's copy in the place of the one
 * that an MPI ships, and run its providers' slow start-up code in launches that never use it. */
#pragma once
#include <rdma/fabric.h>

#include "transports/transport.h"

/* Its few exported functions; the rest of its API is inline. */
struct libfabric {
    uint32_t (*version)(void);
    int (*getinfo)(uint32_t version, const char *node, const char *service, uint64_t flags,
                   const struct fi_info *hints, struct fi_info **info);
    struct fi_info *(*dupinfo)(const struct fi_info *info);
    void (*freeinfo)(struct fi_info *info);
    int (*fabric)(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context);
    const char *(*strerror)(int error);
};

int libfabric_load(struct libfabric *library, struct fault *fault);

/* The best endpoint for ordered, tagged, reliable messages that fits the request. Free it with
 * library->freeinfo. Failing that, the fault lists the providers that would do. */
struct fi_info *ofi_choose_provider(const struct libfabric *library,
                                    const struct channel_request *request, struct fault *fault);
