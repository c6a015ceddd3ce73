"""Other programs' own files, which hold an SQLite database."""
