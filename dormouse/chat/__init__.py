"""One turn of conversation: the session, the prompt and the model's tools."""
