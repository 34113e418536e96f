CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording TEXT,  -- identifies the recorded sources, or NULL for live cameras
    start_s REAL NOT NULL, end_s REAL NOT NULL,
    longest_episode_s REAL NOT NULL DEFAULT 0
);
CREATE INDEX runs_of_recording ON runs (recording);
CREATE VIEW counted_runs AS
    SELECT * FROM runs AS run WHERE recording IS NULL OR id = (
        SELECT max(id) FROM runs WHERE recording = run.recording AND end_s - start_s >= 0.98 * (
            SELECT max(end_s - start_s) FROM runs WHERE recording = run.recording));
CREATE TABLE episodes (
    start_s REAL, person INTEGER, verb TEXT, run INTEGER,
    object TEXT NOT NULL, end_s REAL NOT NULL, score REAL NOT NULL, x_m REAL, y_m REAL,
    PRIMARY KEY (start_s, person, verb, run)
) WITHOUT ROWID;
CREATE TABLE dwell (
    layer TEXT NOT NULL, slot INTEGER NOT NULL, run INTEGER NOT NULL,
    seconds REAL NOT NULL,  -- includes the time of people who have no position
    cells BLOB NOT NULL,
    PRIMARY KEY (layer, slot, run)
);
CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL, data BLOB);
