def timing() -> None:
    raise NotImplementedError
