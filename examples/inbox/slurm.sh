#!/bin/sh
# Install this on each node as /etc/slurm/plumbline-facts.sh, with mode 755, and add to slurm.conf:
#
#     HealthCheckProgram=/etc/slurm/plumbline-facts.sh
#     HealthCheckInterval=300
#     HealthCheckNodeState=ANY,CYCLE
#
# It also serves as an Epilog. Where you have either already, add the last line to yours.

/usr/bin/plumbline-facts --inbox /home/plumbline/inbox || true
