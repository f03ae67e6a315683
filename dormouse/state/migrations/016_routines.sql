-- A routine is a note. This is its `when` as it was understood on first sight.
CREATE TABLE routines (
    id      TEXT    PRIMARY KEY,  -- the note's file name
    words   TEXT    NOT NULL,     -- a digest of `when`, to notice an edit
    start   TEXT    NOT NULL,     -- start and rule are as for a reminder
    rule    TEXT    NOT NULL,
    paused  INTEGER NOT NULL,
    since   INTEGER NOT NULL      -- Unix time at which it was made, edited or resumed
);
CREATE TABLE routine_runs (
    id        TEXT    PRIMARY KEY,  -- also the journal's id for its report
    routine   TEXT    NOT NULL,
    time      INTEGER NOT NULL,     -- Unix time
    month     TEXT    NOT NULL,     -- local, as 2026-03
    micros    INTEGER NOT NULL,     -- millionths of a dollar: its cap until it ends
    result    TEXT    NOT NULL DEFAULT 'running',
    following TEXT,                 -- the schedule's next start; empty at its end; null if not due
    failures  INTEGER NOT NULL DEFAULT 0  -- in a row
);
-- Reports that the owner has not been shown yet.
CREATE TABLE routine_reports (
    id      TEXT    PRIMARY KEY,
    routine TEXT    NOT NULL,
    time    INTEGER NOT NULL,
    text    TEXT    NOT NULL,
    medium  TEXT    NOT NULL
);
CREATE TABLE watched_pages (
    routine     TEXT PRIMARY KEY,
    purpose     TEXT NOT NULL,  -- a digest of the routine's address and words
    fingerprint TEXT NOT NULL,  -- of the download
    text        TEXT NOT NULL
);
