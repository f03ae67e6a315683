"""Reading a message as a query: its words, names, entities and dates."""
