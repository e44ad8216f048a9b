def track() -> None:
    raise NotImplementedError
