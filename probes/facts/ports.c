/* ports.c - facts about each adapter's firmware, driver and links. */
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "facts/facts.h"

static void add_file(struct buffer *facts, const struct adapter *adapter, const char *property,
                     const char *file)
{
    facts_add(facts, adapter->name, property, sysfs_read(adapter->folder.text, file).text);
}

/* In Mb/s. A link that is down, or will not say, gives 0, -1 or an error. */
static void add_speed(struct buffer *facts, const struct adapter *adapter, const char *file)
{
    uint64_t speed;
    if (adapter->active && value_count(sysfs_read(adapter->folder.text, file), &speed) && speed > 0)
        add_file(facts, adapter, "speed", file);
}

/* "ACTIVE" from "4: ACTIVE" */
static const char *state_word(const struct value *state)
{
    return state->text + strspn(state->text, "0123456789: ");
}

static void add_port(struct buffer *facts, const struct adapter *adapter, const char *folder)
{
    char port[64];
    snprintf(port, sizeof port, "%s.p%.8s", adapter->name, path_leaf(folder));
    struct value state = sysfs_read(folder, "state"), physical = sysfs_read(folder, "phys_state");
    facts_add(facts, port, "state", state_word(&state));
    facts_add(facts, port, "link_layer", sysfs_read(folder, "link_layer").text);
    /* A port that is down shows a made-up rate, and its physical state cycles while it looks for a
     * peer. */
    if (port_is_active(folder)) {
        facts_add(facts, port, "phys_state", state_word(&physical));
        facts_add(facts, port, "rate", sysfs_read(folder, "rate").text);
    }
}

static void add_verbs(struct buffer *facts, const struct adapter *adapter)
{
    add_file(facts, adapter, "firmware", "fw_ver");
    add_file(facts, adapter, "board_id", "board_id");
    add_file(facts, adapter, "guid", "node_guid");
    glob_t ports = sysfs_list(adapter->folder.text, "ports/*");
    for (size_t i = 0; i < ports.gl_pathc; i++)
        add_port(facts, adapter, ports.gl_pathv[i]);
    globfree(&ports);
}

static void add_cxi(struct buffer *facts, const struct adapter *adapter)
{
    add_file(facts, adapter, "firmware", "device/uc/qspi_blob_version");
    add_file(facts, adapter, "driver", "device/properties/driver_rev");
    add_file(facts, adapter, "link", "device/properties/link");
    add_file(facts, adapter, "pcie_esm", "device/properties/current_esm_link_speed");
    add_speed(facts, adapter, "device/properties/speed");
}

static void add_ethtool_firmware(struct buffer *facts, const struct adapter *adapter)
{
    struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
    struct ifreq request = { .ifr_data = (char *)&info };
    memcpy(request.ifr_name, adapter->name, IFNAMSIZ - 1);
    int any_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (any_socket < 0)
        return;
    if (ioctl(any_socket, SIOCETHTOOL, &request) == 0 && strcmp(info.fw_version, "N/A") != 0)
        facts_add(facts, adapter->name, "firmware", info.fw_version);
    close(any_socket);
}

static void add_net(struct buffer *facts, const struct adapter *adapter, const char *root)
{
    add_file(facts, adapter, "state", "operstate");
    add_file(facts, adapter, "mtu", "mtu");
    add_speed(facts, adapter, "speed");
    /* The ioctl asks the running kernel, which a tree elsewhere does not describe. */
    if (!root[0])
        add_ethtool_firmware(facts, adapter);
}

static bool already_has(const struct buffer *facts, const char *subject)
{
    const char *name, *value;
    size_t length = strlen(subject);
    for (size_t at = 0; facts_next(facts->data, facts->length, &at, &name, &value);)
        if (strncmp(name, subject, length) == 0 && name[length] == '.')
            return true;
    return false;
}

static void add_driver(struct buffer *facts, const struct adapter *adapter, const char *root)
{
    struct value driver = sysfs_link(adapter->folder.text, "device/driver");
    if (adapter->kind != ADAPTER_CXI)
        facts_add(facts, adapter->name, "driver", driver.text);
    if (!driver.text[0] || already_has(facts, driver.text))
        return;
    facts_add(facts, driver.text, "version", module_version(root, driver.text).text);
}

void facts_of_adapters(struct buffer *facts, const char *root)
{
    struct adapters adapters = adapters_find(root);
    for (int i = 0; i < adapters.count; i++) {
        const struct adapter *adapter = &adapters.items[i];
        if (adapter->kind == ADAPTER_VIRTUAL)
            continue;
        if (adapter->kind == ADAPTER_VERBS)
            add_verbs(facts, adapter);
        else if (adapter->kind == ADAPTER_CXI)
            add_cxi(facts, adapter);
        else
            add_net(facts, adapter, root);
        add_driver(facts, adapter, root);
        facts_of_device(facts, adapter);
    }
    free(adapters.items);
}
