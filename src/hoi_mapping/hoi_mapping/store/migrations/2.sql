-- What was recorded.

ALTER TABLE runs ADD COLUMN is_counted INTEGER NOT NULL DEFAULT 1;
ALTER TABLE runs ADD COLUMN map INTEGER NOT NULL DEFAULT 1;
-- Schema 1 recorded neither tracks nor watches, so the occupancy of its runs is unknown.
ALTER TABLE runs ADD COLUMN has_tracks INTEGER NOT NULL DEFAULT 0;
-- Recordings that state their own time are simultaneous where they overlap. Other runs are not.
ALTER TABLE runs ADD COLUMN is_dated INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET is_counted = 0 WHERE id NOT IN (SELECT id FROM counted_runs);
-- Schema 1 put a video's URL here, and with it any password that it did not know how to mask.
UPDATE runs SET recording = 'url' || id WHERE recording LIKE '%://%';
DROP VIEW counted_runs;
CREATE VIEW counted_runs AS SELECT * FROM runs WHERE is_counted;

ALTER TABLE episodes ADD COLUMN id TEXT;
ALTER TABLE episodes ADD COLUMN cameras TEXT;

CREATE TABLE tracks (
    minute INTEGER NOT NULL, run INTEGER NOT NULL, segments BLOB NOT NULL,
    PRIMARY KEY (minute, run)
);
CREATE TABLE watches (
    start_s REAL, run INTEGER, camera TEXT,
    end_s REAL NOT NULL,  -- in the same day of UTC
    sight INTEGER,  -- NULL while the camera gives no positions
    PRIMARY KEY (start_s, run, camera)
) WITHOUT ROWID;
CREATE TABLE sights (
    id INTEGER PRIMARY KEY,  -- a hash of the rest
    x_m REAL NOT NULL, y_m REAL NOT NULL, grid TEXT NOT NULL, cells BLOB NOT NULL
);

-- Summaries of the above, for the present zones. They are made again for each of `stale_days`.

CREATE TABLE stale_days (day INTEGER PRIMARY KEY);
WITH RECURSIVE spans (day, last) AS (
    SELECT CAST((start_s - 60) / 86400 AS INTEGER), CAST(end_s / 86400 AS INTEGER) FROM runs
    UNION SELECT day + 1, last FROM spans WHERE day < last)
INSERT OR IGNORE INTO stale_days SELECT day FROM spans;

CREATE TABLE days (
    day INTEGER PRIMARY KEY, visited_until_s REAL NOT NULL, names TEXT NOT NULL,
    occupancy BLOB NOT NULL, spent BLOB NOT NULL, episodes BLOB NOT NULL, visits BLOB NOT NULL
);
CREATE INDEX days_by_last_visit ON days (visited_until_s);
CREATE TABLE dwell_blocks (
    block INTEGER NOT NULL, layer TEXT NOT NULL, map INTEGER NOT NULL,
    seconds REAL NOT NULL, cells BLOB NOT NULL,
    PRIMARY KEY (block, layer, map)
);
-- `day` is in these keys because, in some time zones, an hour lies in two days of UTC.
CREATE TABLE hourly_occupancy (
    start_s INTEGER, zone TEXT, day INTEGER,
    peak INTEGER, person_s REAL, occupied_s REAL, watched_s REAL, covered_s REAL,
    visits INTEGER, stay_s REAL, unknown_s REAL,
    PRIMARY KEY (start_s, zone, day)
) WITHOUT ROWID;
CREATE TABLE hourly_use (
    start_s INTEGER, zone TEXT, activity TEXT, day INTEGER, duration_s REAL NOT NULL,
    PRIMARY KEY (start_s, zone, activity, day)
) WITHOUT ROWID;
CREATE TABLE zone_visits (
    start_s REAL, zone TEXT, run INTEGER, person INTEGER, end_s REAL NOT NULL,
    PRIMARY KEY (start_s, zone, run, person)
) WITHOUT ROWID;

-- The documented views.

CREATE VIEW occupancy AS
    SELECT zone, strftime('%Y-%m-%dT%H:%M:%SZ', start_s, 'unixepoch') AS start, start_s,
        CASE WHEN sum(watched_s) > 0 THEN max(peak) END AS peak,
        sum(person_s) / sum(watched_s) AS mean,
        CASE WHEN sum(watched_s) > 0 THEN sum(occupied_s) END AS occupied_s,
        CASE WHEN sum(watched_s) > 0 OR sum(unknown_s) = 0 THEN sum(watched_s) END AS watched_s,
        sum(occupied_s) / sum(watched_s) AS occupied_share,
        sum(covered_s) / sum(watched_s) AS coverage,
        CASE WHEN sum(watched_s) > 0 THEN sum(visits) END AS visits,
        sum(stay_s) / sum(visits) AS mean_stay_s
    FROM hourly_occupancy GROUP BY start_s, zone;
CREATE VIEW zone_use AS
    SELECT zone, strftime('%Y-%m-%dT%H:%M:%SZ', start_s, 'unixepoch') AS start, start_s,
        sum(duration_s) AS duration_s, activity,
        (SELECT nullif(sum(watched_s), 0) FROM hourly_occupancy AS hour
            WHERE hour.start_s = hourly_use.start_s AND hour.zone = hourly_use.zone) AS watched_s
    FROM hourly_use GROUP BY start_s, zone, activity;
CREATE VIEW visits AS
    SELECT zone, run, person, strftime('%Y-%m-%dT%H:%M:%fZ', start_s, 'unixepoch') AS start,
        start_s, end_s, end_s - start_s AS duration_s
    FROM zone_visits;
CREATE VIEW counted_episodes AS
    SELECT id, run, person, verb, object,
        strftime('%Y-%m-%dT%H:%M:%fZ', start_s, 'unixepoch') AS start,
        start_s, end_s, end_s - start_s AS duration_s, score, x_m, y_m, cameras
    FROM episodes WHERE +run IN (SELECT id FROM counted_runs);
CREATE VIEW camera_uptime AS
    SELECT camera, strftime('%Y-%m-%dT%H:%M:%fZ', start_s, 'unixepoch') AS start,
        start_s, end_s, end_s - start_s AS duration_s, sight IS NOT NULL AS is_placed
    FROM watches WHERE +run IN (SELECT id FROM counted_runs);
