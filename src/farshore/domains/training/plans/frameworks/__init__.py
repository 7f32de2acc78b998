"""One module for each job kind. docs/extending.md says how to add one."""

from typing import Any

from farshore.domains.training.plans.frameworks.jax import JAX
from farshore.domains.training.plans.frameworks.mpi import MPI
from farshore.domains.training.plans.frameworks.mxnet import MXNet
from farshore.domains.training.plans.frameworks.paddle import Paddle
from farshore.domains.training.plans.frameworks.pytorch import PyTorch
from farshore.domains.training.plans.frameworks.tensorflow import TensorFlow
from farshore.domains.training.plans.frameworks.xgboost import XGBoost
from farshore.domains.training.plans.layout import Layout

FRAMEWORKS: tuple[type[Layout[Any]], ...] = (PyTorch, TensorFlow, XGBoost, MXNet, JAX, Paddle, MPI)
