#include "facts/counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "facts/adapters.h"

struct counter_file {
    const char *file, *kind;
    int bits; /* where the hardware stops counting, if below 64 */
};

/* Only errors are faults by themselves. Discards and retries also come with plain congestion. */
static const struct counter_file port_sources[] = {
    { "counters/symbol_error", "error", 16 },
    { "counters/port_rcv_errors", "error", 16 },
    { "counters/link_downed", "error", 8 },
    { "counters/link_error_recovery", "error", 8 },
    { "counters/local_link_integrity_errors", "error", 4 },
    { "counters/excessive_buffer_overrun_errors", "error", 4 },
    { "counters/port_xmit_discards", "congestion", 16 },
    { "counters/port_xmit_wait", "congestion", 32 },
    { "counters/port_xmit_data", "traffic", 32 },
    { "counters/port_rcv_data", "traffic", 32 },
    { "hw_counters/local_ack_timeout_err", "retry", 64 },
    { "hw_counters/packet_seq_err", "retry", 64 },
    { "hw_counters/out_of_sequence", "retry", 64 },
    { "hw_counters/out_of_buffer", "retry", 64 },
    { "hw_counters/roce_adp_retrans", "retry", 64 },
    { "hw_counters/RcResend", "retry", 64 },
    { "hw_counters/retrans_pkts", "retry", 64 },
    { "hw_counters/retrans_timeout_events", "retry", 64 },
    { "hw_counters/rx_drops", "congestion", 64 },
    { "hw_counters/tx_bytes", "traffic", 64 },
    { "hw_counters/rx_bytes", "traffic", 64 },
};

static const struct counter_file cxi_sources[] = {
    { "device/properties/pcie_corr_err", "error", 64 },
    { "device/properties/pcie_uncorr_err", "error", 64 },
    { "device/telemetry/hni_pcs_uncorrected_cw", "error", 64 },
    { "device/telemetry/pct_spt_timeouts", "retry", 64 },
    { "device/telemetry/pct_sct_timeouts", "retry", 64 },
};

static const struct counter_file net_sources[] = {
    { "carrier_changes", "error", 64 },       { "statistics/rx_crc_errors", "error", 64 },
    { "statistics/tx_errors", "error", 64 },  { "statistics/rx_dropped", "congestion", 64 },
    { "statistics/rx_bytes", "traffic", 64 }, { "statistics/tx_bytes", "traffic", 64 },
};

static void add_counter(struct buffer *counters, const char *subject, struct counter_file source,
                        uint64_t value)
{
    struct counter counter = {
        .value = value,
        .saturated = source.bits < 64 && value == (UINT64_C(1) << source.bits) - 1,
    };
    snprintf(counter.name, sizeof counter.name, "%.47s.%.47s", subject, path_leaf(source.file));
    snprintf(counter.kind, sizeof counter.kind, "%s", source.kind);
    buffer_add(counters, &counter, sizeof counter);
}

static void add_sources(struct buffer *counters, const char *subject, const char *folder,
                        const struct counter_file *sources, size_t count, bool only_errors)
{
    uint64_t value;
    for (size_t i = 0; i < count; i++)
        if ((!only_errors || strcmp(sources[i].kind, "error") == 0) &&
            value_count(sysfs_read(folder, sources[i].file), &value))
            add_counter(counters, subject, sources[i], value);
}

static void add_adapter(struct buffer *counters, const struct adapter *adapter, bool only_errors)
{
    const char *folder = adapter->folder.text;
    if (adapter->kind == ADAPTER_CXI)
        add_sources(counters, adapter->name, folder, cxi_sources, COUNT_OF(cxi_sources),
                    only_errors);
    if (adapter->kind == ADAPTER_NET)
        add_sources(counters, adapter->name, folder, net_sources, COUNT_OF(net_sources),
                    only_errors);

    glob_t ports = sysfs_list(folder, "ports/*");
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        char port[64];
        snprintf(port, sizeof port, "%s.p%.8s", adapter->name, path_leaf(ports.gl_pathv[i]));
        if (port_is_active(ports.gl_pathv[i]))
            add_sources(counters, port, ports.gl_pathv[i], port_sources, COUNT_OF(port_sources),
                        only_errors);
    }
    globfree(&ports);

    uint64_t errors;
    if (value_count(sysfs_find(folder, "device/aer_dev_correctable", "TOTAL_ERR_COR"), &errors))
        add_counter(counters, adapter->name, (struct counter_file){ "pcie_errors", "error", 64 },
                    errors);
}

/* The package's count is repeated for each of its CPUs, so only the cores' are summed. */
static void add_throttling(struct buffer *counters, const char *root)
{
    uint64_t total = 0, events;
    glob_t cpus = sysfs_list(root, "sys/devices/system/cpu/cpu*/thermal_throttle");
    for (size_t i = 0; i < cpus.gl_pathc; i++)
        if (value_count(sysfs_read(cpus.gl_pathv[i], "core_throttle_count"), &events))
            total += events;
    if (cpus.gl_pathc > 0)
        add_counter(counters, "cpu", (struct counter_file){ "throttle", "host", 64 }, total);
    globfree(&cpus);
}

static struct buffer read_adapters(const char *root, bool only_errors)
{
    struct buffer counters = { 0 };
    struct adapters adapters = adapters_find(root);
    for (int i = 0; i < adapters.count; i++)
        if (adapters.items[i].active && adapters.items[i].kind != ADAPTER_VIRTUAL)
            add_adapter(&counters, &adapters.items[i], only_errors);
    free(adapters.items);
    return counters;
}

static struct counters counters_in(struct buffer buffer)
{
    return (struct counters){ (struct counter *)buffer.data,
                              (int)(buffer.length / sizeof(struct counter)) };
}

struct counters counters_read_errors(const char *root)
{
    return counters_in(read_adapters(root, true));
}

struct counters counters_read(const char *root)
{
    struct buffer counters = read_adapters(root, false);
    add_throttling(&counters, root);

    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        add_counter(&counters, "rank", (struct counter_file){ "preemptions", "host", 64 },
                    (uint64_t)usage.ru_nivcsw);
    return counters_in(counters);
}

void counters_subtract(struct counters *now, const struct counters *before)
{
    int kept = 0;
    for (int i = 0; i < now->count; i++) {
        for (int j = 0; j < before->count; j++) {
            struct counter counter = now->items[i];
            if (strcmp(counter.name, before->items[j].name) == 0 &&
                counter.value >= before->items[j].value) {
                counter.value -= before->items[j].value;
                now->items[kept++] = counter;
                break;
            }
        }
    }
    now->count = kept;
}
