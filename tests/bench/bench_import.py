"""Import and export: a million pair samples beside `sqlite3 .import`, then ten times as many, and
what a bulk import does to a daemon beside it."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager

from support.costs import cost_of, median_cost
from support.site import BUILD, Site, wait_for

ROUNDS = 9
COLUMNS = "time,check,metric,value,unit,bytes,node,peer"
PLAIN_TABLE = ('CREATE TABLE samples (time TEXT, "check" TEXT, metric TEXT, value REAL, unit TEXT, bytes INTEGER, '
               "node TEXT, peer TEXT)")
PLAIN_INDEXES = "CREATE INDEX by_node ON samples (node, time); CREATE INDEX by_peer ON samples (peer, time)"


@contextmanager
def site_with_samples(nodes):
    """Yields a site, its CSV file and their number. The file has only the columns that a site would
    keep, so that the plain table pays for no others."""
    with tempfile.TemporaryDirectory() as folder, closing(Site(folder)) as site:
        subprocess.run([BUILD / "tests/sim/sim_fabric", "--now", "--healthy", "--measures", "1", "--days", "112",
                        "--nodes", str(nodes), folder], check=True, stdout=subprocess.DEVNULL)
        count = 0
        with open(f"{folder}/samples.csv") as full, open(f"{folder}/pairs.csv", "w") as out:
            header = next(full).strip().split(",")
            kept = [header.index(name) for name in COLUMNS.split(",")]
            print(COLUMNS, file=out)
            for cells in (line.rstrip("\n").split(",") for line in full):
                if cells[header.index("value")]:
                    count += 1
                    print(",".join([cells[index] for index in kept]), file=out)
        os.remove(f"{folder}/samples.csv")
        yield site, f"{folder}/pairs.csv", count


def fresh_import(site, path):
    shutil.rmtree(site.state, ignore_errors=True)
    return cost_of(site.argv("import", "--no-judge", path))


def beside_plain_sqlite(site, path, count):
    plain = site.folder / "plain.db"
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(fresh_import(site, path))
        plain.unlink(missing_ok=True)
        theirs.append(cost_of(["sqlite3", plain, PLAIN_TABLE, f".import --csv --skip 1 {path} samples", PLAIN_INDEXES]))
    # Of neighbouring runs, because the machine's speed drifts.
    ratios = [plain_run.seconds / run.seconds for run, plain_run in zip(ours, theirs)]
    ours, theirs = median_cost(ours), median_cost(theirs)
    print(f"  import: {ours.seconds:.2f} s; sqlite3: {theirs.seconds:.2f} s; {statistics.median(ratios):.2f} times "
          f"as fast, from {min(ratios):.2f} to {max(ratios):.2f} (target: 1.5)")
    print(f"  CPU time: {ours.cpu_seconds:.2f} s; sqlite3: {theirs.cpu_seconds:.2f} s")
    size, plain_size = sum(file.stat().st_size for file in site.state.iterdir()), plain.stat().st_size
    print(f"  file: {size / count:.0f} bytes a sample; sqlite3: {plain_size / count:.0f}; "
          f"{size / plain_size:.2f} of the size (target: 0.5)")
    return ours


def show_scale(name, cost, count):
    print(f"  {name}: {cost.seconds:.1f} s, {1e6 * cost.cpu_seconds / count:.2f} us of CPU a sample, "
          f"{cost.megabytes:.0f} MB (target: linear, under 100 MB)")


def beside_the_daemon(site, path):
    def runs():
        return site.sql("SELECT count(*) FROM runs")[0][0]

    shutil.rmtree(site.state)
    site.configure({"builtin_checks": False, "checks": {"tick": {"command": "true", "every": "1s"}}})
    site.serve()
    before, waits = wait_for(runs, "a first run"), []
    importing = subprocess.Popen(site.argv("import", "--no-judge", path), stdout=subprocess.DEVNULL)
    began = time.perf_counter()
    while importing.poll() is None:
        started = time.perf_counter()
        site.run("mark", "during the import")
        waits.append(1000 * (time.perf_counter() - started))
        time.sleep(0.1)
    assert importing.returncode == 0
    print(f"  meanwhile: the daemon measured {runs() - before} times in {time.perf_counter() - began:.0f} s; "
          f"{len(waits)} marks took {statistics.median(waits):.0f} ms, at worst {max(waits):.0f} ms (target: 200)")


def main():
    with site_with_samples(1000) as (site, path, count):
        print(f"{count:,} pair samples of 1,000 nodes")
        show_scale("import", beside_plain_sqlite(site, path, count), count)
        show_scale("export", cost_of(site.argv("export")), count)
    with site_with_samples(10000) as (site, path, count):
        print(f"{count:,} pair samples of 10,000 nodes")
        show_scale("import", fresh_import(site, path), count)
        show_scale("export", cost_of(site.argv("export")), count)
        beside_the_daemon(site, path)


if __name__ == "__main__":
    main()
