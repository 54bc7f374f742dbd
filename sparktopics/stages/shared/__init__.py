"""What several stages are fitted from."""
