/* facts.h - what an unprivileged rank can learn about its node and its MPI.
 *
 * What cannot be read is left out: unknown is not zero, and not a change. `root` is "" for the real
 * /sys and /proc. */
#pragma once
#include "base/memory.h"
#include "facts/adapters.h"

/* Facts travel between ranks as they are kept: name, NUL, value, NUL, and so on. The name is
 * "subject.property", or just the property where the subject is NULL. An empty value adds nothing.
 */
void facts_add(struct buffer *facts, const char *subject, const char *property, const char *value);
/* Steps through a list that may end anywhere. Start with *at = 0. */
bool facts_next(const char *facts, size_t length, size_t *at, const char **name,
                const char **value);

/* What holds whoever is running there: that of its adapters, GPUs, firmware and kernel. */
void facts_of_node(struct buffer *facts, const char *root);
/* What a job may find otherwise than the last one did: its CPUs' governor, and its limits. */
void facts_of_job(struct buffer *facts, const char *root);

/* The parts of facts_of_node. */
void facts_of_adapters(struct buffer *facts, const char *root);
void facts_of_gpus(struct buffer *facts, const char *root);
/* A PCI device's model, place and links. A GPU's `device` is its real path, and is cut up. */
void facts_of_device(struct buffer *facts, const struct adapter *adapter);
void facts_of_gpu(struct buffer *facts, const char *name, char *device);

/* The MPI's version, path and build. */
void facts_of_stack(struct buffer *facts);
/* Variables that tune communication. Call it before MPI_Init, which sets more of them. */
void facts_of_environment(struct buffer *facts);
/* This rank's binding, and the components that it has loaded. Call it once messages
 * have flowed. */
void facts_of_rank(struct buffer *facts);
