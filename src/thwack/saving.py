"""Writing a file that a user has named."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from thwack.errors import ThwackError

OWNER_ONLY = 0o600


def check_free(path: str | os.PathLike[str]) -> None:
    if os.path.lexists(path):
        raise ThwackError(f"{os.fspath(path)!r} already exists. Choose another name, or replace it with --force.")


def write_file(path: str | os.PathLike[str], content: bytes, *, replace: bool) -> None:
    """Write a new file, or `replace` the content of one. Its links, owner and permissions stay as they were."""
    try:
        if not replace:
            check_free(path)
            _create(Path(path), content)
        elif Path(path).exists():
            _replace(Path(path), content)
        else:  # It may be a link to a file that is still to be made.
            _create(Path(os.path.realpath(path)), content)
    except (OSError, ValueError) as error:
        raise ThwackError(f"Cannot write {os.fspath(path)!r}: {getattr(error, 'strerror', error)}.") from None


def _create(path: Path, content: bytes, mode: int = 0o666) -> None:
    path.touch(mode, exist_ok=False)
    try:
        path.write_bytes(content)
    except BaseException:
        path.unlink()
        raise


def _replace(path: Path, content: bytes) -> None:
    """Swap in a finished copy, so that a failure leaves the old content, unless a copy would not be the same file."""
    old = path.stat()
    if stat.S_ISREG(old.st_mode) and old.st_nlink == 1:
        target = path.resolve()
        draft = target.with_name(f".thwack-{os.urandom(8).hex()}")
        _create(draft, content, OWNER_ONLY)
        try:
            new = draft.stat()
            if (new.st_uid, new.st_gid) == (old.st_uid, old.st_gid):
                with suppress(PermissionError):  # A FAT drive has no modes to set.
                    draft.chmod(stat.S_IMODE(old.st_mode))
                draft.replace(target)
                return
        finally:
            draft.unlink(missing_ok=True)
    path.write_bytes(content)


def plot_format(path: str | os.PathLike[str]) -> str:
    """`png` or `svg`, by the suffix. Call it before long work to refuse a bad name early."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".png", ".svg"):
        raise ThwackError(f"Cannot plot to {str(path)!r}: the name must end in .png or .svg.")
    if not Path(path).parent.is_dir():
        raise ThwackError(f"Cannot write {str(path)!r}: there is no folder {str(Path(path).parent)!r}.")
    return suffix[1:]
