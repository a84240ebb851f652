"""A module for each dashboard, and `shared` for the panels that are on several."""
