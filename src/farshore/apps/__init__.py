"""Python code that travels with a job: its bundle, its environment, and Flower apps."""
