"""Other tools' formats, read into plain records. Nothing here writes memory."""
