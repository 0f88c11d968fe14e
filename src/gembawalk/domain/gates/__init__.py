"""The gate rule, and the checks that lead to objections."""
