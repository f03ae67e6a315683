-- A second copy of memory/.dormouse/forgotten. Where one of the two lacks an entry, that side has
-- been put back to an older state, and the forget is carried out on it again.
CREATE TABLE forgotten (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- The files known to hold nothing forgotten, each by a digest of its path and its stamp.
CREATE TABLE checked_files (key TEXT PRIMARY KEY) WITHOUT ROWID;
