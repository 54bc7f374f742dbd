import pytest

from sparktopics.errors import without_secrets


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at s3a://AKIA:ab/c+d@bucket/x failed", "at s3a://bucket/x failed"),
        ("wasbs://box@account.net/x?sv=1&sig=abc: denied", "wasbs://box@account.net/x denied"),
        ("'https://a.org/p?id=3', 'https://a.org/p?id=3&X-Signature=f'", "'https://a.org/p?id=3', 'https://a.org/p"),
        ("ftp://me:pw@host:21/x?token=1 and sftp://a:b@c", "ftp://host:21/x and sftp://c"),
        ("hdfs://host:8020/user/me@home/what?.parquet", "hdfs://host:8020/user/me@home/what?.parquet"),
    ],
)
def test_uris_lose_their_passwords_and_secret_queries(text, expected):
    assert without_secrets(text) == expected
