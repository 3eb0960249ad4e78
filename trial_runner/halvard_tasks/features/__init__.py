"""Feature engineering, as scikit-learn transformers. Each has its own module, so a run imports only what it uses."""
