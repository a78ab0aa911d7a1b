"""What the server accepts, beyond the library's own limits."""

LARGEST_BODY = 5_000_000
QUICK_SECONDS = 30
"""For a roll, an attack or odds."""
LAB_SECONDS = 600
MOST_WAITING = 64
"""Questions that may queue for one set of workers."""
MOST_WATCHERS = 200
"""Live connections, counted apart for players and for the game master."""
MOST_SAVED_ROSTERS = 500
MOST_SEATS = 50
MOST_WAITING_SEATS = 20
"""Those with no creature yet. Anyone with the players' link can make one."""
MOST_SEAT_CREATURES = 20
MOST_SEAT_TARGETS = 50
