"""The project's own package, whose name opgen's wheel takes."""
