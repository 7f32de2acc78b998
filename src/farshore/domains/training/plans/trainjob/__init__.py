"""Plans a TrainJob: merges it with its runtime, and runs the result on the pod engine."""
