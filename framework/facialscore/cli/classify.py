def evaluate() -> None:
    raise NotImplementedError


def train() -> None:
    raise NotImplementedError


def predict() -> None:
    raise NotImplementedError
