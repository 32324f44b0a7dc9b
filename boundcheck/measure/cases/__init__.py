"""The `Case` of each kind of statement. Every module here is imported when the first case is made."""
