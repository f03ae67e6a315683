"""From a reply to Telegram: formatting, splitting, streaming, buttons and sending."""
