"""The model's side of each model API: reading what a request asks for, and writing an answer to it."""
