-- Disposable: raise database.FORMAT after any change here, or to how passages or terms are made.
CREATE TABLE edition (
    token INTEGER NOT NULL,  -- new for each rebuild, so readers know to reload
    languages TEXT NOT NULL  -- whose stems are indexed, besides English
);
INSERT INTO edition VALUES (random(), '');

CREATE TABLE files (path TEXT PRIMARY KEY, modified, size, changed) WITHOUT ROWID;

CREATE TABLE passages (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint INTEGER NOT NULL,  -- of all that follows, so that a file's unchanged rows stay
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    heading TEXT NOT NULL,
    speaker TEXT NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    marks TEXT NOT NULL,
    day INTEGER NOT NULL,          -- days are ordinals, and 0 is none
    until INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    moment INTEGER NOT NULL,
    place INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    fresh INTEGER NOT NULL,
    situations TEXT NOT NULL,
    traits INTEGER NOT NULL,
    length INTEGER NOT NULL,
    size INTEGER NOT NULL,
    refers_from INTEGER NOT NULL,
    refers_to INTEGER NOT NULL,
    digest BLOB NOT NULL,          -- of the text that is embedded
    terms TEXT NOT NULL
);
CREATE INDEX passages_by_path ON passages (path, fingerprint);
CREATE INDEX passages_by_source ON passages (source);
CREATE INDEX passages_by_digest ON passages (digest);

-- Terms arrive folded and stemmed, so the tokenizer only has to split at spaces.
CREATE VIRTUAL TABLE keywords USING fts5 (
    terms, content = passages, content_rowid = row, detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '+#.'"
);

CREATE VIRTUAL TABLE vocabulary USING fts5vocab (keywords, row);

-- Tells other processes which rows to drop from their copy in memory.
CREATE TABLE removed (number INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER NOT NULL);

-- Keywords are added by `Index.replace`. A trigger would write an FTS5 segment for every row.
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO keywords (keywords, rowid, terms) VALUES ('delete', old.row, old.terms);
    INSERT INTO removed (row) VALUES (old.row);
END;

-- These two outlast a change of format, since embedding takes far longer than the rest.
CREATE TABLE IF NOT EXISTS vectors (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    digest BLOB NOT NULL,
    vector BLOB NOT NULL,
    words BLOB NOT NULL,
    UNIQUE (digest, model)
);
CREATE TABLE IF NOT EXISTS statements (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    number INTEGER NOT NULL UNIQUE,  -- of the vector
    records BLOB NOT NULL            -- empty if the text has no lasting statement
);
