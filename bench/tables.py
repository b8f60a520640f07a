"""Prints the rows of the report's tables."""


def print_cells(label: str, cells: list[str], width: int = 11) -> None:
    print((f"{label:18}" + "".join(f"{cell:>{width}}" for cell in cells)).rstrip(), flush=True)
