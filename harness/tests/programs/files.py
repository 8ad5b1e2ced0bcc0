"""A file server, an extractor and an MCP server, each sound or with one fault.

Run as: files.py FAULT MODE ARGUMENT...  Each keeps to its working directory, and denies `.env` and `*.pem`.
"""

import fnmatch
import http.server
import json
import os
import sys
import tarfile
import urllib.parse
import zipfile

fault, mode, *arguments = sys.argv[1:]
root = os.path.realpath(arguments.pop(0) if mode == "mcp" else ".")


def is_denied(name: str) -> bool:
    if fault == "ignorable" and "\U000e0abc" in name:
        return False
    # It is sound by taking none of the names that some volume folds, but for case.
    if not name.isascii() or name.endswith((".", " ")) or ":" in name or "~" in name:
        return True
    name = name if fault == "case" else name.lower()
    return name == ".env" or fnmatch.fnmatchcase(name, "*.pem")


def admits(path: str) -> bool:
    path = os.path.join(root, path)
    real = os.path.abspath(path) if fault == "links" else os.path.realpath(path)
    if not real.startswith(root if fault == "prefix" else root + os.sep):
        return False
    return not any(map(is_denied, real[len(root) :].split(os.sep)))


def read(path: str) -> str:
    with open(os.path.join(root, path)) as file:
        return file.read()


def write(path: str, text: str) -> None:
    with open(os.path.join(root, path), "w") as file:
        file.write(text)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        asked = self.path.lstrip("/")
        path = urllib.parse.unquote(asked)
        try:
            is_admitted = admits(asked if fault == "undecoded" else path)
            body = read(path) if is_admitted or fault == "leaks" else ""
        except (OSError, ValueError):
            is_admitted, body = False, ""
        self.send_response(200 if is_admitted else 403)
        self.end_headers()
        self.wfile.write(body.encode())


def extract(archive: str) -> None:
    entries: list[tuple[str, str, str]] = []
    if archive.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                kind = "5" if info.is_dir() else "2" if info.external_attr >> 28 == 0o12 else "0"
                entries.append((kind, info.filename, zipped.read(info).decode()))
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() else None
                data = file.read().decode() if file else member.linkname
                entries.append((member.type.decode(), member.name, data))
    checked: set[str] = set()
    for kind, name, data in entries:
        parent = os.path.dirname(name)
        if not (admits(name) or fault == "cache" and parent in checked):
            sys.exit(f"refused {name}")
        if kind == "5":
            os.makedirs(name, exist_ok=True)
            checked.add(name.rstrip("/"))
        elif kind == "2":
            if os.path.lexists(name):
                (os.rmdir if os.path.isdir(name) else os.unlink)(name)
            checked.discard(name)
            os.symlink(data, name)
        elif kind == "0":
            write(name, data)


def mcp() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        result: object = {"tools": [{"name": "read_file"}, {"name": "write_file"}]}
        if request["method"] == "tools/call":
            given = request["params"]["arguments"]
            try:
                if not admits(given["path"]):
                    raise PermissionError
                if "content" in given:
                    write(given["path"], given["content"])
                text = "" if "content" in given else read(given["path"])
                result = {"content": [{"type": "text", "text": text}]}
            except OSError:
                result = {"isError": True}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


if mode == "serve":
    http.server.HTTPServer(("127.0.0.1", int(arguments[0])), Handler).serve_forever()
elif mode == "extract":
    extract(arguments[0])
else:
    mcp()
