class _wfc_string:
    def __init__(self) -> None:
        self.ascii_lowercase = "abcdefghijklmnopqrstuvwxyz"
        self.ascii_uppercase = self.ascii_lowercase.upper()
        self.ascii_letters = self.ascii_lowercase + self.ascii_uppercase
        self.digits = "0123456789"
        self.hexdigits = self.digits + "abcdefABCDEF"
        self.punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
        self.whitespace = " \t\n\r\x0b\x0c"
        self.printable = self.digits + self.ascii_letters + self.punctuation + self.whitespace
