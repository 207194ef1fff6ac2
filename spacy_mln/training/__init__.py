"""From annotated examples to the weights of each stage."""
