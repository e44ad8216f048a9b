def agree() -> None:
    raise NotImplementedError
