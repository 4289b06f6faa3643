"""Train the tagger that finds ellipses in running text."""
