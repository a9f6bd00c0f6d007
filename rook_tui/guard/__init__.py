"""The pre-tool-call gate and its adapters. Imports nothing heavy."""
