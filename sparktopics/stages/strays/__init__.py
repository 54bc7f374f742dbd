"""Strays."""
