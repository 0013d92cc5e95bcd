"""JSON and JSON Lines files: tokens with tags, or text with spans."""
