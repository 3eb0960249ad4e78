"""What the samplers that learn by reinforcement are built from: a setting is an episode of decisions."""
