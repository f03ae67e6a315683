"""Where proposed facts come from: a model, the rules, and what recurs."""
