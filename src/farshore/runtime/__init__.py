"""The controller runtime. Read `plan` and `controller` first."""
