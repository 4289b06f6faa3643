"""The HTML report: an index to search, and a page for each note."""
