"""The output folder or bucket: what is in it, what a run has to do, and publishing."""
