#include "transports/ofi_provider.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

int libfabric_load(struct libfabric *library, struct fault *fault)
{
    void *handle = dlopen("libfabric.so.1", RTLD_NOW | RTLD_GLOBAL);
    if (!handle) {
        /* One that is there but lacks a library of its own is broken. */
        const char *why = dlerror();
        fault->is_absence = strstr(why, "libfabric.so.1: cannot open");
        return fault_set(fault, "cannot load libfabric: %s", why);
    }
    const struct {
        const char *name;
        void *function;
    } symbols[] = { { "fi_version", &library->version }, { "fi_getinfo", &library->getinfo },
                    { "fi_dupinfo", &library->dupinfo }, { "fi_freeinfo", &library->freeinfo },
                    { "fi_fabric", &library->fabric },   { "fi_strerror", &library->strerror } };
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address)
            return fault_set(fault, "libfabric.so.1 has no %s", symbols[i].name);
        memcpy(symbols[i].function, &address, sizeof address);
    }
    return 0;
}

/* The library on the nodes may be older or newer than the headers. Providers keep their old ways
 * for an old version: EFA, for one, would leave its RDMA unused. */
static uint32_t api_version(const struct libfabric *library)
{
    uint32_t built = FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), loaded = library->version();
    return loaded < built ? loaded : built;
}

/* Best first. NULL if there are none. */
static struct fi_info *list_endpoints(const struct libfabric *library, const char *provider)
{
    struct fi_info *hints = library->dupinfo(NULL), *list = NULL;
    if (!hints)
        return NULL;
    hints->caps = FI_TAGGED;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    /* These say what the probe can put up with; offering less would hide verbs, cxi, efa or psm2.
     */
    hints->mode = FI_CONTEXT | FI_CONTEXT2 | FI_ASYNC_IOV;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_VIRT_ADDR;
    hints->fabric_attr->prov_name = provider ? strdup(provider) : NULL;
    if (library->getinfo(api_version(library), NULL, NULL, 0, hints, &list) != 0)
        list = NULL;
    library->freeinfo(hints);
    return list;
}

/* Domains are named for their adapter, some with a suffix: mlx5_0, efa_0-rdm, eth0. Only opx
 * has its own names: ib1 for hfi1_1. */
static bool is_on(const struct fi_info *info, const char *adapter)
{
    const char *domain = info->domain_attr->name;
    if (domain && strcmp(info->fabric_attr->prov_name, "opx") == 0)
        return !strncmp(adapter, "hfi1_", strlen("hfi1_")) &&
               !strncmp(domain, "ib", strlen("ib")) &&
               !strcmp(adapter + strlen("hfi1_"), domain + strlen("ib"));
    size_t length = strlen(adapter);
    return domain && !strncmp(domain, adapter, length) &&
           (!domain[length] || domain[length] == '-');
}

static bool stays_on_host(const struct fi_info *info)
{
    return is_on(info, "lo") || strcmp(info->fabric_attr->prov_name, "shm") == 0;
}

/* RxD makes datagrams reliable in software. It is all that verbs offers on a port without an IP
 * address, and many times slower than the port. */
static bool is_rxd(const char *provider)
{
    return provider && strstr(provider, "ofi_rxd");
}

static bool reaches(const struct fi_info *info, const struct channel_request *request)
{
    return request->rail ? is_on(info, request->rail) : request->one_host || !stays_on_host(info);
}

static const struct fi_info *pick(const struct fi_info *list, const struct channel_request *request,
                                  bool takes_rxd)
{
    const struct fi_info *best = list;
    while (best &&
           (!reaches(best, request) || (!takes_rxd && is_rxd(best->fabric_attr->prov_name))))
        best = best->next;
    /* On one host the same provider does as well on loopback, out of a firewall's way. */
    if (best && !request->rail && request->one_host)
        for (const struct fi_info *info = best; info && !is_on(best, "lo"); info = info->next)
            if (is_on(info, "lo") &&
                !strcmp(info->fabric_attr->prov_name, best->fabric_attr->prov_name))
                best = info;
    return best;
}

static void explain_rxd(const struct fi_info *rxd, struct fault *fault)
{
    const char *provider = rxd->fabric_attr->prov_name;
    fault->is_absence = true;
    fault_set(fault,
              "libfabric offers only %s on %s, a software path that is far slower than the "
              "adapter. %sName the provider '%s' to measure that path",
              provider, rxd->domain_attr->name,
              strstr(provider, "verbs") ? "For RDMA, the port needs an IP address. " : "",
              provider);
}

static void explain_absence(const struct libfabric *library, const struct channel_request *request,
                            bool provider_exists, struct fault *fault)
{
    struct buffer names = { 0 };
    struct fi_info *list = list_endpoints(library, NULL);
    for (const struct fi_info *info = list; info; info = info->next) {
        const struct fi_info *first = list;
        while (strcmp(first->fabric_attr->prov_name, info->fabric_attr->prov_name) != 0)
            first = first->next;
        if (first == info)
            buffer_printf(&names, "%s%s", names.data ? ", " : "", info->fabric_attr->prov_name);
    }
    fault->is_absence = true;
    const char *limit = getenv("FI_PROVIDER");
    const char *wanted = request->provider ? request->provider : limit ? limit : "any";
    if (!provider_exists)
        fault_set(fault, "libfabric has no usable provider '%s'; it offers %s%s%s", wanted,
                  names.data ? names.data : "none", limit ? " under FI_PROVIDER=" : "",
                  limit ? limit : "");
    else if (request->rail)
        fault_set(fault, "no libfabric provider%s%s serves the rail %s; see fi_info",
                  request->provider ? " named " : "", request->provider ? wanted : "",
                  request->rail);
    else
        fault_set(fault, "the libfabric provider '%s' cannot reach other hosts", wanted);
    if (list)
        library->freeinfo(list);
    free(names.data);
}

struct fi_info *ofi_choose_provider(const struct libfabric *library,
                                    const struct channel_request *request, struct fault *fault)
{
    struct fi_info *list = list_endpoints(library, request->provider);
    const char *named = request->provider ? request->provider : getenv("FI_PROVIDER");
    bool takes_rxd = is_rxd(named) && named[0] != '^';
    const struct fi_info *best = pick(list, request, takes_rxd);
    const struct fi_info *refused = best ? NULL : pick(list, request, true);
    struct fi_info *chosen = best ? library->dupinfo(best) : NULL;
    if (refused)
        explain_rxd(refused, fault);
    else if (!chosen)
        explain_absence(library, request, list != NULL, fault);
    if (list)
        library->freeinfo(list);
    return chosen;
}
