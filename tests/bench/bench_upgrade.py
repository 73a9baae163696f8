"""Upgrading ten million pair samples from format 1, beside SQLite's own rewrite of the same file."""

import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from support.costs import cost_of
from support.old_formats import restore_large
from support.site import Site

COUNT = 10_000_000


def size_of(site):
    return sum(file.stat().st_size for file in site.state.iterdir())


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        site = Site(folder)
        restore_large(site, COUNT, daily=30_000, nodes=10_000)
        needed = site.json("upgrade", "--dry-run")["needed_bytes"]
        peer = cost_of(["sqlite3", shutil.copy(site.state / "plumbline.db", folder), "VACUUM"])

        before = peak = size_of(site)
        upgrade = thread.submit(cost_of, site.argv("--log-level", "warning", "upgrade"))
        while not upgrade.done():
            # Shrinking comes after, and only where there is room for it.
            if site.sql("SELECT 1 FROM sqlite_master WHERE name = 'samples'"):
                peak = max(peak, size_of(site))
            time.sleep(0.2)
        cost = upgrade.result()
        assert site.sql("SELECT count(*) FROM sample_view WHERE day < 20400") == [(COUNT,)]
        print(f"{COUNT:,} samples: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.megabytes:.0f} MB; "
              f"VACUUM in sqlite3: {peer.seconds:.0f} s, {peer.cpu_seconds:.0f} s of CPU")
        print(f"  the file went from {before / 1e6:.0f} to {size_of(site) / 1e6:.0f} MB; it asked for "
              f"{needed / 1e6:.0f} MB free, and used {(peak - before) / 1e6:.0f}")


if __name__ == "__main__":
    main()
