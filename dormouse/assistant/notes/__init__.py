"""Operations on notes: facts, people, tasks, lessons, review, history and forget."""
