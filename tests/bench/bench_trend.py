"""Questions about history: on a million pair samples beside plain SQLite and Prometheus, and then
on ten times as many, a year of 10,000 nodes."""

import csv
import datetime
import http.client
import itertools
import json
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.parse
from contextlib import closing, contextmanager

from support.site import BUILD, Site, wait_for

ROUNDS = 9
NODE = "cn00500"

PLAIN_TREND = """SELECT substr(time, 1, 10) AS day, avg(value), min(value), max(value), count(*)
                 FROM samples WHERE metric = 'latency' GROUP BY day"""
SLOWEST_PAIRS = "SELECT node, peer, avg(value) AS us FROM {} WHERE {} GROUP BY node, peer ORDER BY us DESC LIMIT 10"
PROMETHEUS_TREND = "quantile(0.5, quantile_over_time(0.5, latency_us[1d]))"


@contextmanager
def simulated_site(*options):
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        subprocess.run([BUILD / "tests/sim/sim_fabric", "--now", "--healthy", "--measures", "1", *options,
                        folder], check=True, stdout=subprocess.DEVNULL)
        # Judged now and with nothing to measure, the daemon has only the questions to work on.
        site.configure({"builtin_checks": False})
        site.run("import", "facts.csv", "samples.csv", timeout=900)
        with closing(site):
            yield site


def fetch(url):
    """Returns a call that gets the URL, each time with another start, so that no cache answers."""
    parts = urllib.parse.urlsplit(url)
    calls = itertools.count()

    def get():
        target = f"{parts.path}?{parts.query}".replace("NONCE", f"2001-01-01T00:00:{next(calls):02}Z")
        with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
            connection.request("GET", target)
            response = connection.getresponse()
            body = response.read()
        assert response.status == 200, body
        return body

    return get


def command(*argv):
    return lambda: subprocess.run(argv, check=True, stdout=subprocess.PIPE).stdout


def race(*contenders, rounds=ROUNDS):
    """The median time of each call in ms, taken in turns."""
    times = [[] for _ in contenders]
    for _ in range(rounds):
        for taken, contender in zip(times, contenders):
            started = time.perf_counter()
            contender()
            taken.append(1000 * (time.perf_counter() - started))
    return [statistics.median(taken) for taken in times]


def write_openmetrics(site):
    """A series for each node, since one for each pair would have half a million, and one more with
    the pairs that have NODE at either end. Returns the span."""
    seconds, series = {}, {}
    with open(site.folder / "samples.csv") as samples:
        for row in csv.DictReader(samples):
            if row["time"] not in seconds:
                moment = datetime.datetime.fromisoformat(row["time"].replace("Z", "+00:00"))
                seconds[row["time"]] = int(moment.timestamp())
            if row["value"]:
                point = seconds[row["time"]], row["value"]
                series.setdefault(f'latency_us{{node="{row["node"]}"}}', []).append(point)
                if NODE in (row["node"], row["peer"]):
                    series.setdefault("history_us", []).append(point)
    with open(site.folder / "metrics.txt", "w") as out:
        for name, points in sorted(series.items()):
            # Prometheus keeps one value for each millisecond, and a sweep gives a node up to three.
            for number, (second, value) in enumerate(sorted(points)):
                out.write(f"{name} {value} {second + number * 0.002:.3f}\n")
        out.write("# EOF\n")
    return min(seconds.values()), max(seconds.values())


@contextmanager
def prometheus(site):
    """Yields the URLs of the daily fleet trend and of NODE's history on a Prometheus that holds the site's samples."""
    first, last = write_openmetrics(site)
    data = site.folder / "prometheus"
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=5000h",
                    site.folder / "metrics.txt", data], check=True, stdout=subprocess.DEVNULL)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = "127.0.0.1:%d" % free.getsockname()[1]
    log = site.folder / "prometheus.log"
    with log.open("w") as errors:
        server = subprocess.Popen(["prometheus", f"--config.file={site.write('prometheus.yml', '{}')}",
                                   f"--storage.tsdb.path={data}", "--storage.tsdb.retention.time=10y",
                                   f"--web.listen-address={address}"], stderr=errors)
    try:
        wait_for(lambda: "Server is ready" in log.read_text(), "Prometheus")
        query = {"query": PROMETHEUS_TREND, "start": first, "end": last, "step": "1d"}
        yield (f"http://{address}/api/v1/query_range?{urllib.parse.urlencode(query)}",
               f"http://{address}/api/v1/query?query=history_us%5B1y%5D&time={last + 60}")
    finally:
        server.terminate()
        server.wait()


def beside_plain_sqlite(site):
    plain = site.folder / "plain.db"
    command("sqlite3", plain, f".import --csv {site.folder / 'samples.csv'} samples",
            "CREATE INDEX by_node ON samples (node, time); CREATE INDEX by_peer ON samples (peer, time)")()
    ours, theirs = race(command(*site.argv("--json", "trend", "pairs")), command("sqlite3", plain, PLAIN_TREND),
                        rounds=5)
    print(f"  fleet trend, command line: {ours:.1f} ms; sqlite3: {theirs:.0f} ms; "
          f"{theirs / ours:.0f} times as fast (target: 10)")
    day = int(time.time()) // 86400 - 7
    ours, theirs = race(
        command("sqlite3", site.state / "plumbline.db", SLOWEST_PAIRS.format("sample_view", f"day >= {day}")),
        command("sqlite3", plain, SLOWEST_PAIRS.format("samples", f"time >= date({day} * 86400, 'unixepoch')")),
        rounds=5)
    print(f"  last week's slowest pairs, sample_view: {ours:.0f} ms; a plain table: {theirs:.0f} ms")


def beside_prometheus(site, api):
    with prometheus(site) as (url, history_url):
        trend, peer = fetch(f"{api}/trend?check=pairs&since=NONCE"), fetch(url)
        days = len(json.loads(trend())["series"][0]["points"])
        assert abs(len(json.loads(peer())["data"]["result"][0]["values"]) - days) <= 2
        ours, theirs = race(trend, peer)
        print(f"  fleet trend, HTTP: {ours:.1f} ms; Prometheus: {theirs:.0f} ms; "
              f"{theirs / ours:.0f} times as fast (target: 5)")
        (history, count), peer = node_history(api), fetch(history_url)
        assert len(json.loads(peer())["data"]["result"][0]["values"]) > 0.99 * count
        ours, theirs = race(history, peer, rounds=51)
        print(f"  one node's {count:,} samples, HTTP: {ours:.1f} ms (target: 4); Prometheus: {theirs:.1f} ms")


def node_history(api):
    """Returns a call that gets it, and the number of its samples."""
    history = fetch(f"{api}/trend?check=pairs&nodes={NODE}&since=NONCE")
    return history, len(json.loads(history())["series"][0]["points"])


def describe(site, shape):
    points = [point for series in site.json("trend", "pairs")["series"] for point in series["points"]]
    print(f"{sum(point['count'] + point['failed'] for point in points):,} pair samples, {shape}")


def million_samples():
    with simulated_site("--nodes", "1000", "--days", "112") as site:
        describe(site, "112 days of 1,000 nodes")
        beside_plain_sqlite(site)
        api = f"{site.serve().url}/api/v1"
        beside_prometheus(site, api)


def ten_million_samples():
    with simulated_site("--nodes", "10000", "--days", "365", "--sweeps-per-day", "2") as site:
        describe(site, "a year of 10,000 nodes")
        site.run("mark", "recabled", "--time", "100d")
        api = f"{site.serve().url}/api/v1"
        print(f"  fleet trend, HTTP: {race(fetch(f'{api}/trend?since=NONCE'))[0]:.1f} ms (target: under 50 ms)")
        history, count = node_history(api)
        print(f"  one node's {count:,} samples, HTTP: {race(history, rounds=51)[0]:.1f} ms")
        for question in ("measures", "changes", "map", "matrix", f"node {NODE}", "curves", "compare mark:1",
                         "compare time:..100d time:100d..", "distribution --measure 1",
                         "compare nodes:cn[00001-05000] nodes:cn[05001-05064]", "report report.html",
                         "why --nodes cn[00001-05000] --since 3d --until 2d",
                         "trend --nodes cn[00001-05000] --points 400"):
            (taken,) = race(lambda: site.run("--json", *question.split(), status=(0, 1)), rounds=3)
            print(f"  {question}: {taken:.0f} ms (target: well within the second that a view may take)")


if __name__ == "__main__":
    million_samples()
    ten_million_samples()
