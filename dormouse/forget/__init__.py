"""Previewing what a forget would take, and erasing it everywhere."""
