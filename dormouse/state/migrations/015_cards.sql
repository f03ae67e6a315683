-- Tool calls that wait for the owner's yes, and the steps that take a turn back.
CREATE TABLE cards (
    id      TEXT    PRIMARY KEY,
    kind    TEXT    NOT NULL,  -- card or undo
    reply   TEXT    NOT NULL,  -- the journal's id for the reply that it was shown under
    expires INTEGER NOT NULL,  -- Unix time
    steps   TEXT    NOT NULL   -- JSON, which holds the owner's text
);
CREATE INDEX cards_by_reply ON cards (reply);
