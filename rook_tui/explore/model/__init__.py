"""A model as reader of source, in any language. Whatever it reports is checked against the cited line."""
