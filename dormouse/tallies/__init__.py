"""Dated records of what the owner spent, did and measured, and exact totals over them."""
