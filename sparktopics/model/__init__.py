"""The mathematics, on NumPy arrays: M-steps, inference, measures, and the rules that place one document."""
