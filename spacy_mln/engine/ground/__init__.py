"""Inference and learning for any rule file, by grounding it against evidence."""
