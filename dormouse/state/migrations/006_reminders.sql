CREATE TABLE reminders (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: old buttons still name old ids
    text    TEXT NOT NULL,                      -- the owner's text
    status  TEXT NOT NULL DEFAULT 'waiting',    -- waiting, sent, done or cancelled
    start   TEXT NOT NULL,                      -- next due: UTC, or with no offset the wall clock
    first   TEXT NOT NULL,                      -- `start` as it was set
    rule    TEXT NOT NULL DEFAULT '',           -- an iCalendar RRULE, if it repeats
    wording TEXT NOT NULL DEFAULT '',           -- unused; SQLite before 3.35 cannot drop it
    snoozed TEXT,                               -- UTC: one extra time for a repeating reminder
    sent    TEXT                                -- UTC: when it last went out
);
CREATE INDEX reminders_waiting ON reminders (id) WHERE status = 'waiting';
