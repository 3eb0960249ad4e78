"""The study loop, shared by the cluster and the laptop."""
