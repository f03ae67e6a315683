"""The `<memory>` block: selecting its passages, and rendering them within a budget."""
