"""Link the mentions that name one thing."""
