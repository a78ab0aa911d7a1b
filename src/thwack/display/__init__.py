"""Numbers as text, spreadsheets and plots. Nothing here knows about dice or rules."""
