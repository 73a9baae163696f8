/* The simulated cluster's cables and routes, as InfiniBand's tools print them. */
#include "sim/machine_dumps.h"

#include <inttypes.h>

static uint64_t guid_of(const struct machine *machine, int32_t device)
{
    return (machine->wiring.devices[device].is_switch ? UINT64_C(0x0002c90200400000)
                                                      : UINT64_C(0x0002c90300000000)) +
           (uint64_t)device + 1;
}

static const char *description_of(const struct machine *machine, int32_t index)
{
    const struct device *device = &machine->wiring.devices[index];
    return device->is_switch
               ? device->name
               : arena_printf(machine->arena, "%s %s",
                              machine->cluster.nodes[device->node - 1].name, device->rail);
}

static void write_end(const struct machine *machine, struct cable_end end, FILE *out)
{
    fprintf(out, "%s %5d %2d 0x%016" PRIx64,
            machine->wiring.devices[end.device].is_switch ? "SW" : "CA", end.device + 1, end.port,
            guid_of(machine, end.device));
}

static bool is_narrow(const struct machine *machine, const struct cable *cable, int64_t time_us)
{
    for (const struct flaw *flaw = machine->flaws; flaw < machine->flaws + machine->flaw_count;
         flaw++)
        if (flaw->kind == FLAW_UPLINK && time_us >= flaw->from_us &&
            cable->ends[0].device == flaw->first / machine->options.switch_size &&
            cable->ends[0].port == machine_uplink_port(machine, flaw->uplink))
            return true;
    return false;
}

void machine_write_cables(const struct machine *machine, int64_t time_us, FILE *out)
{
    for (size_t i = 0; i < machine->wiring.cable_count; i++) {
        const struct cable *cable = &machine->wiring.cables[i];
        for (int near = 0; near <= 1; near++) {
            write_end(machine, cable->ends[near], out);
            fprintf(out, " %dx HDR - ", is_narrow(machine, cable, time_us) ? 2 : 4);
            write_end(machine, cable->ends[!near], out);
            fprintf(out, " ( '%s' - '%s' )\n", description_of(machine, cable->ends[near].device),
                    description_of(machine, cable->ends[!near].device));
        }
    }
}

void machine_write_routes(const struct machine *machine, FILE *out)
{
    const struct wiring *wiring = &machine->wiring;
    for (int32_t at = 0; wiring->devices[at].routes; at++) {
        const struct device *device = &wiring->devices[at];
        size_t count = 0;
        fprintf(out,
                "Unicast lids [0x0-0x%zx] of switch Lid %d guid 0x%016" PRIx64 " (%s):\n"
                "  Lid  Out   Destination\n       Port     Info \n",
                wiring->device_count, at + 1, guid_of(machine, at), device->name);
        for (size_t to = 0; to < device->route_count; to++) {
            if (device->routes[to])
                fprintf(out, "0x%04zx %03d \n", to + 1, device->routes[to]);
            count += device->routes[to] != 0;
        }
        fprintf(out, "%zu valid lids dumped \n", count);
    }
}
