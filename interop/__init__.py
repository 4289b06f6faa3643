"""Real Apache cTAKES, and the checks that it and this package read each other's files."""
