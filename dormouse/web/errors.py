"""What can go wrong on the web."""

from dormouse.errors import DormouseError


class WebError(DormouseError):
    """A page or a search could not be had. The text never quotes what a server sent."""
