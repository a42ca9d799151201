"""moto's S3 server as a process: `python s3_server.py PORT FLAG`. It prints its port, and fails while FLAG exists."""

import logging
import sys
import threading
from pathlib import Path

from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

if __name__ == "__main__":
    store, flag, turn = create_backend_app("s3"), Path(sys.argv[2]), threading.Lock()

    def app(environ, start_response):
        if not flag.exists():
            # moto's conditional writes are atomic only if its requests take turns.
            with turn:
                return store(environ, start_response)
        environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        start_response("503 Service Unavailable", [("Content-Type", "application/xml")])
        return [b"<Error><Code>ServiceUnavailable</Code><Message>as scripted</Message></Error>"]

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", int(sys.argv[1]), app, threaded=True)
    print(server.port, flush=True)
    server.serve_forever()
