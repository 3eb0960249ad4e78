"""What runs beside the training code: the worker, and the Trial that a function is given."""
