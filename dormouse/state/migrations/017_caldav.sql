-- Dormouse's events on a CalDAV server, as they were when it and the notes last agreed.
CREATE TABLE caldav_events (
    calendar TEXT NOT NULL,
    uid TEXT NOT NULL,
    fact TEXT NOT NULL,
    last_day TEXT NOT NULL,
    notes TEXT NOT NULL,
    etag TEXT NOT NULL,
    versions TEXT NOT NULL,
    is_there INTEGER NOT NULL,
    PRIMARY KEY (calendar, uid)
);

-- Approved changes to other events, not yet sent. Empty text stands for no event.
CREATE TABLE caldav_edits (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    before TEXT NOT NULL,
    after TEXT NOT NULL
);
