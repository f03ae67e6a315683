-- The proposals that a waiting plan left out, as JSON, for its report.
ALTER TABLE dream_plans ADD COLUMN refusals TEXT NOT NULL DEFAULT '[]';
