from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gridlog import _native
from gridlog._errors import OptionError
from gridlog._native import Comparison, Record, Report, Site
from gridlog._output import OutputTarget, create_output

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray


@dataclass(frozen=True, eq=False)
class Tile:
    """One matrix from GRIDLOG_TILE. A cell that no thread logged is NaN, or 0 for integers."""

    name: str
    heading: str  # for example, "acc: launch 0 block 3 step 2"
    origin: tuple[int, int]  # the row and column of values[0, 0]
    values: NDArray[Any]
    holes: NDArray[np.bool_]
    conflicts: NDArray[np.bool_]  # cells that were logged with different values

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.values.astype(self.values.dtype if dtype is None else dtype, copy=bool(copy))


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


class Capture:
    """Records in logical order, from `Recorder.drain`, `Recorder.snapshot` or `load`."""

    def __init__(self, native: _native.Capture) -> None:
        self._native = native

    def __len__(self) -> int:
        return self._native.size()

    def __iter__(self) -> Iterator[Record]:
        return self._native.records()

    def __repr__(self) -> str:
        return f"<Capture of {len(self)} records>"

    @property
    def report(self) -> Report:
        return self._native.report()

    def text(self) -> str:
        return self._native.text()

    def write(self, out: OutputTarget | None = None) -> None:
        """Writes the text to `out`: a text file, a logger, or by default sys.stdout."""
        self._native.write(create_output(out))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a capture file to `path`, replacing an existing one."""
        self._native.save(path)

    @property
    def sites(self) -> list[Site]:
        """The call sites that have records in this capture, sorted by file and line."""
        return list(self._site_ids)

    def columns(self, site: Site | str | None = None) -> dict[str, NDArray[Any]]:
        """Returns an array for each argument of `site`, with a row for each record.

        `site` is an element of `sites`, a format string, a substring of one, or "file:line". It may
        be omitted if the capture has only one site.
        """
        matched_site = self._find_site(site)
        site_id = self._site_ids[matched_site]
        return {
            name: self._site_index.column(site_id, i) for i, name in enumerate(matched_site.names)
        }

    def places(self, site: Site | str | None = None) -> dict[str, NDArray[Any]]:
        """Returns the device, launch, block, thread, sequence and key for each row of `columns`."""
        return self._site_index.places(self._site_ids[self._find_site(site)])

    def tiles(self, name: str | None = None) -> list[Tile]:
        """Returns the GRIDLOG_TILE matrices in output order; only those named `name`, if set."""
        tiles = [Tile(**fields) for fields in _native.tiles(self._native)]
        return [tile for tile in tiles if name in (None, tile.name)]

    def diff(
        self,
        other: Capture,
        *,
        absolute: float = 0.0,
        relative: float = 0.0,
        ulps: int = 0,
        pointers: bool = False,
        by_key: bool = True,
    ) -> Comparison:
        """Compares with `other` record by record, as `gridlog diff` does.

        Two floats match if they are within at least one of `absolute`, `relative` and `ulps`.
        """
        if not isinstance(other, Capture):
            raise TypeError(f"cannot compare with {other!r}; gridlog.load reads a capture file")
        if ulps < 0:
            raise OptionError("ulps must not be negative")
        return self._native.compare(other._native, absolute, relative, ulps, pointers, by_key)

    @functools.cached_property
    def _site_index(self) -> _native.SiteIndex:
        return _native.SiteIndex(self._native)

    @functools.cached_property
    def _site_ids(self) -> dict[Site, int]:
        return {site: site_id for site_id, site in enumerate(self._site_index.sites())}

    def _find_site(self, selector: Site | str | None) -> Site:
        if isinstance(selector, Site):
            matches = [selector] if selector in self._site_ids else []
        elif selector is None:
            matches = self.sites
        elif isinstance(selector, str):
            text = _remove_whitespace(selector)
            matches = [
                site
                for site in self.sites
                if text == _remove_whitespace(site.format)
                or _remove_whitespace(f"/{site.file}:{site.line}").endswith(f"/{text.lstrip('/')}")
            ] or [site for site in self.sites if text in _remove_whitespace(site.format)]
        else:
            raise TypeError(f"a site is one of capture.sites or a string, not {selector!r}")
        if len(matches) == 1:
            return matches[0]
        candidates = (matches or self.sites)[:10]
        raise LookupError(
            f"{len(matches)} sites {'have records' if selector is None else f'match {selector!r}'}"
            + (f"; pass one of capture.sites, such as {candidates}" if candidates else "")
        )


def load(path: str | os.PathLike[str]) -> Capture:
    """Reads the capture file at `path`.

    A corrupted or incomplete file is flagged in `Capture.report` and by a warning on sys.stderr.
    """
    return Capture(_native.load(path))
