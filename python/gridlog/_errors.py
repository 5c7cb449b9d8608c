"""The library's exceptions. Each carries the C++ message."""


class Error(RuntimeError):
    """The base class of gridlog's exceptions. Raised directly for incorrect API usage."""


class OptionError(Error, ValueError):
    """An invalid setting, GRIDLOG_* variable or tolerance."""


class CudaError(Error):
    """CUDA initialization failed, or a CUDA call returned an error."""


class FileError(Error, OSError):
    """An operation on a capture file or the spill directory failed."""
