"""The rules of a proof: what is run, what is taken out, and what the runs mean."""
