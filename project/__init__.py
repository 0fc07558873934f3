"""The workflow of project.yml: its scripts, benchmarks and sample."""
