"""The model-labelled data that the shipped models learn from."""
