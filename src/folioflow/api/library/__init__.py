"""The library: the routes that let a review key browse and correct every result in an output."""
