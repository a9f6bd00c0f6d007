"""Playing the user after the scripted messages: from a test user's facts, or with a model."""
