"""The worker: HTTP threads answer the operator while the main thread supervises one run at a time."""
