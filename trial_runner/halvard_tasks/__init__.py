"""The built-in trainers behind `spec.task`.

Each task is a package with two modules. `space` is all that the operator imports, and needs only the standard library:
`PARAMETERS`, `FIDELITY` and `guide`. `work` runs in the trials: `survey`, `attempt` and `finish`.
"""
