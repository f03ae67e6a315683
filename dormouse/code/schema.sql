CREATE TABLE vars (name TEXT PRIMARY KEY, value);

-- `state` is parsed, broken (parsed past a syntax error), manifest, or why the file was skipped.
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT, digest INTEGER, state TEXT);
CREATE TABLE outlines (path TEXT PRIMARY KEY, outline BLOB, uses BLOB);
-- Hashes of every name and path that the file's edges depend on.
CREATE TABLE dependencies (path TEXT PRIMARY KEY, hashes BLOB);
CREATE TABLE attached (name TEXT, path TEXT, PRIMARY KEY (name, path)) WITHOUT ROWID;

-- `word` is the last part of `name`. `called` is how a call writes it: "name", or ".name".
CREATE TABLE symbols (
    id INTEGER UNIQUE, name TEXT, path TEXT, line INTEGER, first INTEGER, last INTEGER, kind TEXT,
    word TEXT COLLATE NOCASE, called TEXT, family TEXT
);
CREATE INDEX symbols_by_path ON symbols (path);
CREATE INDEX symbols_by_word ON symbols (word);
CREATE INDEX symbols_by_call ON symbols (called, family) WHERE called IS NOT NULL;

-- `file` is the id of the module that the edge is written in. With no `target` there is a `name`.
CREATE TABLE edges (
    file INTEGER, kind TEXT, source INTEGER, target INTEGER, name TEXT, line INTEGER, guess INTEGER,
    family TEXT
);
CREATE INDEX edges_by_file ON edges (file);
CREATE INDEX edges_by_source ON edges (source);
CREATE INDEX edges_by_target ON edges (target) WHERE target IS NOT NULL;
CREATE INDEX edges_by_name ON edges (name) WHERE name IS NOT NULL;

-- Guesses are joined when asked for, so a new symbol does not make other files' edges stale.
-- `guess` is 0, or else among how many symbols the guess is.
CREATE VIEW links AS
    SELECT kind, source, target, line, guess FROM edges WHERE target IS NOT NULL
    UNION ALL
    SELECT 'calls', call.source, override.source, call.line, 1
    FROM edges call JOIN edges override ON override.target = call.target
    WHERE call.kind = 'calls' AND override.kind = 'overrides' AND call.name IS NULL
    UNION ALL
    SELECT 'calls', e.source, s.id, e.line,
        (SELECT count(*) FROM symbols o WHERE o.called = s.called AND o.family = s.family)
    FROM edges e JOIN symbols s ON s.called = e.name AND s.family = e.family
    WHERE e.kind = 'named' AND NOT EXISTS (
        SELECT 1 FROM symbols o WHERE o.called = e.name AND o.family = e.family LIMIT 1 OFFSET 40
    );

-- Filled by recall, not by indexing. `vector` stays null until the symbol is embedded.
CREATE TABLE texts (id INTEGER PRIMARY KEY, path TEXT, words TEXT, terms TEXT, model TEXT, vector BLOB);
CREATE INDEX texts_by_path ON texts (path);

-- Where a name in a note was last found, on each branch: empty once it is gone. `mention` is a hash.
CREATE TABLE anchors (mention INTEGER, branch TEXT, path TEXT, PRIMARY KEY (mention, branch));
