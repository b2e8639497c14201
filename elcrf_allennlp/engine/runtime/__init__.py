"""Exported models: their file format, and running one with numpy and ONNX Runtime."""
