"""Prefect flows: what runs, and in what order."""
