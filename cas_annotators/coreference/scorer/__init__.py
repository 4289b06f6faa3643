"""The learned scorer, which weighs the passes and the context, and gives each link its confidence."""
