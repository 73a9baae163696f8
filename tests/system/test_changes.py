"""`changes` and `mark`."""

import pytest

from support.history import UPGRADE_DAY, at, cluster_in, load


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return cluster_in(tmp_path_factory.mktemp("history"))


def test_a_rollout_is_one_change_and_a_first_sighting_none(cluster):
    mark, rollout = cluster.json("changes")["changes"]
    assert (mark["id"], mark["text"], mark["nodes"]) == (1, "new firmware", None)
    assert (rollout["fact"], rollout["from"], rollout["to"]) == ("firmware", "1", "2")
    assert (rollout["nodes"], rollout["node_count"]) == ("cn[01-16]", 16)
    assert (rollout["time"], rollout["until"]) == (at(UPGRADE_DAY, minutes=-15), at(UPGRADE_DAY))
    assert cluster.json("changes", "--nodes", "cn03")["changes"][1]["nodes"] == "cn03"
    assert cluster.json("changes", "--since", at(11)) == {"total": 0, "changes": []}
    assert "No recorded change matches" in cluster.run("changes", "--since", at(11)).stdout
    assert "1 older change left out" in cluster.run("changes", "--limit", 1).stdout


def test_a_mark_can_be_deleted_and_its_id_is_not_used_again(site):
    assert "r[1-2]" in site.run("mark", "recabled \x1b[31m", "--nodes", "r[1-2]").stderr
    assert site.sql("SELECT name FROM nodes") == []
    assert "\x1b" not in site.run("changes").stdout
    assert site.json("changes", "--nodes", "r2")["total"] == 1
    assert site.json("changes", "--nodes", "r3")["total"] == 0
    site.run("mark", "delete", 1)
    assert site.json("changes")["changes"] == []
    assert "no mark 1" in site.refuses("mark", "delete", 1)
    assert site.json("mark", "again")["id"] == 2


def test_a_mark_follows_a_renamed_node(site):
    load(site, "one.csv", "time,check,metric,value,unit,node", [f"{at()},c,latency,1,us,old"])
    site.run("mark", "reseated", "--nodes", "old")
    site.run("nodes", "rename", "old", "new")
    assert site.json("changes")["changes"][0]["nodes"] == "new"
