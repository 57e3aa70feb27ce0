class _wfc_logging:
    """A log goes to standard error, which no platform keeps."""

    def __init__(self) -> None:
        self.DEBUG = self.INFO = self.WARNING = self.ERROR = self.CRITICAL = 0
        self.debug = self.info = self.warning = self.error = self.critical = self.ignore
        self.exception = self.basicConfig = self.setLevel = self.ignore

    def ignore(self, *_: object, **__: object) -> None:
        pass

    def getLogger(self, name: "str | None" = None) -> "_wfc_logging":
        return self
