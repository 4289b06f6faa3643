"""Find the mentions of a note, and read what their words and their surroundings say."""
