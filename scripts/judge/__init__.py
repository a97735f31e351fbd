"""The steps that make the shipped judge. docs/model.md gives their order."""
