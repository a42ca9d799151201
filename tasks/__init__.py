"""Prefect tasks: the parser's steps with their names, retries and cache keys."""
