"""What each node of a trial is told about the others."""

PORT = 29500


def variables(rank: int, nodes: int, gpus: int, address: str, port: int = PORT) -> dict[str, str]:
    """`torchrun` reads those that start with PET_, and `init_process_group` in a plain script reads the others."""
    shared = {"MASTER_ADDR": address, "MASTER_PORT": port, "NODE_RANK": rank}
    plain = {"WORLD_SIZE": nodes, "RANK": rank, "LOCAL_RANK": 0}
    options = {"NNODES": nodes, "NPROC_PER_NODE": max(gpus, 1)}
    named = shared | plain | {f"PET_{name}": value for name, value in (shared | options).items()}
    return {name: str(value) for name, value in named.items()}
