"""Word lists, as commented text files."""
