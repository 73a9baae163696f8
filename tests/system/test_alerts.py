"""Alerts, from an incident to a real Alertmanager, a real mail server, and stand-ins for the rest."""

import json
import socket
import tarfile
import time

import pytest

from support.incidents import QUIET, amend, await_first_judging, database, insert, open_incident, resolve, update
from support.jobs import command_check, only_checks
from support.receivers import Alertmanager, Hook, MailServer
from support.site import wait_for

HOSTILE = "\"'<!channel> <b>&amp; *x* =?UTF-8?Q?x?= é\r\n.\r\nBcc: x@example.org $(touch owned) `touch owned`\x1b[2J"


@pytest.fixture
def start():
    servers = []

    def start_server(kind, *args, **options):
        servers.append(kind(*args, **options))
        return servers[-1]

    yield start_server
    for server in servers:
        server.close()


@pytest.fixture
def hook(start):
    return start(Hook)


def serve(site, **channels):
    site.configure({**QUIET, "notify": channels})
    daemon = site.serve()
    wait_for(lambda: len(site.sql("SELECT name FROM channels")) == len(channels), "the channels to open")
    await_first_judging(site)
    return daemon


def settle(site):
    """Waits until every channel has looked at every event, and sent what it is going to."""
    wait_for(lambda: site.sql("SELECT min(cursor) FROM channels") == site.sql("SELECT max(id) FROM events")
             and not site.sql("SELECT 1 FROM deliveries WHERE state IN ('waiting', 'sending')"), "the outbox to empty")


class Everyone:
    """One channel of each kind."""

    def __init__(self, site, start):
        self.site = site
        self.webhook, self.slack, self.alertmanager = start(Hook), start(Hook), start(Hook)
        self.mail = start(MailServer)
        self.daemon = serve(
            site, webhook={"webhook": self.webhook.url}, slack={"slack": self.slack.url},
            alertmanager={"alertmanager": self.alertmanager.url},
            mail={"email": ["ops@example.org"], "smtp": self.mail.url},
            command={"command": 'cat >>input; printf "%s\\n" "$PLUMBLINE_SUBJECT" >>subjects'})

    def counts(self):
        return [len(self.webhook.messages), len(self.slack.messages), len(self.alertmanager.messages),
                len(self.mail.envelopes), len((self.site.folder / "subjects").read_text().splitlines())]


def test_alertmanager_shows_the_alert_firing_then_resolved(site, start, hook):
    alertmanager = start(Alertmanager, site.folder, hook)
    daemon = serve(site, am={"alertmanager": alertmanager.url})
    incident = open_incident(site, "n2", summary=HOSTILE)
    (alert,) = wait_for(alertmanager.alerts, "the alert")
    assert alert["labels"].items() >= {"severity": "warning", "culprit": "n2", "incident": "1"}.items()
    assert alert["annotations"]["summary"] == "WARNING n2: pairs 8 B latency +15%"
    assert alert["generatorURL"] == f"{daemon.url}/#/incident/1"
    assert hook.await_messages(1)[0]["status"] == "firing"

    update(site, incident, severity="critical")
    wait_for(lambda: [alert["labels"]["severity"] for alert in alertmanager.alerts()] == ["critical"], "the update")
    resolve(site, incident)
    wait_for(lambda: alertmanager.alerts() == [], "the alert to end")
    wait_for(lambda: any(message["status"] == "resolved" for message in hook.messages), "word of that")


def test_alertmanager_is_reminded_of_what_is_open(site, hook):
    daemon = serve(site, am={"alertmanager": hook.url})
    open_incident(site)
    settle(site)
    daemon.stop()
    site.serve()
    first, again = hook.await_messages(2)
    assert first[0]["labels"] == again[0]["labels"] and again[0]["endsAt"] >= first[0]["endsAt"]


def test_alertmanager_is_not_reminded_of_what_is_silenced(site, hook):
    def reminded_of():
        count = len(hook.messages)
        daemon = site.serve()
        alerts = hook.await_messages(count + 1)[count]
        daemon.stop()
        return [alert["labels"]["culprit"] for alert in alerts]

    daemon = serve(site, am={"alertmanager": hook.url})
    open_incident(site, "n1")
    open_incident(site, "n2")
    settle(site)
    daemon.stop()
    site.run("silence", "n1", "--for", "1h")
    assert reminded_of() == ["n2"]
    site.run("silence", "--clear", 1)
    assert reminded_of() == ["n1", "n2"]


def test_a_mail_leads_with_culprit_size_and_cause(site, start):
    server = start(MailServer)
    daemon = serve(site, mail={"email": ["a@example.org", "b@example.org"], "smtp": server.url})
    nodes = [f"cn{number}" for number in range(1, 2000, 2)]
    incident = open_incident(site, "leaf3", "critical", "switch", nodes=nodes,
                             causes=[{"type": "fact", "fact": "mlx5_0.firmware", "from": "28.39", "to": "28.40"}])
    resolve(site, incident)
    opened, resolved = server.await_mails(2)
    assert opened["Subject"] == ("[plumbline] CRITICAL leaf3: pairs 8 B latency +15%;"
                                 " likely cause: mlx5_0.firmware went from 28.39 to 28.40")
    assert server.envelopes[0].rcpt_tos == ["a@example.org", "b@example.org"]
    assert opened["Date"].datetime and opened["Message-ID"] != resolved["Message-ID"]
    assert opened["References"] == resolved["References"]
    body = opened.get_content()
    assert "Nodes (1000): cn[1,3," in body and "more" in body and len(body) < 1000
    assert body.index(f"{daemon.url}/#/incident/1") < body.index("Next: ibstat")
    assert resolved["Subject"].startswith("[plumbline] RESOLVED leaf3")


def test_an_address_that_is_refused_is_named_and_keeps_mail_from_no_other(site, start):
    server = start(MailServer)
    serve(site, mail={"email": ["a@example.org", "550@example.org", "b@example.org", "553@example.org"],
                      "smtp": server.url})
    resolve(site, open_incident(site))
    settle(site)
    assert [envelope.rcpt_tos for envelope in server.envelopes] == 2 * [["a@example.org", "b@example.org"]]
    assert "550@example.org (550), 553@example.org (553)" in str(site.json("status")["problems"])


@pytest.mark.parametrize("addresses", [["550@example.org"], ["a@example.org", "450@example.org"]])
def test_mail_is_kept_if_nobody_can_have_it_or_somebody_can_later(site, start, addresses):
    server = start(MailServer)
    serve(site, mail={"email": addresses, "smtp": server.url})
    open_incident(site)
    wait_for(lambda: addresses[-1] in str(site.sql("SELECT error FROM channels")), "the failure")
    assert site.sql("SELECT state FROM deliveries") == [("sending",)] and not server.envelopes


def test_a_mail_password_is_not_sent_in_clear(site, start):
    server = start(MailServer)
    site.configure({"notify": {"mail": {"email": "a@example.org", "smtp": server.url, "user": "u", "password": "p"}}})
    assert "STARTTLS" in site.run("notify", "test", status=2).stdout
    assert not server.envelopes


def test_hostile_text_stays_text_in_every_channel(site, start):
    everyone = Everyone(site, start)
    open_incident(site, HOSTILE[:50], summary=HOSTILE, next=[HOSTILE],
                  causes=[{"type": "mark", "mark": 1, "text": HOSTILE}])
    settle(site)
    assert everyone.webhook.messages[0]["incident"]["summary"] == HOSTILE
    assert json.loads((site.folder / "input").read_text())["incident"]["summary"] == HOSTILE
    assert everyone.alertmanager.messages[0][0]["annotations"]["description"] == HOSTILE

    (slack,) = everyone.slack.messages
    assert slack["mrkdwn"] is False and "<" not in slack["text"] and "&lt;b&gt;&amp;amp;" in slack["text"]
    (mail,) = everyone.mail.await_mails(1)
    assert mail["Bcc"] is None and everyone.mail.envelopes[0].rcpt_tos == ["ops@example.org"]
    assert max(map(len, everyone.mail.envelopes[0].content.splitlines())) <= 78
    for text in (mail["Subject"], mail.get_content(), slack["text"], (site.folder / "subjects").read_text()):
        assert "=?UTF-8?Q?x?= é" in text and "$(touch owned)" in text
        assert "\x1b" not in text and "\nBcc" not in text
    assert not list(site.folder.rglob("owned"))


def test_a_thousand_incidents_at_once_are_one_digest_and_their_end_another(site, start):
    everyone = Everyone(site, start)

    def skip_the_lull():
        wait_for(lambda: site.sql("SELECT count(*) FROM deliveries WHERE state = 'waiting'") == [(5000,)], "the storm")
        with database(site) as db:
            db.execute("UPDATE deliveries SET time = time - 10000000 WHERE state = 'waiting'")
        settle(site)

    incidents = []
    for wave in range(10):
        with database(site) as db:
            incidents += [insert(db, f"n{100 * wave + number}") for number in range(100)]
    skip_the_lull()
    with database(site) as db:
        for incident in incidents:
            amend(db, incident, "resolved", state="resolved")
    skip_the_lull()
    assert everyone.counts() == [2] * 5
    assert len(everyone.webhook.messages[0]["digest"]) == 1000
    text = everyone.slack.messages[0]["text"]
    assert text.startswith("1000 incidents opened") and "n[0-999]" in text and len(text) < 1500


def test_a_power_cut_of_a_thousand_nodes_is_at_most_three_messages(site, start):
    def sweeps(name, hours, result):
        start_s = time.time() - 40 * 3600
        rows = [f"{time.strftime('%FT%TZ', time.gmtime(start_s + 3600 * hour))},pairs,latency,8,us,"
                f"n{node},n{(node + hour) % 1000},{result(node, hour)}\n" for hour in hours for node in range(1000)]
        return site.write(name, "time,check,metric,bytes,unit,node,peer,value,outcome\n" + "".join(rows))

    def measure(path):
        """Imported samples send no alert, so all are made to look live before they are judged."""
        site.run("import", "--no-judge", path)
        with database(site) as db:
            db.execute("UPDATE sample_blocks SET import = 0, import_bits = NULL, run = 1")
        site.run("import", site.write("nudge.csv", f"time,check,metric,value,unit\n2026-01-01,{path.stem},m,1,us\n"))
        daemon = site.serve()
        settle(site)
        daemon.stop()

    def healthy(node, hour):
        return f"{1.5 + 0.01 * (node * hour % 7)},ok"

    site.run("import", sweeps("before.csv", range(1, 21), healthy))
    everyone = Everyone(site, start)
    everyone.daemon.stop()
    measure(sweeps("cut.csv", range(21, 27), lambda *_: ",timed_out"))
    measure(sweeps("after.csv", range(27, 40), healthy))
    assert [message["event"] for message in everyone.webhook.messages] == ["opened", "resolved"]
    assert set(everyone.webhook.messages[0]["incident"]["nodes"]) >= {f"n{node}" for node in range(1000)}
    webhook, slack, _, mail, command = everyone.counts()
    assert webhook == slack == mail == command == 2
    # Each start of the daemon also reminds Alertmanager of that one alert.
    assert len({str(alert["labels"]) for message in everyone.alertmanager.messages for alert in message}) == 1


@pytest.mark.threads
def test_slack_is_left_alone_for_as_long_as_it_asks(site, hook):
    hook.refusals = [(429, {"Retry-After": "2"})]
    serve(site, chat={"slack": hook.url})
    open_incident(site, "n1")
    open_incident(site, "n2")
    assert [message["text"].split(":")[0] for message in hook.await_messages(2)] == ["WARNING n1", "WARNING n2"]
    refused, retried, following = (attempt[0] for attempt in hook.attempts)
    assert retried - refused >= 2 and following - retried >= 1


def test_retries_keep_their_order_and_their_ids_through_a_crash(site, hook):
    hook.is_down = True
    daemon = serve(site, ops={"webhook": hook.url})
    resolve(site, open_incident(site, "n1"))
    open_incident(site, "n2")
    wait_for(lambda: "ops" in str(site.json("status")["problems"]), "status to show the dead channel")
    daemon.kill()
    hook.is_down = False
    site.serve()
    assert hook.events(3) == [("opened", "n1"), ("resolved", "n1"), ("opened", "n2")]
    assert hook.attempts[0][2]["event_id"] == hook.messages[0]["event_id"]
    wait_for(lambda: "ops" not in str(site.json("status")["problems"]), "status to clear")


def test_a_channel_that_hangs_delays_no_other(site, hook):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        serve(site, deaf={"webhook": f"http://127.0.0.1:{deaf.getsockname()[1]}", "timeout": "10m"},
              ops={"webhook": hook.url})
        resolve(site, open_incident(site))
        assert hook.events(2) == [("opened", "n1"), ("resolved", "n1")]


def test_each_channel_has_its_least_severity(site, start, hook):
    pager = start(Hook)
    serve(site, all={"webhook": hook.url, "min_severity": "info"},
          pager={"webhook": pager.url, "min_severity": "critical"})
    resolve(site, open_incident(site, "n1", "info"))
    growing = open_incident(site, "n2")
    settle(site)
    update(site, growing, severity="critical")
    settle(site)
    assert hook.events(4) == [("opened", "n1"), ("resolved", "n1"), ("opened", "n2"), ("updated", "n2")]
    assert pager.events(1) == [("opened", "n2")]


def test_ack_and_accept_record_who_and_why(site, hook):
    daemon = serve(site, ops={"webhook": hook.url})
    incident = open_incident(site)
    settle(site)
    site.run("ack", 1, "--reason", "cable ordered")
    update(site, incident, summary="It has grown.")
    settle(site)
    timeline = daemon.post("accept", id=1, reason="as good as it gets", who="night shift")["incident"]["timeline"]
    assert hook.events(2) == [("opened", "n1"), ("resolved", "n1")]
    assert hook.messages[1]["incident"]["state"] == "accepted"
    actions = {line["event"]: line for line in timeline}
    assert actions["acked"]["who"] and actions["acked"]["text"] == "cable ordered"
    assert actions["accepted"]["who"] == "night shift (HTTP from 127.0.0.1)"
    assert "is not open" in site.refuses("ack", 1)
    assert "no incident 9" in site.refuses("accept", 9)


def test_an_incident_that_outlasts_its_silence_is_told_then(site, hook):
    serve(site, ops={"webhook": hook.url})
    site.run("silence", "n[1-2]", "--for", "1h", "--reason", "recabling")
    resolve(site, open_incident(site, "n1"))
    open_incident(site, "n2")
    open_incident(site, "wider", nodes=["n2", "n3"])
    assert hook.events(1) == [("opened", "wider")]
    assert "recabling" in site.run("silence", "--list").stdout

    site.run("silence", "n2", "--for", "500ms")
    site.run("silence", "--clear", 1)
    settle(site)
    assert hook.events(2) == [("opened", "wider"), ("opened", "n2")]


def test_no_secret_shows_anywhere(site, hook):
    hook.is_down = True
    site.env["SITE_PASSWORD"] = "SECRET0"
    site.configure({**only_checks(env=command_check("env; echo value 1")), "notify": {
        "a": {"webhook": f"{hook.url}/SECRET1", "token": {"file": str(site.write("token", "SECRET2\n"))}},
        "b": {"slack": {"file": str(site.write("url", f"\ufeff{hook.url}/SECRET3\r\n"))}},
        "c": {"alertmanager": hook.url, "user": "u", "password": "SECRET4"},
        "d": {"command": "echo SECRET5 >&2; exit 1"}}})
    daemon = site.serve("--log-level", "debug")
    site.run("run")
    open_incident(site, site.json("nodes")["nodes"][0]["name"], check="env", metric="value")
    wait_for(lambda: len(site.sql("SELECT 1 FROM channels WHERE error LIKE '%503%' OR error LIKE '%status 1'")) == 4,
             "every channel to fail")
    assert "Bearer SECRET2" in [headers["Authorization"] for _, headers, _ in hook.attempts]

    site.run("incidents", 1, "--bundle", "bundle.tar")
    site.run("report", "report.html")
    with tarfile.open(site.folder / "bundle.tar") as bundle:
        assert any("/runs/" in name for name in bundle.getnames())
    shown = [path.read_bytes() for path in (*site.state.rglob("*"), daemon.log_path, site.folder / "bundle.tar",
                                            site.folder / "report.html") if path.is_file() and path.name != "token"]
    shown += [daemon.request(path)[2] for path in ("/metrics", "/healthz", "/api/v1/status", "/api/v1/config")]
    shown += [site.run(*words, status=(0, 1)).stdout.encode()
              for words in (["config"], ["--json", "config"], ["status"])]
    for text in shown:
        assert b"SECRET" not in text and daemon.token.encode() not in text


def test_the_test_command_says_which_channel_fails_and_why(site, hook):
    site.configure({"notify": {"good": {"webhook": hook.url}, "bad": {"command": "echo no such list >&2; exit 3"}}})
    lines = site.run("notify", "test", status=2).stdout.splitlines()
    assert "delivered" in lines[1] and "status 3: no such list" in lines[2]
    assert "Nothing is wrong" in hook.messages[0]["incident"]["summary"]
    site.run("notify", "test", "good")
