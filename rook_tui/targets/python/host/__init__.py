"""The program that runs under the project's own interpreter, imports the agent and reports what it does.

It must run on Python 3.9, and it imports only the standard library and the framework that the agent already uses.
"""
