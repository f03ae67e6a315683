ALTER TABLE reminders ADD COLUMN event TEXT;   -- the id of the fact whose moves it follows
ALTER TABLE reminders ADD COLUMN anchor TEXT;  -- that event's day or local time, as last seen

CREATE TABLE reminder_log (
    reminder INTEGER NOT NULL,
    sent     TEXT,  -- UTC. Null if it was marked done before it went out
    done     TEXT   -- UTC
);
CREATE INDEX reminder_log_by_reminder ON reminder_log (reminder);
