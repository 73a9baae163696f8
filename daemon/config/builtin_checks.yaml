# The built-in checks. A site's `checks` merge into these by name; docs/checks.md describes them.

# Node checks visit every node. Their time caps add up to less than 20 s a node.

# Many short launches, because a bad shared-memory set-up is slow or hangs only now and then.
allgather:
  pattern: allgather
  sizes: [8, 1KiB, 100000]
  args: [--time-cap, "0.3"]
  scope: nodes
  layout: each
  launches: 3
  every: 4h
  timeout: 1m
  variants:
    shm-on: {}
    shm-off: {features: [shm-off]}
  contrasts:
    shared-memory:
      variant: shm-on
      against: shm-off
      max_bytes: 8
      at_least: 1.5x
      path: shm # a loop through a fast adapter beats shm-off too
      means: Shared memory seems to be off.
      next:
        - env | grep -E '^(OMPI_MCA|UCX_TLS|I_MPI_FABRICS|MV2_|MVP_|MPIR_CVAR)'
        - df -h /dev/shm
    stacks:
      variant: shm-on
      against: other-stacks
      max_bytes: 8
      at_least: 10%
      means: It may not be using shared memory.

pairs:
  pattern: [latency:8, bandwidth:1MiB]
  scope: nodes
  layout: pairs
  rounds: 3
  every: 4h
  timeout: 2m
  contrasts:
    port-rate:
      against: port-rate
      metric: bandwidth
      min_bytes: 256KiB
      at_least: 15%
      means: The library may have fallen back to TCP, or to another adapter.

host:
  pattern: [stream, noise]
  scope: nodes
  layout: each
  every: 4h
  timeout: 1m

# Stack checks run on a few nodes, daily and after the stack changes.

# A library's new threshold or protocol shows only in a band of sizes.
sizes:
  pattern: [latency, bandwidth]
  sizes: [1..4MiB]
  scope: stacks
  layout: pairs
  rounds: 1
  every: 1d
  timeout: 2m
  sensitivity: low

# mpi4py and many runtimes ask for MPI_THREAD_MULTIPLE, which some fast transports decline.
thread-levels:
  pattern: [latency:8, bandwidth:1MiB]
  scope: stacks
  layout: pairs
  rounds: 1
  launches: 2
  every: 1d
  timeout: 1m
  sensitivity: low
  variants:
    thread-single: {thread_level: single}
    thread-multiple: {thread_level: multiple}
  contrasts:
    thread-level:
      variant: thread-multiple
      against: thread-single
      metric: bandwidth
      at_least: 40%
      means: >-
        Programs that ask for MPI_THREAD_MULTIPLE, as mpi4py does, get a slower transport.
        With mpi4py, set mpi4py.rc.thread_level = 'funneled'.

transports:
  pattern: bandwidth
  sizes: [1, 100, 10000, 100000]
  args: [--if-available, --threads, "8", --window, "10"]
  scope: stacks
  layout: pairs
  rounds: 1
  every: 1d
  timeout: 2m
  sensitivity: low
  variants:
    mpi: {transport: mpi}
    ofi: {transport: ofi}
  contrasts:
    libfabric:
      variant: ofi
      against: mpi
      min_bytes: 100000
      at_least: 25%
      severity: info
      means: libfabric may have picked a slow provider.

collectives:
  pattern: [allgather, allreduce, alltoall, bcast, barrier]
  sizes: [8, 64KiB]
  scope: stacks
  layout: together
  node_count: 4
  every: 1d
  timeout: 2m
  sensitivity: low

# The same work in every variant, so that their totals can be compared. The parts only explain a
# total: time that leaves one of them turns up in another.
overlap:
  pattern: [iallreduce, ialltoall, ineighbor-alltoallv]
  sizes: [256KiB]
  args: [--compute, "500"]
  scope: stacks
  layout: together
  every: 1d
  timeout: 2m
  sensitivity:
    default: "off"
    iallreduce_total: low
    ialltoall_total: low
    ineighbor_alltoallv_total: low
  variants:
    no-progress: {}
    mpi-test: {args: [--progress, test]}
    async-progress: {features: [async-progress]}

scaling:
  pattern: stencil
  scope: stacks
  layout: together
  node_count: 4
  every: 1d
  timeout: 2m
  sensitivity: {default: "off", weak_step: low, strong_step: low}
  contrasts:
    scaling:
      against: one-node
      metric: weak_step
      at_least: 70%
      toy_below: 1ms
      means: With the same work on each node, more nodes take longer, so the time goes into communication.

# Adaptive routing steers a single pair round a bad uplink, so this loads all of a leaf's at once.
uplinks:
  pattern: bibandwidth:1MiB
  scope: stacks
  layout: pairs
  loads_uplinks: true
  rounds: 1
  every: 7d
  timeout: 1m
