"""Asks a language model, and checks what it says."""
