-- The topic of the private chat that a message was sent in; 0 for none.
ALTER TABLE inbox ADD COLUMN topic INTEGER NOT NULL DEFAULT 0;
-- The kinds of block in a rich message that could not be read.
ALTER TABLE inbox ADD COLUMN unread TEXT NOT NULL DEFAULT '';
