"""From the text of a query to a checked syntax tree."""
