"""Neural semi-Markov CRFs for spaCy. Everything registers through entry points."""
