"""Past runs as a warm start. Every source becomes a table of text, which is then matched, read and ranked."""
