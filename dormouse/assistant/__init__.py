"""One conversation turn, and the operations that all three front ends call.

Each module is one topic. Its functions take a `Home` first and return plain values.
"""

from dormouse.assistant.home import Home

__all__ = ["Home"]
