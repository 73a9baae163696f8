# nccl-tests' allreduce between pairs of GPU nodes, with a rank for each of four GPUs. The program
# exits with an error if its results are wrong.
groups:
  gpu: {nodes: "gpu[01-16]", submit_args: [--partition=gpu, --gpus-per-node=4]}
checks:
  nccl-allreduce:
    command: >-
      srun --nodes=$PLUMBLINE_NODE_COUNT --nodelist=$PLUMBLINE_NODES --ntasks=$PLUMBLINE_RANKS
      --ntasks-per-node=$PLUMBLINE_RANKS_PER_NODE --kill-on-bad-exit=1
      all_reduce_perf -b 1G -e 1G -g 1
    groups: [gpu]
    scope: nodes
    layout: pairs
    rounds: 2
    ranks_per_node: 4
    every: 1d
    timeout: 3m
