"""From one scenario to its record: the phases of an attempt, with the observers around them."""
