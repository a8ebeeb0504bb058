"""The bundled models and profiles, and the code that finds, chooses and opens any model."""
