"""One module a transform, named after its spec's `op`, each with `apply(draft, spec)`."""
