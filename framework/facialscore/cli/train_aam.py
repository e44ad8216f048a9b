def train_aam() -> None:
    raise NotImplementedError
