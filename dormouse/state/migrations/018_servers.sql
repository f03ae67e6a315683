-- Each outside server's tools, as it last listed them.
CREATE TABLE servers (
    name     TEXT PRIMARY KEY,
    identity TEXT NOT NULL,  -- a digest of its command or address
    tools    TEXT NOT NULL   -- JSON
);

-- A server's tools as they were when the owner allowed one of them.
CREATE TABLE accepted_tools (
    server  TEXT    NOT NULL,
    tool    TEXT    NOT NULL,
    version TEXT    NOT NULL,  -- a digest of its description and schema
    allowed INTEGER NOT NULL,
    PRIMARY KEY (server, version)
);

-- What outside calls returned, for the turns that follow.
CREATE TABLE tool_results (
    id      TEXT PRIMARY KEY,
    time    REAL NOT NULL,  -- Unix time
    server  TEXT NOT NULL,
    request TEXT NOT NULL,  -- the journal's id for the message that began the task
    text    TEXT NOT NULL,
    reply   TEXT NOT NULL   -- and for the reply that was made from it
);
