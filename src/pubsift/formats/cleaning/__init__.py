"""What all formats share: the names of fields, and their values made into records."""
