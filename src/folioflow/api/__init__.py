"""The job API and its web page."""
