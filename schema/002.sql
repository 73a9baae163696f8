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
