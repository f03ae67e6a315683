-- What was recalled for each reply, for /why. Ids only.
CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    reply TEXT NOT NULL UNIQUE,
    question TEXT NOT NULL,
    day TEXT NOT NULL,
    hits TEXT NOT NULL
);
