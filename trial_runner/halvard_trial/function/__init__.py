"""The inside of the process that runs a function. It imports only the standard library."""
