"""The pages of `halvard ui` and `halvard report`."""
