"""The Study and Trial resources: one source for validation, the CRDs and the reference."""
