"""Find elliptical coordinations, and their edges, in running text."""
