"""A person's corrections to blocks. They are stored apart from the results, and applied each time those are written."""
