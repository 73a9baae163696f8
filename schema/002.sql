-- The second format. Times are Unix microseconds. Text that does not apply is ''.

--------------------------------------------------------------------------------------------- fabric

---------------------------------------------------------------------------------------------- nodes

-- What the scheduler must be told of a node: see model/cluster.h.
ALTER TABLE nodes ADD COLUMN island TEXT NOT NULL DEFAULT '';
ALTER TABLE nodes ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE nodes ADD COLUMN cpus INTEGER NOT NULL DEFAULT 0;
ALTER TABLE nodes ADD COLUMN memory_bytes INTEGER NOT NULL DEFAULT 0;

----------------------------------------------------------------------------------------------- jobs

-- Actions that were asked for with a `retry_key`: see api/retry.h.
CREATE TABLE retry_keys (
    action TEXT NOT NULL,
    key    TEXT NOT NULL,
    made   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    PRIMARY KEY (action, key)
) WITHOUT ROWID;

ALTER TABLE wishes RENAME TO old_wishes;
CREATE TABLE wishes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    time       INTEGER NOT NULL,
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    nodes      TEXT NOT NULL, -- names, separated by spaces
    component  TEXT NOT NULL, -- or the name of a switch or link
    reason     TEXT NOT NULL,
    UNIQUE (check_name, stack, nodes, component)
);
INSERT INTO wishes SELECT id, time, check_name, stack, nodes, '', reason FROM old_wishes;
DROP TABLE old_wishes;

-- The pairs that the planner chose, as a:b, separated by spaces.
ALTER TABLE jobs ADD COLUMN pairs TEXT NOT NULL DEFAULT '';

-- See store/resumed_nodes.h.
ALTER TABLE requests ADD COLUMN resume INTEGER NOT NULL DEFAULT 0;
CREATE TABLE resumed_nodes (
    request INTEGER NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    node    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (request, node)
) WITHOUT ROWID;

-------------------------------------------------------------------------------------------- samples

-- A day of one measure: for one group on one class of path, or (group '' and path 0) for the fleet.
ALTER TABLE rollups RENAME TO old_rollups;
CREATE TABLE rollups (
    measure    INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    day        INTEGER NOT NULL,
    path       INTEGER NOT NULL,
    count      INTEGER NOT NULL, -- of values
    failures   INTEGER NOT NULL,
    first_us   INTEGER NOT NULL,
    last_us    INTEGER NOT NULL,
    median     REAL,
    spread     REAL,
    min        REAL,
    p10        REAL,
    p90        REAL,
    max        REAL,
    sealed     INTEGER NOT NULL DEFAULT 0, -- its samples were pruned, so it is never made again
    PRIMARY KEY (measure, group_name, day, path)
) WITHOUT ROWID;
-- Days whose samples are gone keep their figures under the unknown path, and the others are made
-- again. Samples without nodes were in no group.
INSERT INTO rollups
SELECT measure, group_name, day, 0, count, failures, first_us, last_us,
       median, spread, min, p10, p90, max, sealed
FROM old_rollups;
INSERT INTO rollups
SELECT measure, 'default', day, 0, count, failures, first_us, last_us,
       median, spread, min, p10, p90, max, 0
FROM old_rollups
GROUP BY measure, day
HAVING count(*) = 1;
INSERT OR IGNORE INTO stale_rollups (measure, day, edition)
SELECT measure, day, 0 FROM old_rollups WHERE group_name = '' AND NOT sealed;
DROP TABLE old_rollups;

---------------------------------------------------------------------------------------------- facts

-- The last report that was taken from the inbox for each node.
CREATE TABLE node_reports (
    node       INTEGER PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    time_us    INTEGER NOT NULL,
    boot_id    TEXT NOT NULL
);

-- Where each error counter stood in that report.
CREATE TABLE counter_totals (
    node  INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    name  TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (node, name)
) WITHOUT ROWID;

-------------------------------------------------------------------------------------------- judging

--------------------------------------------------------------------------------------------- alerts

-- Time that no cycle saw pass: see cycle/clock.h.
CREATE TABLE clock_jumps (
    from_us INTEGER NOT NULL,
    to_us   INTEGER NOT NULL
);
