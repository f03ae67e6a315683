"""Moved to status."""

from dormouse.assistant.admin.status import introduction

__all__ = ["introduction"]
