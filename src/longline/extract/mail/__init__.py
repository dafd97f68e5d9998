"""The parsers of mail: MIME messages (.eml) and Outlook's .msg files.

A mail is one document. Its attachments are unpacked like an archive's members, by `ingest/archives.py`.
"""
