"""Compiled CPU kernels. They start no threads of their own, so they are safe after a fork."""
