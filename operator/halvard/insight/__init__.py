"""What a study's trials show. It reads no file and asks no cluster."""
