import datetime as _wfc_datetime

from host import _wfc_now, _wfc_sleep


class _wfc_time:
    def time(self) -> float:
        return _wfc_now()

    def time_ns(self) -> int:
        return int(_wfc_now() * 1e9)

    def monotonic(self) -> float:
        return _wfc_now()

    def perf_counter(self) -> float:
        return _wfc_now()

    def sleep(self, seconds: float) -> None:
        _wfc_sleep(seconds)

    def localtime(self, seconds: "float | None" = None) -> "_wfc_datetime.datetime":
        since = _wfc_datetime.timedelta(seconds=int(_wfc_now() if seconds is None else seconds))
        return _wfc_datetime.datetime(1970, 1, 1) + since

    def gmtime(self, seconds: "float | None" = None) -> "_wfc_datetime.datetime":
        return self.localtime(seconds)

    def strftime(self, format: str, moment: "_wfc_datetime.datetime | None" = None) -> str:
        return (moment or self.localtime()).strftime(format)
