-- One row for each dream or preview. Times are ISO 8601 with their offset.
CREATE TABLE dreams (
    id           INTEGER PRIMARY KEY,
    started      TEXT    NOT NULL,
    counts_from  TEXT    NOT NULL,  -- for a scheduled dream, the opening of its night's window
    kind         TEXT    NOT NULL,  -- scheduled, asked or preview
    status       TEXT    NOT NULL DEFAULT 'running',  -- then done, stopped, failed or crashed
    month_before REAL    NOT NULL,  -- the month's dream spend at its start, to cost a crash
    cost_usd     REAL    NOT NULL DEFAULT 0,
    reason       TEXT    NOT NULL DEFAULT '',
    told         INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE dream_changes (
    dream  INTEGER NOT NULL REFERENCES dreams (id),
    change TEXT    NOT NULL PRIMARY KEY REFERENCES changes (id) ON DELETE CASCADE
);
CREATE INDEX dream_changes_by_dream ON dream_changes (dream);

-- The plan that waits for approval. No other table here holds the owner's words.
CREATE TABLE dream_plans (
    dream    INTEGER PRIMARY KEY REFERENCES dreams (id),
    proposer TEXT NOT NULL,
    changes  TEXT NOT NULL,
    messages TEXT NOT NULL  -- the revisions that it read, separated by spaces
);

-- Messages that corrected the assistant's manner, until enough of them make a rule.
CREATE TABLE dream_corrections (message TEXT PRIMARY KEY, day TEXT NOT NULL);

-- When the owner was last asked whether a note still holds, by a digest of its path.
CREATE TABLE dream_questions (note TEXT PRIMARY KEY, asked TEXT NOT NULL);
