"""Databases as earlier versions wrote them."""

import sqlite3
from contextlib import closing

from support.site import ROOT

FIXTURES = sorted((ROOT / "tests/databases").glob("format-*.sql"))

# Live and imported pairs with four values of six digits, among them failures and named runs.
# The copies for the peers are of the true size, and are never read.
MORE_SAMPLES = """
    WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n + 1 < :count)
    INSERT INTO samples
    SELECT 1, 19000 + n / :daily, CASE WHEN n % 997 THEN 1 + n % :daily * :nodes / :daily ELSE 0 END,
           noise % 86400, n % :daily, noise % 1000000, (n % 997 > 0) * (1 + noise % :nodes), n % 4, n % 101 = 0,
           n / :daily % 2,
           CASE WHEN n / :daily % 2 = 0 THEN 1000 + n WHEN n % 7 THEN 'sweep ' || (n % 9) END,
           CASE WHEN n % 101 THEN (100000 + noise % 50021) / 1e5 END, (100000 + noise % 9973) / 1e5,
           CASE WHEN n % 5 THEN (150000 + noise % 500009) / 1e5 END, (200000 + noise % 799999) / 1e4
    FROM (SELECT n, n * 2654435761 % 4294967291 AS noise FROM counted)"""
PEERS = """INSERT INTO sample_peers SELECT measure, day, peer, import, zeroblob(16 * count(*)) FROM samples
           WHERE day < 20400 AND peer GROUP BY measure, day, peer, import"""
ROLLUPS = """
    INSERT INTO rollups SELECT measure, '', day, count(median), count(*) - count(median), day * 86400000000,
                               (day + 1) * 86400000000 - 1, 1.25, 0.1, 1, 1, 1.5, 1.5, 0
    FROM samples WHERE day < 20400 GROUP BY measure, day"""


def restore(site, fixture):
    site.state.mkdir()
    with closing(sqlite3.connect(site.state / "plumbline.db")) as db:
        db.executescript(f"{fixture.read_text()}\nPRAGMA journal_mode = WAL")


def restore_large(site, count, daily, nodes):
    """The fixture of format 1, after so many more samples."""
    restore(site, FIXTURES[0])
    with closing(sqlite3.connect(site.state / "plumbline.db")) as db, db:
        db.executemany("INSERT OR IGNORE INTO nodes (id, name) VALUES (?, ?)",
                       [(number, f"n{number}") for number in range(1, nodes + 1)])
        db.execute(MORE_SAMPLES, {"count": count, "daily": daily, "nodes": nodes})
        db.execute(PEERS)
        db.execute(ROLLUPS)
