# How each family of MPI is launched, and how it spells each feature. A stack may override any of it.
#
# `env` holds defaults, which a stack's set-up lines win over. So do three features that a job turns
# on by itself: `crowded` with more ranks than cores, `lone-host` for the probe where this host is
# all there is, and `no-ssh` where that host has no ssh. `launch_under` replaces `launch` under the
# schedulers that it names.

# Left to itself Open MPI binds ranks to a core, a socket or nothing, by their number and its version.
openmpi4:
  # By its full path, mpirun finds its daemon on the other nodes too. Launches side by side would
  # race to create and remove one session folder, so each mpirun has its own, on this node alone.
  launch: >-
    TMPDIR="$PLUMBLINE_SCRATCH" SLURM_EXPORT_ENV="ALL,TMPDIR=${TMPDIR:-/tmp}"
    "$(type -P mpirun || echo mpirun)" -n $PLUMBLINE_RANKS --host $PLUMBLINE_SLOTS
    --map-by ppr:$PLUMBLINE_RANKS_PER_NODE:node --oversubscribe
    --bind-to ${OMPI_MCA_hwloc_base_binding_policy:-core:overload-allowed,if-supported}
    $PLUMBLINE_EXPORTS
  env: &as-root {OMPI_ALLOW_RUN_AS_ROOT: "1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1"}
  features:
    # An exclude list of btls fails in silence. UCX, the MTLs and these collectives bring their own
    # shared memory.
    shm-off: &openmpi-shm-off
      OMPI_MCA_pml: ob1
      OMPI_MCA_btl: self,tcp
      OMPI_MCA_coll: ^hcoll,ucc,sm,xhc
    async-progress: &openmpi-async-progress
      OMPI_MCA_btl_tcp_progress_thread: "1"
      OMPI_MCA_hwloc_base_binding_policy: none
    crowded:
      OMPI_MCA_rmaps_base_oversubscribe: "1"
      OMPI_MCA_hwloc_base_binding_policy: none
      OMPI_MCA_mpi_yield_when_idle: "1"
    lone-host: {OMPI_MCA_btl_tcp_if_include: lo}
    no-ssh: {OMPI_MCA_plm: isolated}

openmpi5:
  launch: >-
    "$(type -P mpirun || echo mpirun)" -n $PLUMBLINE_RANKS --host $PLUMBLINE_SLOTS
    --map-by ppr:$PLUMBLINE_RANKS_PER_NODE:node:oversubscribe
    --bind-to ${PRTE_MCA_hwloc_default_binding_policy:-${OMPI_MCA_hwloc_base_binding_policy:-core:overload-allowed:if-supported}}
    $PLUMBLINE_EXPORTS
  env: *as-root
  features:
    shm-off: *openmpi-shm-off
    async-progress: *openmpi-async-progress
    crowded:
      PRTE_MCA_rmaps_default_mapping_policy: ":oversubscribe"
      PRTE_MCA_hwloc_default_binding_policy: none
      OMPI_MCA_mpi_yield_when_idle: "1"
    lone-host: {OMPI_MCA_btl_tcp_if_include: lo}

# In the MPICH family, the layer underneath keeps using shared memory unless it is told too. Left to
# itself Hydra binds no rank, and each launch lands on other cores.
mpich:
  launch: &hydra-bound >-
    mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE
    -bind-to ${HYDRA_BINDING:-core}
  features:
    shm-off: &mpich-shm-off
      MPIR_CVAR_NOLOCAL: "1"
      UCX_TLS: ^sm
      PSM2_DEVICES: self,hfi
      PSM3_DEVICES: self,nic
      FI_EFA_ENABLE_SHM_TRANSFER: "0"
    async-progress: {MPIR_CVAR_ASYNC_PROGRESS: "1", HYDRA_BINDING: none}
    crowded: {HYDRA_BINDING: none}

mvapich2:
  launch: &hydra mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE
  features:
    shm-off: {MV2_USE_SHARED_MEM: "0", PSM2_DEVICES: "self,hfi"}
    async-progress: {MPICH_ASYNC_PROGRESS: "1", MV2_ENABLE_AFFINITY: "0"}
    crowded: {MV2_ENABLE_AFFINITY: "0"}

mvapich3:
  launch: *hydra
  features:
    shm-off: {<<: *mpich-shm-off, MVP_USE_SHARED_MEM: "0"}
    async-progress: {MPIR_CVAR_ASYNC_PROGRESS: "1", MVP_ENABLE_AFFINITY: "0"}
    crowded: {MVP_ENABLE_AFFINITY: "0"}

mvapich4:
  launch: *hydra-bound
  features:
    shm-off: {<<: *mpich-shm-off, MVP_NOLOCAL: "1"}
    async-progress: {MVP_ASYNC_PROGRESS: "1", MPIR_CVAR_ASYNC_PROGRESS: "1", HYDRA_BINDING: none}
    crowded: {HYDRA_BINDING: none}

intel:
  # Once it is given hosts, it would use ssh even inside a Slurm job.
  launch: >-
    ${SLURM_JOB_ID:+I_MPI_HYDRA_BOOTSTRAP=${I_MPI_HYDRA_BOOTSTRAP:-slurm}}
    mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE
  features:
    shm-off:
      I_MPI_FABRICS: ofi
      UCX_TLS: ^sm
      PSM2_DEVICES: self,hfi
      PSM3_DEVICES: self,nic
      FI_EFA_ENABLE_SHM_TRANSFER: "0"
    async-progress: {I_MPI_ASYNC_PROGRESS: "1"}
    crowded: {I_MPI_WAIT_MODE: "1", I_MPI_PIN: "0"}

# A launch on one node may use the adapter only if it is given a network of its own.
cray:
  launch: >-
    mpiexec -n $PLUMBLINE_RANKS --hosts $PLUMBLINE_HOSTS --ppn $PLUMBLINE_RANKS_PER_NODE
    --cpu-bind ${PALS_CPU_BIND:-core} ${MPICH_SINGLE_HOST_ENABLED:+--single-node-vni}
  launch_under:
    slurm: >-
      srun --nodes=$PLUMBLINE_NODE_COUNT --nodelist=$PLUMBLINE_NODES --ntasks=$PLUMBLINE_RANKS
      --ntasks-per-node=$PLUMBLINE_RANKS_PER_NODE --kill-on-bad-exit=1
  features:
    shm-off: {MPIR_CVAR_NOLOCAL: "1", MPICH_SINGLE_HOST_ENABLED: "0", SLURM_NETWORK: single_node_vni}
    async-progress: {MPICH_ASYNC_PROGRESS: "1", MPICH_MAX_THREAD_SAFETY: multiple, PALS_CPU_BIND: none}
    crowded: {PALS_CPU_BIND: none}

# Also for a probe that cannot say, because it is missing or lacks its libraries.
unknown:
  launch: mpiexec -n $PLUMBLINE_RANKS
  env: *as-root
