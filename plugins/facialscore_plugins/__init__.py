"""The built-in plugins. They register, and use the core, as any other package does."""
