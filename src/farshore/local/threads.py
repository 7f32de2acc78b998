"""Shares the machine's cores among the local agents' trainers."""

import os

import psutil

# PyTorch, NumPy's BLAS and TensorFlow each start a thread per core unless these say otherwise.
_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTRAOP_THREADS")
_PREFIXES = ("OMP_", "MKL_", "OPENBLAS_", "KMP_", "CUDA_", "PYTORCH_", "TORCH_", "TF_", "XLA_")


def trainer_env(agents: int) -> dict[str, str]:
    """Return each agent's share of threads, and the user's own settings for numeric libraries."""
    own = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_PREFIXES) or (value and name.endswith("_NUM_THREADS"))
    }
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    share = own.get("OMP_NUM_THREADS") or str(max(1, (cores or 1) // max(1, agents)))
    return dict.fromkeys(_COUNTS, share.partition(",")[0]) | own
