"""A module for each job kind. A new one needs only its line here."""

from typing import Any

from farshore.training.plans.frameworks.jax import JAX
from farshore.training.plans.frameworks.mpi import MPI
from farshore.training.plans.frameworks.mxnet import MXNet
from farshore.training.plans.frameworks.paddle import Paddle
from farshore.training.plans.frameworks.pytorch import PyTorch
from farshore.training.plans.frameworks.tensorflow import TensorFlow
from farshore.training.plans.frameworks.xgboost import XGBoost
from farshore.training.plans.layout import Layout

FRAMEWORKS: tuple[type[Layout[Any]], ...] = (PyTorch, TensorFlow, XGBoost, MXNet, JAX, Paddle, MPI)
