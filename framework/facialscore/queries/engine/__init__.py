"""Planning a query, and finding its matches."""
