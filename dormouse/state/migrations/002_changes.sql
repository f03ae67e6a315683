CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    time TEXT NOT NULL,
    author TEXT NOT NULL,
    change TEXT NOT NULL,
    traces TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);

-- The notes that a change touched and the messages that it quoted.
CREATE TABLE change_subjects (
    subject TEXT NOT NULL,
    change TEXT NOT NULL REFERENCES changes (id) ON DELETE CASCADE,
    PRIMARY KEY (subject, change)
) WITHOUT ROWID;
CREATE INDEX change_subjects_by_change ON change_subjects (change);

-- Files of a commit that are still to be written. NULL stands for no file.
CREATE TABLE unwritten (path TEXT PRIMARY KEY, expected TEXT, content BLOB);
