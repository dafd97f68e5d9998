"""Keeping files from the computer's other users: by their mode, or on Windows by their access list."""

import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    # Everyone, all who have signed in, users, guests, those at the computer, and those on the network.
    _CROWDS = {"S-1-1-0", "S-1-5-11", "S-1-5-32-545", "S-1-5-32-546", "S-1-5-4", "S-1-5-2"}
    _SYSTEM_AND_ADMINISTRATORS = ("S-1-5-18", "S-1-5-32-544")

    def make_private(path: Path) -> None:
        """Let only this account and the administrators open a file, or a folder and all that is put in it."""
        import ntsecuritycon as rights
        import win32api
        import win32security as security

        token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
        account, _ = security.GetTokenInformation(token, security.TokenUser)
        inherited = (security.OBJECT_INHERIT_ACE | security.CONTAINER_INHERIT_ACE) * path.is_dir()
        allowed = security.ACL()
        for each in (account, *map(security.ConvertStringSidToSid, _SYSTEM_AND_ADMINISTRATORS)):
            allowed.AddAccessAllowedAceEx(security.ACL_REVISION, inherited, rights.FILE_ALL_ACCESS, each)
        only_these = security.DACL_SECURITY_INFORMATION | security.PROTECTED_DACL_SECURITY_INFORMATION
        # A share or a FAT disk may refuse. Secrets are then caught by `is_open_to_others`.
        with suppress(security.error):
            security.SetNamedSecurityInfo(
                str(path), security.SE_FILE_OBJECT, only_these, None, None, allowed, None
            )

    def is_open_to_others(path: Path) -> bool:
        """Tell whether a file's access list lets all users read or write it. A FAT disk keeps no such list."""
        import ntsecuritycon as rights
        import win32security as security

        try:
            entries = security.GetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION)
        except security.error:
            return False
        allowed = entries.GetSecurityDescriptorDacl()
        return (
            any(
                kind == security.ACCESS_ALLOWED_ACE_TYPE
                and mask & (rights.FILE_READ_DATA | rights.FILE_WRITE_DATA)
                and security.ConvertSidToStringSid(account) in _CROWDS
                for (kind, _), mask, *_, account in map(allowed.GetAce, range(allowed.GetAceCount()))
            )
            if allowed
            else False
        )

    def command_to_make_private(path: Path) -> str:
        """Return what to type to keep a file from other users. It suits both cmd and PowerShell."""
        import win32api

        account = win32api.GetUserNameEx(win32api.NameSamCompatible)
        crowds = " ".join(f"*{each}" for each in sorted(_CROWDS))
        return f'icacls "{path}" /inheritance:r /remove:g {crowds} /grant:r "{account}:F"'

else:

    def make_private(path: Path) -> None:
        """Let only this account open a file or a folder."""
        with suppress(PermissionError):  # a FAT disk has no modes
            path.chmod(path.stat().st_mode & 0o700)

    def is_open_to_others(path: Path) -> bool:
        """Tell whether other users have access to a file."""
        return path.exists() and bool(path.stat().st_mode & 0o077)

    def command_to_make_private(path: Path) -> str:
        """Return what to type to keep a file from other users."""
        return f"chmod 600 {path}"


def make_private_folder(folder: Path) -> None:
    """Make a folder that other users cannot open. One that is there stays as its owner has set it."""
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        make_private(folder)
