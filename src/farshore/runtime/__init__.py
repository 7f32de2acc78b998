"""What every controller stands on. Read `plan` and `controller` first."""
