"""Every change that a gate can hold, or that needs confirming."""
