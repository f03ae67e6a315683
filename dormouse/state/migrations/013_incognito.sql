-- Which Telegram message ids were incognito, so that a later edit or quote of one is not stored.
CREATE TABLE incognito (
    bot_id        INTEGER NOT NULL,
    first_message INTEGER NOT NULL,
    last_message  INTEGER,           -- NULL until a later message shows where the range ends
    active        INTEGER NOT NULL,  -- Unix time of the latest message
    timed_out     INTEGER            -- Unix time at which the owner was told that it had ended
);
