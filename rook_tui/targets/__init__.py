"""The ways to call an agent, behind one interface."""
