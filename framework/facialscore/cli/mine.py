def mine() -> None:
    raise NotImplementedError
