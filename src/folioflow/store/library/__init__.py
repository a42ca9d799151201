"""An index of the results in an output, for listing, searching and reviewing them."""
