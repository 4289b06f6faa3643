"""Worker processes for any work that goes file by file, and what is said when a file fails."""
