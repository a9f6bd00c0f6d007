"""A model proposes rules, and code checks each proposal."""
