# The OSU micro-benchmarks between pairs of nodes. Copy the checks into plumbline.yaml, and have the
# stack's set-up lines put the programs on PATH. The launch lines are for MPICH, MVAPICH and Intel
# MPI; for Open MPI, see mpi4py.yaml. Their output is a known format, so they need no `metrics`.
checks:
  osu-latency:
    command: >-
      mpiexec -n 2 -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE osu_latency -m 8:8 -i 200 -x 20
    scope: nodes
    layout: pairs
    every: 1d
    timeout: 1m
  osu-bandwidth:
    command: >-
      mpiexec -n 2 -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE
      osu_bw -m 1048576:1048576 -i 5
    scope: nodes
    layout: pairs
    every: 1d
    timeout: 1m
