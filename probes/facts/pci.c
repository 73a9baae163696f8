/* pci.c - facts about the PCI device behind an adapter or a GPU, and the links between it and the
 * CPU. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facts/facts.h"

/* 0 where unknown. */
struct pcie_link {
    double gigatransfers_per_s, lanes;
};

static struct pcie_link read_link(const char *device, const char *speed_file,
                                  const char *width_file)
{
    enum { WIDEST = 32 }; /* a virtual function may say 63 or 255 */
    double lanes = strtod(sysfs_read(device, width_file).text, NULL);
    return (struct pcie_link){ strtod(sysfs_read(device, speed_file).text, NULL),
                               lanes <= WIDEST ? lanes : 0 };
}

static struct pcie_link current_link(const char *device)
{
    struct pcie_link link = read_link(device, "current_link_speed", "current_link_width");
    /* Slingshot's extended speed mode runs beyond what the PCI registers can say. */
    double extended = strtod(sysfs_read(device, "properties/current_esm_link_speed").text, NULL);
    link.gigatransfers_per_s = extended > 0 ? extended : link.gigatransfers_per_s;
    return link;
}

static double capacity(struct pcie_link link)
{
    return link.gigatransfers_per_s * link.lanes;
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

/* What both ends of the link above the device support. */
static struct pcie_link best_link(const char *device)
{
    struct pcie_link lower = read_link(device, "max_link_speed", "max_link_width");
    struct pcie_link upper = read_link(device, "../max_link_speed", "../max_link_width");
    return (struct pcie_link){ least(lower.gigatransfers_per_s, upper.gigatransfers_per_s),
                               least(lower.lanes, upper.lanes) };
}

static void cut_leaf(char *path)
{
    char *slash = strrchr(path, '/');
    path[slash ? slash - path : 0] = '\0';
}

/* A link joins a device to the port above it. Above that port is a switch's own upstream end, with
 * no wire between them, so the links are every second step up the tree. */
static void add_path(struct buffer *facts, const char *name, char *device, bool may_idle)
{
    struct value verdict = { "" };
    double worst_share = INFINITY;
    for (; device[0]; cut_leaf(device), cut_leaf(device)) {
        struct pcie_link now = current_link(device);
        struct pcie_link best = best_link(device);
        if (may_idle)
            now.gigatransfers_per_s = best.gigatransfers_per_s;
        if (capacity(now) == 0 || capacity(best) == 0 ||
            capacity(now) / capacity(best) >= worst_share)
            continue;
        worst_share = capacity(now) / capacity(best);
        snprintf(verdict.text, sizeof verdict.text, "%.32s runs at %.1f GT/s x%g of %.1f GT/s x%g",
                 path_leaf(device), now.gigatransfers_per_s, now.lanes, best.gigatransfers_per_s,
                 best.lanes);
    }
    facts_add(facts, name, "pcie_path",
              isfinite(worst_share) && worst_share >= 1 ? "ok" : verdict.text);
}

static void add_amount(struct buffer *facts, const char *name, const char *property, double amount,
                       bool is_speed)
{
    char text[32];
    snprintf(text, sizeof text, is_speed ? "%.1f GT/s" : "%g", amount);
    if (amount > 0)
        facts_add(facts, name, property, text);
}

static void add_links(struct buffer *facts, const char *name, char *device)
{
    struct pcie_link link = current_link(device);
    if (capacity(link) == 0)
        return;
    add_amount(facts, name, "pcie_speed", link.gigatransfers_per_s, true);
    add_amount(facts, name, "pcie_width", link.lanes, false);
    add_path(facts, name, device, false);
}

enum acs { ACS_UNKNOWN, ACS_OFF, ACS_ON };

/* With Access Control Services a bridge sends traffic between devices up to the CPU, which slows or
 * breaks GPUDirect. Only root can read this far into the configuration space. */
static enum acs acs_of(const char *bridge)
{
    enum { FIRST_EXTENDED = 0x100, ACS_ID = 0x000d, CONTROL = 6, REQUEST_REDIRECT = 1 << 2 };
    int file = open(path_join(bridge, "config").text, O_RDONLY | O_CLOEXEC);
    enum acs acs = ACS_UNKNOWN;
    unsigned char bytes[8];
    for (int at = FIRST_EXTENDED, steps = 0; file >= 0 && acs == ACS_UNKNOWN && steps < 64 &&
                                             pread(file, bytes, sizeof bytes, at) == sizeof bytes;
         steps++) {
        at = (bytes[3] << 4 | bytes[2] >> 4) & ~3;
        if ((bytes[1] << 8 | bytes[0]) == ACS_ID)
            acs = bytes[CONTROL] & REQUEST_REDIRECT ? ACS_ON : ACS_OFF;
        else if (at < FIRST_EXTENDED)
            acs = ACS_OFF;
    }
    if (file >= 0)
        close(file);
    return acs;
}

static void add_acs(struct buffer *facts, const char *name, const char *device)
{
    struct path_text bridge = path_join(device, "");
    cut_leaf(bridge.text);
    enum acs acs = ACS_UNKNOWN;
    for (cut_leaf(bridge.text); acs != ACS_ON && sysfs_has(bridge.text, "config");
         cut_leaf(bridge.text))
        if ((acs = acs_of(bridge.text)) == ACS_UNKNOWN)
            return;
    if (acs != ACS_UNKNOWN)
        facts_add(facts, name, "acs", acs == ACS_ON ? "on" : "off");
}

static void add_identity(struct buffer *facts, const char *name, const char *property,
                         const char *device)
{
    char vendor[16], product[16], model[40];
    if (sscanf(sysfs_read(device, "vendor").text, "0x%15s", vendor) == 1 &&
        sscanf(sysfs_read(device, "device").text, "0x%15s", product) == 1) {
        snprintf(model, sizeof model, "%s:%s", vendor, product);
        facts_add(facts, name, property, model);
    }
    facts_add(facts, name, "pci_address", path_leaf(device));
}

/* Its model is not called that, since models decide which nodes are alike on the fabric. An idle
 * GPU's link slows down, so only the speed that it could reach is a fact. */
void facts_of_gpu(struct buffer *facts, const char *name, char *device)
{
    add_identity(facts, name, "device", device);
    add_acs(facts, name, device);
    struct pcie_link link = current_link(device);
    if (link.lanes == 0 || sysfs_has(device, "physfn") ||
        strcmp(sysfs_read(device, "power/runtime_status").text, "suspended") == 0)
        return;
    add_amount(facts, name, "pcie_max_speed", best_link(device).gigatransfers_per_s, true);
    add_amount(facts, name, "pcie_width", link.lanes, false);
    add_path(facts, name, device, true);
}

void facts_of_device(struct buffer *facts, const struct adapter *adapter)
{
    char *device = realpath(path_join(adapter->folder.text, "device").text, NULL);
    /* An interface on top of a fabric adapter would only repeat that adapter's facts. */
    bool repeats = device && adapter->kind == ADAPTER_NET &&
                   (sysfs_has(device, "infiniband") || sysfs_has(device, "cxi"));
    if (!device || repeats) {
        free(device);
        return;
    }
    add_identity(facts, adapter->name, "model", device);

    uint64_t node;
    if (value_count(sysfs_read(device, "numa_node"), &node))
        facts_add(facts, adapter->name, "numa_node", sysfs_read(device, "numa_node").text);
    facts_add(facts, adapter->name, "iommu",
              sysfs_has(device, "iommu_group") ? sysfs_read(device, "iommu_group/type").text
                                               : "off");
    /* An idle link may slow down to save power, and a virtual function has no link of its own. */
    if (adapter->active && !sysfs_has(device, "physfn"))
        add_links(facts, adapter->name, device);
    free(device);
}
