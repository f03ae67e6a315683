-- One row for each request to a model. It holds no text of the owner's.
CREATE TABLE spend (
    id            INTEGER PRIMARY KEY,
    month         TEXT    NOT NULL,  -- local, as 2026-03
    day           TEXT    NOT NULL,  -- local, as 2026-03-03
    purpose       TEXT    NOT NULL,  -- chat, dream, or carried over from a lost database
    model         TEXT    NOT NULL,
    micros        INTEGER NOT NULL,  -- millionths of a dollar: the worst case until settled
    settled       INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX spend_by_month ON spend (month, micros);
