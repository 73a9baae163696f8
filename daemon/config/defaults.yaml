# What holds where the site's file is silent.

cluster:
  scheduler: direct
  spool_keep: 7d
  spool_max: 1GiB
  poll_every: 5s
  max_queued_jobs: 12
  max_job_nodes: 32
fabric:
  every: 10m
  timeout: 5m
http:
  listen: 127.0.0.1:7380
  query_timeout: 10s
drain:
  enabled: false
  max_nodes: 2
retention: forever
builtin_checks: true
groups: {}
stacks: {}
checks: {}
notify: {}
