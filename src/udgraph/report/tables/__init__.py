"""Tables for the terminal, spreadsheets and papers."""
