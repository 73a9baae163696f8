# A periodic hook for PBS Pro or OpenPBS. As root on the server:
#
#     qmgr -c "create hook plumbline event=exechost_periodic,freq=300,alarm=10"
#     qmgr -c "import hook plumbline application/x-python default pbs_hook.py"
#
# Under Torque, use slurm.sh as the MOM's $node_check_script.

import subprocess

import pbs

try:
    subprocess.call(["/usr/bin/plumbline-facts", "--inbox", "/home/plumbline/inbox",
                     "--node", pbs.get_local_nodename()])
except OSError as error:
    pbs.logmsg(pbs.LOG_DEBUG, "plumbline-facts: %s" % error)
pbs.event().accept()
