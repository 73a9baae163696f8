"""An upgrade keeps incidents with their ids, acks and accepts, and neither repeats nor swallows an alert."""

import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from support.jobs import alerts, only_checks
from support.site import ROOT, wait_for
from support.sweeps import import_rows, incidents

PAIRS = {"pattern": ["latency:8", "bandwidth:1MiB"], "layout": "pairs", "scope": "nodes",
         "contrasts": {"port-rate": {"against": "port-rate", "metric": "bandwidth", "at_least": "99%"}}}
NODES = [f"cn{number}" for number in range(1, 13)]
SLOW = {"cn3": 1.4, "cn5": 2, "cn6": 1.7}
# Channel `ops` has heard of all but the last.
STORED = [(1, "default", "contrast", "open", False), (3, "cn2", "slow", "resolved", False),
          (4, "cn8", "hardware", "open", False), (6, "cn3", "slow", "accepted", False),
          (8, "cn5", "slow", "open", True), (10, "cn6", "slow", "open", False)]


def load(site, *statements):
    site.configure({**only_checks(pairs=PAIRS), "notify": {"ops": {"command": "cat >>alerts"}}})
    site.state.mkdir()
    with closing(sqlite3.connect(site.state / "plumbline.db")) as db:
        db.executescript(";".join([(ROOT / "tests/databases/incidents-1.sql").read_text(), *statements]))
    site.run("pause")


def brief(site):
    return [tuple(incident[key] for key in ("id", "culprit", "kind", "state", "acked"))
            for incident in incidents(site) if incident["culprit"] != "plumbline"]


def heard(site):
    """All that the daemon has sent, once it has judged and has nothing more to send."""
    daemon = site.serve()
    wait_for(lambda: site.sql("SELECT 1 FROM judge_state WHERE key LIKE 'evidence/%'")
             and site.sql("SELECT cursor FROM channels") == site.sql("SELECT max(id) FROM events")
             and not site.sql("SELECT 1 FROM deliveries WHERE state IN ('waiting', 'sending')"), "an empty outbox")
    daemon.stop()
    return [(alert["event"], alert["incident"]["id"]) for alert in alerts(site)
            if alert["incident"]["culprit"] != "plumbline"]


def measure(site, days, slow):
    rows = []
    for sweep in range(4 * days[0], 4 * days[-1] + 4):
        draw, time = random.Random(sweep), f"{datetime(2026, 2, 28) + timedelta(hours=6 * sweep):%FT%TZ}"
        for order in [draw.sample(NODES, len(NODES)) for _ in range(2)]:
            for a, b in zip(order[::2], order[1::2]):
                by = max(slow.get(a, 1), slow.get(b, 1)) * draw.gauss(1, 0.015)
                rows += [f"{time},pairs,default,2,2,1,{a},{b},{result}" for result in
                         (f"latency,8,us,{1.5 * by:.4f}", f"bandwidth,1048576,MB/s,{22900 / by:.0f}")]
    import_rows(site, "time,check,stack,node_count,ranks,threads,node,peer,metric,bytes,unit,value", rows)


PRUNED = ["DELETE FROM samples", "DELETE FROM sample_peers"]


@pytest.mark.parametrize("statements", [[], PRUNED], ids=["whole", "pruned"])
def test_only_the_unsent_alert_is_sent_and_later_each_end(site, statements):
    load(site, *statements)
    assert brief(site) == STORED
    assert heard(site) == [("opened", 10)]
    assert alerts(site)[0]["event_id"] == 10
    assert brief(site) == STORED

    measure(site, range(10, 14), SLOW)
    site.run("rejudge")
    assert brief(site) == STORED
    assert incidents(site)[4]["change"] in (pytest.approx(1, abs=0.1), pytest.approx(-0.5, abs=0.03))

    measure(site, range(14, 18), {"cn3": SLOW["cn3"]})
    assert sorted(heard(site)) == [("opened", 10), ("resolved", 8), ("resolved", 10)]


def test_an_open_incident_that_was_never_told_is_told(site):
    load(site, "DELETE FROM deliveries WHERE incident = 10", "UPDATE events SET told = NULL WHERE incident = 10")
    assert heard(site) == [("opened", 10)]


def test_a_node_that_was_accepted_is_news_when_it_gets_worse(site):
    load(site)
    measure(site, range(10, 14), SLOW | {"cn3": 2 * SLOW["cn3"]})
    assert brief(site) == [*STORED, (brief(site)[-1][0], "cn3", "slow", "open", False)]
