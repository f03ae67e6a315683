ALTER TABLE reminders ADD COLUMN insists INTEGER NOT NULL DEFAULT 0;  -- sent again until done
ALTER TABLE reminders ADD COLUMN nags INTEGER NOT NULL DEFAULT 0;     -- sendings still unanswered
