"""The work pool, queues, limits and automations that the flows run under, and the processes that serve them."""
