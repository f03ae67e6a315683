"""The embedding model, its fast runtime, and loading models in the background."""
