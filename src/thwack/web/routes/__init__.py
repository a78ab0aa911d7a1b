"""The server's addresses. Those under /api are the public API; those under /page serve only the page."""
