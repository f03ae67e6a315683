"""From a Telegram update to its handler: polling, access, the inbox and its worker."""
