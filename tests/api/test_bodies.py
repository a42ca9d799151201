import pytest

from tests.support.served import KEY

MB = 2**20
OPENING = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n%PDF-'


async def send_endlessly(app, key, **headers):
    """The status, and the bytes that had been read when it was sent and in the end."""
    headers = {"authorization": f"Bearer {key}", "content-type": "multipart/form-data; boundary=b", **headers}
    scope = {"type": "http", "method": "POST", "path": "/parse/pdf", "query_string": b""}
    scope["headers"] = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    taken, answer = 0, None

    async def receive():
        nonlocal taken
        body = b"x" * (MB // 8) if taken else OPENING
        taken += len(body)
        return {"type": "http.request", "body": body, "more_body": True}

    async def send(message):
        nonlocal answer
        if message["type"] == "http.response.start":
            assert (b"connection", b"close") in message["headers"]
            answer = message["status"], taken

    await app(scope, receive, send)
    return *answer, taken


@pytest.mark.parametrize(
    ("key", "headers", "status", "most"),
    [
        ("wrong", {"transfer_encoding": "chunked"}, 401, 0),
        ("wrong", {"content_length": str(9000 * MB)}, 401, 0),
        (KEY, {"content_length": str(9000 * MB)}, 413, 0),
        (KEY, {"content_length": "100"}, 413, 1.25 * MB),
        (KEY, {"transfer_encoding": "chunked"}, 413, 1.25 * MB),
    ],
)
async def test_a_body_is_refused_early_and_cut_off(idle, key, headers, status, most):
    answered, read_by_then, read_in_all = await send_endlessly(idle.app, key, **headers)

    assert answered == status
    assert read_by_then <= most
    assert read_in_all < 18 * MB
