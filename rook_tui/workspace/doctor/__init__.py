"""`rook doctor`: what is here, and live proof that the guard and the judge work."""
