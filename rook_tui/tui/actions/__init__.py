"""What keys do. An action that cannot act raises a RookError that says why."""
