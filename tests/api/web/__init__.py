"""A package, so that its modules can share browsers and servers which end before other tests begin."""
