"""Listening beyond loopback, which only the lab's closed network makes safe to try."""

import pytest

from support.incidents import QUIET
from support.lab import ADDRESSES


@pytest.mark.untimed
def test_beyond_loopback_reads_need_the_token_unless_that_is_turned_off(lab, site):
    for http, expected in (({}, 401), ({"token_for_reads": False}, 200)):
        site.configure(lab.config(http=http, **QUIET))
        daemon = site.serve("--listen", f"{ADDRESSES['head']}:0")
        statuses = [daemon.request(path)[0] for path in ("/api/v1/status", "/metrics", "/healthz")]
        assert statuses == [expected, expected, 200]
        assert daemon.request("/metrics", headers={"Authorization": f"Bearer {daemon.token}"})[0] == 200
        assert daemon.request("/api/v1/pause", b"{}")[0] == 401
        daemon.stop()
