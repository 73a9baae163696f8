"""The lab with Slurm's accounting: slurmdbd and MariaDB, both on its head node."""

import subprocess

from support.lab import Lab
from support.site import wait_for

SLURMDBD_CONF = """
DbdHost=head
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
PidFile={folder}/slurmdbd.pid
LogFile={folder}/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
"""


class AccountingLab(Lab):
    database = None

    def start_controller(self):
        if not self.database:
            self.start_database()
            self.start_accounting()
        super().start_controller()

    def start_database(self):
        """An empty folder will do for a server that checks no passwords."""
        (self.folder / "mysql").mkdir()
        socket = f"--socket={self.folder}/mysql.socket"
        self.database = subprocess.Popen(
            [*self.prefix(), "mariadbd", "--no-defaults", "--user=root", f"--datadir={self.folder}/mysql", socket,
             "--skip-grant-tables", "--bind-address=127.0.0.1", "--innodb-flush-log-at-trx-commit=0",
             "--innodb-log-file-size=8M", "--innodb-lock-wait-timeout=900", f"--log-error={self.folder}/mysql.log"],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: "alive" in self.slurm("mariadb-admin", "--no-defaults", socket, "ping", check=False),
                 "MariaDB", interval=0.2)

    def start_accounting(self):
        conf = self.folder / "slurmdbd.conf"
        conf.write_text(SLURMDBD_CONF.format(folder=self.folder))
        conf.chmod(0o600)
        with (self.folder / "slurm.conf").open("a") as slurm:
            slurm.write("AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=head\n"
                        f"AccountingStoragePass={self.folder}/munge.socket\n")
        self.slurm("slurmdbd")
        wait_for(lambda: "Cluster" in self.slurm("sacctmgr", "list", "cluster", check=False), "slurmdbd",
                 interval=0.2)

    def close(self):
        if self.database:
            self.database.kill()
            self.database.wait()
        super().close()
