-- When a fact will matter, as a dream's model noted it: one situation to a line. For search only.
CREATE TABLE situations (fact TEXT PRIMARY KEY, text TEXT NOT NULL);
