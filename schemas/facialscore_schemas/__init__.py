"""JSON Schemas of the files that facialscore writes."""
