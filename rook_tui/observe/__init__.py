"""First-hand evidence: taps, probes and watched files."""
