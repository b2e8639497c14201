"""What the service and the applications' own routes share."""
