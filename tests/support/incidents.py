"""Incidents written straight into the database, as the judge would, to test what becomes of them."""

import json
import sqlite3
import time
from contextlib import closing, contextmanager

from support.site import wait_for

QUIET = {"builtin_checks": False}


def await_first_judging(site):
    """A new daemon's first pass ends any incident that no sample bears out, as none of these is."""
    wait_for(lambda: site.sql("SELECT 1 FROM judge_state"), "the judge's first pass")


@contextmanager
def database(site):
    if not (site.state / "plumbline.db").exists():
        site.run("token")
    with closing(sqlite3.connect(site.state / "plumbline.db", timeout=30)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def add_event(db, incident, event):
    db.execute("INSERT INTO events (incident, time, event, who, text, severity, told) VALUES (?, ?, ?, '', ?, ?, ?)",
               (incident["id"], time.time_ns() // 1000, event, incident["summary"], incident["severity"],
                json.dumps(incident)))


def insert(db, node="n1", severity="warning", scope="node", told=True, **fields):
    incident = {"state": "open", "severity": severity, "kind": "slow", "scope": scope, "culprit": node,
                "nodes": [node], "check": "pairs", "metric": "latency", "bytes": 8, "change": 0.15,
                "confirmed": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
                "summary": f"{node} has 15% higher 8 B latency.", "next": ["ibstat"], "causes": [], **fields}
    incident["id"] = db.execute(
        "INSERT INTO incidents (state, severity, kind, scope, culprit, change, began, confirmed, summary, next,"
        " check_name, stack, variant, metric, rail, bytes, node_count, ranks, threads, unit, better)"
        " VALUES ('open', :severity, :kind, :scope, :culprit, :change, :now, :now, :summary, '[]',"
        " :check, 'default', '', :metric, '', 8, 2, 2, 1, 'us', 'lower')",
        {**incident, "now": time.time_ns() // 1000}).lastrowid
    for name in incident["nodes"]:
        db.execute("INSERT OR IGNORE INTO nodes (name) VALUES (?)", (name,))
        db.execute("INSERT INTO incident_nodes SELECT ?, id FROM nodes WHERE name = ?", (incident["id"], name))
    if told:
        add_event(db, incident, "opened")
    return incident


def amend(db, incident, event, **fields):
    incident |= fields
    db.execute("UPDATE incidents SET state = :state, severity = :severity WHERE id = :id", incident)
    add_event(db, incident, event)


def open_incident(site, *args, **fields):
    with database(site) as db:
        return insert(db, *args, **fields)


def update(site, incident, **fields):
    with database(site) as db:
        amend(db, incident, "updated", **fields)


def resolve(site, incident):
    with database(site) as db:
        amend(db, incident, "resolved", state="resolved")
