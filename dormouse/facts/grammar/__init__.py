"""A rule-based parser that reads clauses as statements: subject, relation and value."""
