"""Distributed EM: one loop for every model."""
