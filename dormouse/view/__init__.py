"""Everything in memory as one HTML page. See docs/view.md."""
