"""Train the model of the default coreference method. `build.py` is the recipe."""
