"""From a real check that turns slow to the alert, through the daemon."""

import pytest

from support.receivers import Hook
from support.site import wait_for
from support.sweeps import import_pairs, incidents

# Each run takes its level from the file `level`, and adds it to `ran`. The file `once` slows one run.
COMMAND = """level=$(cat once 2>/dev/null || cat level); rm -f once; echo $level >>ran
echo "took $((level + $(wc -l <ran) % 3)) us" """


class Watched:
    def __init__(self, site):
        self.site = site
        self.hook = Hook()
        site.write("ran", "")
        self.set_level(100)
        metrics = {"runtime": {"match": "took ([0-9]+)", "unit": "us", "better": "lower"}}
        site.configure({"builtin_checks": False, "notify": {"ops": {"webhook": self.hook.url}},
                        "checks": {"app": {"command": COMMAND, "every": "1s", "launches": 1, "metrics": metrics}}})

    def set_level(self, level, name="level"):
        self.site.write("next", str(level)).rename(self.site.folder / name)

    def await_runs(self, count):
        wait_for(lambda: self.site.sql("SELECT count(*) FROM sample_view")[0][0] >= count, f"{count} runs", 300)

    def runs_between(self, first, last):
        query = "SELECT count(*) FROM sample_view WHERE time BETWEEN ? AND ?"
        return self.site.sql(query, first, last)[0][0]


@pytest.mark.threads
def test_a_doubling_is_told_once_and_so_is_its_end(site):
    watched = Watched(site)
    hook = watched.hook
    daemon = site.serve()
    watched.await_runs(8)
    watched.set_level(200, "once")
    watched.await_runs(13)
    assert incidents(site) == [] and hook.attempts == []

    hook.is_down = True
    watched.set_level(200)
    wait_for(lambda: hook.attempts, "an attempt to deliver")
    daemon.kill()
    site.serve()
    hook.is_down = False
    (opened,) = hook.await_messages(1)
    assert opened["incident"]["change"] == pytest.approx(1, abs=0.1)
    assert watched.runs_between(opened["incident"]["began"], opened["incident"]["confirmed"]) <= 10

    watched.set_level(100)
    _, resolved = hook.await_messages(2)
    ((last_slow,),) = site.sql("SELECT max(time) FROM sample_view WHERE value > 150")
    assert watched.runs_between(last_slow, resolved["incident"]["resolved"]) <= 10
    told = [(message["event"], message["incident"]["id"]) for message in hook.messages]
    assert told == [("opened", 1), ("resolved", 1)]
    assert hook.attempts[0][2]["event_id"] == opened["event_id"]
    hook.close()


def test_imported_samples_send_no_alert_when_the_daemon_judges_them(site):
    site.configure({"builtin_checks": False, "notify": {"ops": {"command": "true"}}})
    site.serve()
    import_pairs(site, range(30), lambda sweep, node: 1.5 if node == "n05" and sweep >= 20 else 1, "--no-judge")
    wait_for(lambda: incidents(site), "the daemon to judge")
    assert site.sql("SELECT event, told FROM events") == [("opened", None)]
