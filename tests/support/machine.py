"""A throwaway copy of this machine, to install plumbline on as root."""

import os
import re
import subprocess
from contextlib import contextmanager

from support.site import DIRECT, ROOT

VERSION = (ROOT / "VERSION").read_text().strip()
# No build here is timed. With the same flags, all but the first of each version come from ccache.
BUILD_ENV = {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}", "HOME": os.environ["HOME"], "LANG": "C.UTF-8",
             "CFLAGS": "-O0", "CPPFLAGS": "", "CCACHE_SLOPPINESS": "locale", "DEB_BUILD_OPTIONS": "noopt noautodbgsym",
             **{name: value for name, value in os.environ.items() if name.lower().startswith(("npm_", "node_"))}}

PRIVATE_SYSTEM = """
mount -t tmpfs tmpfs /run
for folder in etc usr var; do
    mkdir /run/$folder.upper /run/$folder.work
    mount -t overlay overlay -o lowerdir=/$folder,upperdir=/run/$folder.upper,workdir=/run/$folder.work /$folder
done
echo ready
exec cat
"""


def ccache_beside(folder):
    return {"CCACHE_DIR": os.environ.get("CCACHE_DIR", str(folder.parent / "ccache"))}


class Machine:
    """This machine, except that what is written to /etc, /usr and /var is seen by nobody else."""

    def __init__(self, folder):
        self.folder = folder
        self.env = BUILD_ENV | ccache_beside(folder)
        self.keeper = subprocess.Popen(["unshare", "--mount", "sh", "-ec", PRIVATE_SYSTEM],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.keeper.stdout.readline() == b"ready\n", "these tests need root, to mount"
        self.enter = ["nsenter", "--mount", "--target", str(self.keeper.pid)]

    def shell(self, script):
        done = subprocess.run([*self.enter, "bash", "-ec", f"cd {self.folder}\n{script}"], env=self.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=900)
        assert done.returncode == 0, done.stdout[-5000:]
        return done.stdout

    @contextmanager
    def serving(self, user, group, home):
        """Runs the installed daemon as the unit would, and gives the way to ask it."""
        daemon = subprocess.Popen([*self.enter, "setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups",
                                   "plumbline", "serve", "--listen", "127.0.0.1:0"],
                                  env={"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": home},
                                  stdout=subprocess.PIPE, text=True)
        try:
            url = re.search(r"http://[\d.:]+", daemon.stdout.readline())[0]
            yield lambda path: DIRECT.open(url + path).read().decode()
        finally:
            daemon.terminate()
            assert daemon.wait(timeout=60) == 0

    def close(self):
        self.keeper.communicate()
