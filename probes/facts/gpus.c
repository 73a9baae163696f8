/* gpus.c - facts about a node's GPUs, and about what lets an adapter reach their memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "facts/facts.h"

#define NVIDIA "0x10de"

/* A display controller or an accelerator, though not the management controller's little one. */
static bool is_gpu(const char *device)
{
    struct value class = sysfs_read(device, "class");
    if (strncmp(class.text, "0x03", 4) != 0 && strncmp(class.text, "0x12", 4) != 0)
        return false;
    struct value vendor = sysfs_read(device, "vendor");
    return !strcmp(vendor.text, NVIDIA) || !strcmp(vendor.text, "0x1002") ||
           !strcmp(vendor.text, "0x8086");
}

static void add_driver(struct buffer *facts, const char *device, const char *root)
{
    struct value driver = sysfs_link(device, "driver"), version = module_version(root, driver.text);
    char text[sizeof driver + sizeof version];
    snprintf(text, sizeof text, "%s%s%s", driver.text, version.text[0] ? " " : "", version.text);
    facts_add(facts, "gpu", "driver", driver.text[0] ? text : "not loaded");
}

/* Without one of these or dma-buf, messages between GPUs go through the host's memory. */
static void add_peer_memory(struct buffer *facts, const char *root)
{
    static const char *const modules[] = { "nvidia_peermem", "nv_peer_mem", "efa_nv_peermem" };
    const char *loaded = "not loaded";
    for (size_t i = COUNT_OF(modules); i--;)
        if (sysfs_has(path_join(root, "sys/module").text, modules[i]))
            loaded = modules[i];
    facts_add(facts, "gpu", "peer_memory", loaded);
}

void facts_of_gpus(struct buffer *facts, const char *root)
{
    glob_t devices = sysfs_list(root, "sys/bus/pci/devices/*");
    int count = 0;
    char text[32];
    for (size_t i = 0; i < devices.gl_pathc; i++) {
        const char *link = devices.gl_pathv[i];
        char *device = is_gpu(link) ? realpath(link, NULL) : NULL;
        if (!device)
            continue;
        if (count == 0)
            add_driver(facts, device, root);
        if (count == 0 && strcmp(sysfs_read(device, "vendor").text, NVIDIA) == 0)
            add_peer_memory(facts, root);
        snprintf(text, sizeof text, "gpu%d", count++);
        facts_of_gpu(facts, text, device);
        free(device);
    }
    globfree(&devices);
    snprintf(text, sizeof text, "%d", count);
    if (count > 0)
        facts_add(facts, "gpu", "count", text);
}
