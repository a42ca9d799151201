"""A document as Markdown and as Parquet. Its JSON form is the model itself."""
