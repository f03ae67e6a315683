"""Looking after a home: status, statistics, spending, and scoring a model's dreams."""
