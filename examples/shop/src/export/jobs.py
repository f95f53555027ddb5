"""The export jobs that are waiting."""

from collections import deque

waiting: deque[str] = deque()
