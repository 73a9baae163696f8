-- The second format. Times are Unix microseconds. Text that does not apply is ''.
--
-- Part 1 makes the tables, and part 2 fills them from those of format 1, in one transaction. The
-- samples follow in many, and part 3 then gives plain SQL its view of them.
--
-- SQLite is not asked to enforce REFERENCES. Each delete in store/ takes its dependent rows along.

-- ======================================================================================== 1. Tables

----------------------------------------------------------------------------------------------- nodes

-- The leaf of a node's default rail, where a dump shows it.
ALTER TABLE nodes ADD COLUMN leaf TEXT NOT NULL DEFAULT '';

-- What the scheduler must be told of a node: see model/cluster.h.
ALTER TABLE nodes ADD COLUMN island TEXT NOT NULL DEFAULT '';
ALTER TABLE nodes ADD COLUMN host TEXT NOT NULL DEFAULT '';
ALTER TABLE nodes ADD COLUMN cpus INTEGER NOT NULL DEFAULT 0;
ALTER TABLE nodes ADD COLUMN memory_bytes INTEGER NOT NULL DEFAULT 0;

--------------------------------------------------------------------------------------------- fabric

-- The configured or the scheduler's topology, as topology.conf. Only changes are stored.
CREATE TABLE topologies (
    time_us INTEGER PRIMARY KEY,
    text    TEXT NOT NULL
);

-- What the fabric's own tools have shown: see model/subnet.h. Ids have no gaps.
CREATE TABLE devices (
    id          INTEGER PRIMARY KEY,
    guid        INTEGER NOT NULL,
    card_guid   INTEGER NOT NULL,
    description TEXT NOT NULL,
    lid         INTEGER NOT NULL,
    port        INTEGER NOT NULL, -- an adapter's; 0 for a switch
    host        TEXT NOT NULL,
    rail        TEXT NOT NULL,
    node        INTEGER REFERENCES nodes
);

CREATE TABLE cables (
    id           INTEGER PRIMARY KEY,
    a            INTEGER NOT NULL, -- a device
    a_port       INTEGER NOT NULL,
    b            INTEGER NOT NULL,
    b_port       INTEGER NOT NULL,
    since_us     INTEGER NOT NULL,
    until_us     INTEGER,
    is_successor INTEGER NOT NULL
);

-- Only changes are stored. Each came between before_us and time_us.
CREATE TABLE link_states (
    cable     INTEGER NOT NULL,
    time_us   INTEGER NOT NULL,
    before_us INTEGER NOT NULL,
    rate      TEXT NOT NULL, -- '' while it is down
    best      TEXT NOT NULL,
    PRIMARY KEY (cable, time_us)
) WITHOUT ROWID;

CREATE TABLE routes (
    time_us INTEGER NOT NULL,
    switch  INTEGER NOT NULL,
    ports   BLOB, -- a byte for each device: the port that leads to it, or 0
    PRIMARY KEY (time_us, switch)
);

-- Where each error counter stood in the latest dump, if above zero.
CREATE TABLE port_counts (
    cable   INTEGER NOT NULL,
    side    INTEGER NOT NULL, -- 0 for the cable's a, 1 for its b
    counter TEXT NOT NULL,
    value   INTEGER NOT NULL,
    PRIMARY KEY (cable, side, counter)
) WITHOUT ROWID;

-- How far a counter rose between two dumps.
CREATE TABLE link_errors (
    time_us   INTEGER NOT NULL,
    cable     INTEGER NOT NULL,
    side      INTEGER NOT NULL,
    counter   TEXT NOT NULL,
    rise      INTEGER NOT NULL,
    before_us INTEGER NOT NULL,
    dump      INTEGER NOT NULL,
    PRIMARY KEY (time_us, cable, side, counter)
) WITHOUT ROWID;

CREATE TABLE fabric_changes (
    time_us   INTEGER NOT NULL,
    name      TEXT NOT NULL,
    fact      TEXT NOT NULL,
    component TEXT NOT NULL,
    cable     INTEGER,
    node      INTEGER,
    old_value TEXT NOT NULL,
    new_value TEXT NOT NULL,
    PRIMARY KEY (time_us, name, fact)
) WITHOUT ROWID;

-- See model/defect.h.
CREATE TABLE defects (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    component    TEXT NOT NULL,
    name         TEXT NOT NULL,
    cable        INTEGER,
    node         INTEGER,
    kind         TEXT NOT NULL,
    value        TEXT NOT NULL,
    former       TEXT NOT NULL,
    last_good_us INTEGER NOT NULL,
    since_us     INTEGER NOT NULL,
    until_us     INTEGER,
    severity     TEXT NOT NULL,
    imported     INTEGER NOT NULL,
    a            TEXT NOT NULL, -- the lower end
    a_guid       INTEGER NOT NULL,
    a_port       INTEGER NOT NULL,
    b            TEXT NOT NULL,
    b_guid       INTEGER NOT NULL,
    b_port       INTEGER NOT NULL
);

-- The dumps that changed something.
CREATE TABLE dumps (
    time_us INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    import  INTEGER NOT NULL, -- 0 if collected here
    PRIMARY KEY (time_us, kind)
) WITHOUT ROWID;

CREATE TABLE fabric_sources (
    kind    TEXT PRIMARY KEY,
    seen_us INTEGER NOT NULL, -- the latest dump
    dumps   INTEGER NOT NULL
) WITHOUT ROWID;

-- One row: see store/fabric.h.
CREATE TABLE fabric_stamps (
    graph   INTEGER NOT NULL,
    defects INTEGER NOT NULL
);
INSERT INTO fabric_stamps VALUES (0, 0);

----------------------------------------------------------------------------------------------- jobs

-- The island of its nodes, and the pairs that the planner chose, as a:b,c:d.
ALTER TABLE jobs ADD COLUMN island TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN pairs TEXT NOT NULL DEFAULT '';

-- Actions that were asked for with a `retry_key`: see store/retry_keys.h.
CREATE TABLE retry_keys (
    action TEXT NOT NULL,
    key    TEXT NOT NULL,
    made   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    PRIMARY KEY (action, key)
) WITHOUT ROWID;

-- The latest job with a pair over each link or suspect switch, or that loaded a leaf's uplinks.
CREATE TABLE crossings (
    component TEXT NOT NULL,
    loaded    INTEGER NOT NULL,
    job       INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    PRIMARY KEY (component, loaded)
) WITHOUT ROWID;

-- See store/resumed_nodes.h.
ALTER TABLE requests ADD COLUMN resume INTEGER NOT NULL DEFAULT 0;
CREATE TABLE resumed_nodes (
    request INTEGER NOT NULL REFERENCES requests (id),
    node    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (request, node)
) WITHOUT ROWID;

-------------------------------------------------------------------------------------------- samples

-- Up to 1,024 samples of one measure and day: see store/sample_block.h. Each field of a sample is
-- the column of that name plus a number from NAME_bits, which holds `count` numbers of equal width,
-- lowest bit first, or is NULL if all are 0.
CREATE TABLE sample_blocks (
    id             INTEGER PRIMARY KEY,
    measure        INTEGER NOT NULL,
    day            INTEGER NOT NULL, -- since 1970, in UTC
    layer          INTEGER NOT NULL, -- 0, or more for copies of pairs as their peers see them
    last_subject   INTEGER NOT NULL,
    last_us        INTEGER NOT NULL,
    count          INTEGER NOT NULL,
    subject        INTEGER NOT NULL, -- a node, minus a node set, or 0
    second         INTEGER NOT NULL, -- of the day
    micro          INTEGER NOT NULL,
    peer           INTEGER NOT NULL, -- a node, or 0
    kind           INTEGER NOT NULL, -- 3 bits of path, 3 of outcome, and 1 for each missing value
    import         INTEGER NOT NULL, -- 0 if measured here
    run            INTEGER NOT NULL, -- a number, minus the position of a name in run_names, or 0
    median,                          -- these four are whole numbers, but in a block of one sample
    min,
    p99,
    max,
    median_divisor REAL NOT NULL,    -- by which each gives its value exactly
    min_divisor    REAL NOT NULL,
    p99_divisor    REAL NOT NULL,
    max_divisor    REAL NOT NULL,
    subject_bits   BLOB,
    second_bits    BLOB,
    micro_bits     BLOB,
    peer_bits      BLOB,
    kind_bits      BLOB,
    import_bits    BLOB,
    run_bits       BLOB,
    median_bits    BLOB,
    min_bits       BLOB,
    p99_bits       BLOB,
    max_bits       BLOB,
    run_names      BLOB              -- each ends with a zero byte
);
-- With the first subject, it tells which blocks hold a node without reading any.
CREATE INDEX sample_blocks_in_order
ON sample_blocks (measure, day, layer, last_subject, last_us, id, subject);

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

---------------------------------------------------------------------------------------- facts, marks

-- The switch that a mark is about. The nodes that were under it are in mark_nodes.
ALTER TABLE marks ADD COLUMN switch TEXT NOT NULL DEFAULT '';

-- The last report that was taken from the inbox for each node.
CREATE TABLE node_reports (
    node       INTEGER PRIMARY KEY REFERENCES nodes,
    time_us    INTEGER NOT NULL,
    boot_id    TEXT NOT NULL
);

-- Where each error counter stood in that report.
CREATE TABLE counter_totals (
    node  INTEGER NOT NULL REFERENCES nodes,
    name  TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (node, name)
) WITHOUT ROWID;

-------------------------------------------------------------------------------------------- judging

-- See model/finding.h. A factor is how many times as slow. Unlike judge_state, these are kept when
-- the judge changes, and when their samples are pruned.
CREATE TABLE findings (
    id              INTEGER PRIMARY KEY,
    incident        INTEGER NOT NULL,
    measure         INTEGER NOT NULL, -- 0 for hardware
    kind            TEXT NOT NULL,
    severity        TEXT NOT NULL DEFAULT 'info',
    culprit         TEXT NOT NULL,    -- its kind
    name            TEXT NOT NULL,
    value           TEXT NOT NULL,
    group_name      TEXT NOT NULL DEFAULT '',
    mark            INTEGER,
    from_path       INTEGER NOT NULL,
    members         TEXT NOT NULL,    -- NODE or NODE:SINCE:UNTIL, separated by spaces
    factor          REAL NOT NULL,
    first_factor    REAL NOT NULL,
    former_factor   REAL NOT NULL DEFAULT 1,
    share           REAL NOT NULL,
    measured        REAL,
    yardstick       REAL,
    last_good       INTEGER,
    began           INTEGER NOT NULL,
    confirmed       INTEGER,          -- NULL for a suspect
    ended           INTEGER,
    closed          INTEGER,
    judged          INTEGER NOT NULL,
    live            INTEGER NOT NULL DEFAULT 0,
    bad_jobs        INTEGER NOT NULL DEFAULT 0,
    failed_run      INTEGER,
    launches        INTEGER NOT NULL DEFAULT 0,
    slow_launches   INTEGER NOT NULL DEFAULT 0,
    failed_launches INTEGER NOT NULL DEFAULT 0,
    worst_factor    REAL NOT NULL DEFAULT 1,
    jobs            BLOB,             -- struct job_value, for each of the latest
    subject         TEXT NOT NULL DEFAULT '',
    found           TEXT NOT NULL DEFAULT '',
    expected        TEXT NOT NULL DEFAULT '',
    stands_apart    INTEGER NOT NULL DEFAULT 0, -- from a wider fault that was found later
    some_nodes      INTEGER NOT NULL DEFAULT 0, -- of its group, and not the group as a whole
    shown           INTEGER                     -- by when it had surely begun
);
CREATE INDEX findings_by_incident ON findings (incident);
CREATE INDEX findings_by_close ON findings (closed);

-- What the judge would like measured.
ALTER TABLE wishes RENAME TO old_wishes;
CREATE TABLE wishes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    time       INTEGER NOT NULL,
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    nodes      TEXT NOT NULL, -- names, separated by spaces
    component  TEXT NOT NULL DEFAULT '', -- or the name of a switch or link
    reason     TEXT NOT NULL,
    UNIQUE (check_name, stack, nodes, component)
);

-- What is expected of like samples: see model/level.h.
CREATE TABLE levels (
    measure    INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    peer_group TEXT NOT NULL,
    path       INTEGER NOT NULL,
    slowness   REAL,
    spread     REAL,
    first_us   INTEGER NOT NULL,
    live       INTEGER NOT NULL,
    jobs       BLOB, -- struct job_slowness, for each of the latest
    PRIMARY KEY (measure, group_name, peer_group, path)
);

-- When `verify` found a node well that had an incident.
CREATE TABLE clearances (
    time_us INTEGER NOT NULL,
    node    INTEGER NOT NULL,
    PRIMARY KEY (time_us, node)
) WITHOUT ROWID;

-- One row, which tells the judge that facts are new whoever stored them. Hardware facts are known
-- by the ends of their names, as in store/facts.c.
CREATE TABLE fact_stamps (
    facts    INTEGER NOT NULL,
    hardware INTEGER NOT NULL
);
INSERT INTO fact_stamps VALUES (0, 0);
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    UPDATE fact_stamps
    SET facts = facts + 1,
        hardware = hardware
                   + (substr(new.name, -4) IN ('rate', 'peed', 'idth', 'tate', 'link', 'path'));
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    UPDATE fact_stamps SET facts = facts + 1, hardware = hardware + 1;
END;
CREATE TRIGGER counter_added AFTER INSERT ON counters BEGIN
    UPDATE fact_stamps SET hardware = hardware + 1;
END;

------------------------------------------------------------------------------------------- the clock

-- Time that no cycle saw pass: see cycle/clock.h.
CREATE TABLE clock_jumps (
    from_us INTEGER NOT NULL,
    to_us   INTEGER NOT NULL
);

-- ============================================================================ 2. What format 1 held

-- The switch of each node becomes a topology that has always held.
INSERT INTO topologies
SELECT 0, group_concat(line, '')
FROM (SELECT 'SwitchName=' || replace(replace(replace(switch, ' ', '_'), '#', '_'), '=', '_')
             || ' Nodes=' || group_concat(name) || char(10) AS line
      FROM nodes WHERE switch <> '' AND state <> 'unlisted' GROUP BY switch)
GROUP BY 'all';

INSERT INTO wishes SELECT id, time, check_name, stack, nodes, '', reason FROM old_wishes;
DROP TABLE old_wishes;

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

-- Each incident that rests on samples becomes a finding in every measure that its evidence lists,
-- and a contrast in its worst. The last week of each is judged again, for its figures. The evidence
-- is cut up as text, since SQLite may have been built without JSON.
WITH RECURSIVE
standing AS (
    SELECT *, CASE state WHEN 'resolved' THEN resolved END AS ended,
           substr(evidence, instr(evidence, '"after":') + 8, 32) AS after_text,
           substr(evidence, instr(evidence, '"contrast":{"name":"') + 20) AS contrast_text,
           substr(evidence, instr(evidence, '"against":"') + 11) AS against_text,
           substr(evidence, instr(evidence, '"yardstick":') + 12, 32) AS yardstick_text
    FROM incidents LEFT JOIN incident_causes ON incident = id AND rank = 0
    WHERE watch IS NULL AND measure IS NOT NULL AND merged_into IS NULL AND began IS NOT NULL
      AND confirmed IS NOT NULL AND state IN ('open', 'accepted', 'resolved')
      AND kind IN ('slow', 'erratic', 'failing', 'setup', 'contrast')),
listed (id, worst, rest) AS (
    SELECT id, measure, evidence FROM standing WHERE kind != 'contrast'
    UNION ALL
    SELECT id, worst, substr(rest, instr(rest, '{"measure":') + 11)
    FROM listed WHERE instr(rest, '{"measure":')),
shown (id, shown_in, shift) AS (
    SELECT id, measure, change FROM standing
    UNION ALL
    SELECT id, CAST(rest AS INTEGER),
           nullif(CAST(substr(rest, instr(rest, '"change":') + 9, 32) AS REAL), 0)
    FROM listed WHERE CAST(rest AS INTEGER) NOT IN (0, worst)),
sized AS (
    SELECT standing.*, shown_in, shift, last_us,
           CASE WHEN shift IS NULL OR shift <= -1 THEN 8
                WHEN measures.better = 'higher' THEN 1 / (1 + shift) ELSE 1 + shift END AS factor
    FROM shown JOIN standing USING (id) JOIN measures ON measures.id = shown_in)
INSERT INTO findings (incident, measure, kind, severity, culprit, name, value, mark, from_path,
                      members, factor, first_factor, share, measured, yardstick, last_good, began,
                      confirmed, ended, closed, judged, live, subject, expected)
SELECT id, shown_in,
       CASE WHEN shown_in = measure THEN replace(kind, 'setup', 'failing')
            WHEN shift IS NULL THEN 'failing' WHEN kind = 'erratic' THEN kind ELSE 'slow' END,
       CASE kind WHEN 'contrast' THEN severity ELSE 'info' END,
       CASE WHEN kind = 'contrast' THEN 'stack' WHEN scope IN ('node', 'switch') THEN scope
            WHEN scope = 'group' THEN 'change' ELSE 'group' END,
       CASE WHEN kind = 'contrast' OR scope = 'switch' THEN culprit
            WHEN scope = 'group' THEN coalesce(fact, '') ELSE '' END,
       CASE scope WHEN 'group' THEN coalesce(new_value, '') ELSE '' END,
       CASE scope WHEN 'group' THEN mark END,
       CASE WHEN instr(summary, ' to other switches ') THEN 3 ELSE 0 END,
       coalesce((SELECT group_concat(node || CASE WHEN scope = 'group' THEN ':' || coalesce(
                     (SELECT max(time_us) FROM facts
                      WHERE facts.node = own.node AND name = fact AND value = new_value),
                     time, began) ELSE '' END, ' ')
                 FROM incident_nodes AS own WHERE own.incident = id), ''),
       factor, factor,
       CASE WHEN kind = 'erratic' OR (kind = 'failing' AND scope = 'stack') THEN 0.25 ELSE 1 END,
       CASE shown_in WHEN measure THEN nullif(CAST(after_text AS REAL), 0) END,
       CASE kind WHEN 'contrast' THEN CAST(yardstick_text AS REAL) END,
       last_good, began, confirmed, ended, ended,
       coalesce(ended, max(began - 1, coalesce(CASE state WHEN 'open' THEN judged ELSE last_us END, 0)
                                      - 604800000000)),
       EXISTS (SELECT 1 FROM events WHERE events.incident = sized.id AND told IS NOT NULL),
       CASE kind WHEN 'contrast' THEN substr(contrast_text, 1, instr(contrast_text, '"') - 1)
                 ELSE '' END,
       CASE kind WHEN 'contrast' THEN substr(against_text, 1, instr(against_text, '"') - 1)
                 ELSE '' END
FROM sized;

-- It would show only the samples that have not moved yet.
DROP VIEW sample_view;

-- Here store/repack.c moves the samples into blocks. store/schema.c looks for this line.

DROP TABLE samples;
DROP TABLE sample_peers;

-- ========================================================================== 3. Samples in plain SQL

-- For counting through a block.
CREATE TABLE numbers (n INTEGER PRIMARY KEY);
WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n < 1023)
INSERT INTO numbers SELECT n FROM counted;

-- Each block, once for each byte n of a number. SQL has no function for a byte's value, so that is
-- its place in `bytes`.
CREATE VIEW block_bytes AS
SELECT *,
       ifnull(length(subject_bits), 0) * 8 / count AS subject_width,
       ifnull(length(second_bits), 0) * 8 / count AS second_width,
       ifnull(length(peer_bits), 0) * 8 / count AS peer_width,
       ifnull(length(kind_bits), 0) * 8 / count AS kind_width,
       ifnull(length(import_bits), 0) * 8 / count AS import_width,
       ifnull(length(run_bits), 0) * 8 / count AS run_width,
       ifnull(length(median_bits), 0) * 8 / count AS median_width,
       ifnull(length(min_bits), 0) * 8 / count AS min_width,
       ifnull(length(p99_bits), 0) * 8 / count AS p99_width,
       ifnull(length(max_bits), 0) * 8 / count AS max_width,
       CAST(x'0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f' ||
            x'202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f' ||
            x'404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f' ||
            x'606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f' ||
            x'808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f' ||
            x'a0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebf' ||
            x'c0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedf' ||
            x'e0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff'
            AS BLOB) AS bytes
FROM sample_blocks CROSS JOIN numbers;

-- Sample i of each block. A field adds up the bytes that hold its bits, and costs nothing unless a
-- query names it. Each looks the block up anew, or GROUP BY would sort a copy of it for each sample.
CREATE VIEW packed_samples AS
SELECT block, measure, day, median_divisor, min_divisor, p99_divisor, max_divisor,
       (SELECT subject + ifnull(sum(
                   instr(bytes, substr(subject_bits, i * subject_width / 8 + n + 1, 1))
                   << 8 * n - i * subject_width % 8) & ~(-1 << subject_width), 0)
        FROM block_bytes WHERE id = block AND n < (subject_width + 14) / 8) AS subject,
       (SELECT second + ifnull(sum(
                   instr(bytes, substr(second_bits, i * second_width / 8 + n + 1, 1))
                   << 8 * n - i * second_width % 8) & ~(-1 << second_width), 0)
        FROM block_bytes WHERE id = block AND n < (second_width + 14) / 8) AS second,
       (SELECT peer + ifnull(sum(
                   instr(bytes, substr(peer_bits, i * peer_width / 8 + n + 1, 1))
                   << 8 * n - i * peer_width % 8) & ~(-1 << peer_width), 0)
        FROM block_bytes WHERE id = block AND n < (peer_width + 14) / 8) AS peer,
       (SELECT kind + ifnull(sum(
                   instr(bytes, substr(kind_bits, i * kind_width / 8 + n + 1, 1))
                   << 8 * n - i * kind_width % 8) & ~(-1 << kind_width), 0)
        FROM block_bytes WHERE id = block AND n < (kind_width + 14) / 8) AS kind,
       (SELECT import + ifnull(sum(
                   instr(bytes, substr(import_bits, i * import_width / 8 + n + 1, 1))
                   << 8 * n - i * import_width % 8) & ~(-1 << import_width), 0)
        FROM block_bytes WHERE id = block AND n < (import_width + 14) / 8) AS import,
       (SELECT run + ifnull(sum(
                   instr(bytes, substr(run_bits, i * run_width / 8 + n + 1, 1))
                   << 8 * n - i * run_width % 8) & ~(-1 << run_width), 0)
        FROM block_bytes WHERE id = block AND n < (run_width + 14) / 8) AS run,
       (SELECT median + ifnull(sum(
                   instr(bytes, substr(median_bits, i * median_width / 8 + n + 1, 1))
                   << 8 * n - i * median_width % 8) & ~(-1 << median_width), 0)
        FROM block_bytes WHERE id = block AND n < (median_width + 14) / 8) AS median,
       (SELECT min + ifnull(sum(
                   instr(bytes, substr(min_bits, i * min_width / 8 + n + 1, 1))
                   << 8 * n - i * min_width % 8) & ~(-1 << min_width), 0)
        FROM block_bytes WHERE id = block AND n < (min_width + 14) / 8) AS min,
       (SELECT p99 + ifnull(sum(
                   instr(bytes, substr(p99_bits, i * p99_width / 8 + n + 1, 1))
                   << 8 * n - i * p99_width % 8) & ~(-1 << p99_width), 0)
        FROM block_bytes WHERE id = block AND n < (p99_width + 14) / 8) AS p99,
       (SELECT max + ifnull(sum(
                   instr(bytes, substr(max_bits, i * max_width / 8 + n + 1, 1))
                   << 8 * n - i * max_width % 8) & ~(-1 << max_width), 0)
        FROM block_bytes WHERE id = block AND n < (max_width + 14) / 8) AS max
FROM (SELECT id AS block, n AS i, measure, day,
             median_divisor, min_divisor, p99_divisor, max_divisor
      FROM sample_blocks CROSS JOIN numbers ON n < count
      WHERE layer = 0);

-- For people with sqlite3 (docs/data.md). It keeps its columns, whatever the tables become.
CREATE VIEW sample_view AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', day * 86400 + second, 'unixepoch') AS time,
       day,
       check_name,
       metric,
       CAST(CASE WHEN NOT kind & 64 THEN median / median_divisor END AS REAL) AS value,
       unit,
       nullif(bytes, -1) AS bytes,
       (SELECT name FROM nodes WHERE id = subject) AS node,
       (SELECT name FROM nodes WHERE id = peer) AS peer,
       (SELECT group_concat(name) FROM node_set_members JOIN nodes ON id = node
        WHERE node_set = -subject) AS nodes,
       nullif(ranks, 0) AS ranks,
       nullif(threads, 0) AS threads,
       nullif(stack, '') AS stack,
       nullif(variant, '') AS variant,
       nullif(rail, '') AS rail,
       CASE WHEN import = 0 THEN run
            WHEN run < 0 THEN (SELECT printf('%s', substr(run_names, -packed_samples.run))
                               FROM sample_blocks WHERE id = block)
            ELSE CAST(nullif(run, 0) AS TEXT) END AS run,
       CASE kind >> 3 & 7 WHEN 0 THEN 'ok' WHEN 1 THEN 'timed_out' WHEN 2 THEN 'crashed'
                          WHEN 3 THEN 'corrupt' WHEN 4 THEN 'not_started' END AS outcome,
       CASE min(kind & 7, 3) WHEN 1 THEN 'same_node' WHEN 2 THEN 'same_switch'
                             WHEN 3 THEN 'across' END AS path,
       CAST(CASE WHEN NOT kind & 128 THEN min / min_divisor END AS REAL) AS min,
       CAST(CASE WHEN NOT kind & 256 THEN p99 / p99_divisor END AS REAL) AS p99,
       CAST(CASE WHEN NOT kind & 512 THEN max / max_divisor END AS REAL) AS max,
       nullif(import, 0) AS import,
       nullif(max((kind & 7) - 1, 0), 0) AS level
FROM measures CROSS JOIN packed_samples ON measure = measures.id;
