"""The groups of rows in the speed table."""
