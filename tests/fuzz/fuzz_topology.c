/* Slurm's topology.conf or topology.yaml, as the file that cluster.topology names. */
#include "config/load.h"
#include "support/fuzz.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("topology", 0);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    char yaml[80];
    struct pl_error err;
    snprintf(yaml, sizeof yaml, "{builtin_checks: false, cluster: {topology: /proc/self/fd/%d}}",
             file);
    config_destroy(config_parse(yaml, "/nonexistent", &err));
    close(file);
    return 0;
}
