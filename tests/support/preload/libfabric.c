/* Stands in for libfabric on a port without an IP address, where verbs offers only RxD. It is of
 * the version in $STAND_IN_VERSION, says which one it is asked for, and can open nothing. With
 * $STAND_IN_OPX it offers Omni-Path's provider instead, on the domain of that name. */
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static struct fi_tx_attr sending;
static struct fi_rx_attr receiving;
static struct fi_ep_attr endpoint;
static struct fi_domain_attr domain = { .name = "mlx5_0-dgram" };
static struct fi_fabric_attr asked, offered = { .prov_name = "verbs;ofi_rxd" };

#define INFO(fabric)                                                                              \
    {                                                                                             \
        .tx_attr = &sending, .rx_attr = &receiving, .ep_attr = &endpoint, .domain_attr = &domain, \
        .fabric_attr = &(fabric)                                                                  \
    }
static struct fi_info hints_given = INFO(asked), offer = INFO(offered);

uint32_t fi_version(void)
{
    const char *version = getenv("STAND_IN_VERSION");
    return version ? (uint32_t)strtol(version, NULL, 16) : 0;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **info)
{
    (void)node, (void)service, (void)flags, (void)hints;
    bool is_newest = version == FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION);
    fprintf(stderr, "asked for API %x%s\n", version, is_newest ? ", that of the headers" : "");
    if (getenv("STAND_IN_OPX")) {
        offered.prov_name = "opx";
        domain.name = getenv("STAND_IN_OPX");
    }
    *info = &offer;
    return 0;
}

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return info ? &offer : &hints_given;
}

void fi_freeinfo(struct fi_info *info)
{
    (void)info;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    (void)attr, (void)fabric, (void)context;
    return -FI_ENOSYS;
}

const char *fi_strerror(int errnum)
{
    (void)errnum;
    return "it is a stand-in";
}
