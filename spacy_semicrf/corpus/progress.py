from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], action: str, unit: str) -> Iterable[Item]:
    """Show a bar on standard error once the work has taken a few seconds."""
    return tqdm(items, action, unit=f" {unit}", delay=3, mininterval=1, leave=False)
