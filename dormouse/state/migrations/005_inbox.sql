-- Updates from the owner, stored before Telegram is told that they arrived. A handled row keeps
-- only its numbers, for a few days, so that a second delivery is recognised.
CREATE TABLE inbox (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,  -- update ids do not always rise
    bot_id     INTEGER NOT NULL,
    update_id  INTEGER NOT NULL,
    received   INTEGER NOT NULL,                   -- Unix time, like `sent`
    status     TEXT    NOT NULL DEFAULT 'waiting', -- waiting, aside or done
    strikes    INTEGER NOT NULL DEFAULT 0,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    kind       TEXT    NOT NULL,
    message_id INTEGER NOT NULL,
    sent       INTEGER NOT NULL,
    reply_to   INTEGER NOT NULL,
    medium     TEXT    NOT NULL,
    file_id    TEXT    NOT NULL,
    file_size  INTEGER NOT NULL,
    media_type TEXT    NOT NULL,
    button     TEXT    NOT NULL,
    query_id   TEXT    NOT NULL,
    -- The owner's text.
    text       TEXT    NOT NULL,
    quote      TEXT    NOT NULL,
    speaker    TEXT    NOT NULL,
    file_name  TEXT    NOT NULL,
    UNIQUE (bot_id, update_id)
);
CREATE INDEX inbox_waiting ON inbox (position) WHERE status = 'waiting';

-- What each button in the chat does. Telegram holds only the token.
CREATE TABLE buttons (
    token      TEXT    PRIMARY KEY,
    card       TEXT    NOT NULL,
    line       INTEGER NOT NULL,
    made       INTEGER NOT NULL,
    label      TEXT    NOT NULL,
    action     TEXT    NOT NULL,
    once       INTEGER NOT NULL,
    pressed_by INTEGER,           -- the update that is using it up
    arguments  TEXT    NOT NULL   -- may hold the owner's text, such as a phrase to search for
);
CREATE INDEX buttons_by_card ON buttons (card);

-- What a reply to one of the bot's messages refers to.
CREATE TABLE sent_messages (
    bot_id     INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    journal_id TEXT    NOT NULL,  -- an answer in the journal, or empty
    question   TEXT    NOT NULL,  -- the token of the button that takes the reply, or empty
    PRIMARY KEY (bot_id, message_id)
) WITHOUT ROWID;
