"""Repos made up by tests, and a loopback server for them."""

import asyncio
import io
import subprocess
import tarfile

import yaml
from aiohttp import web


def as_bytes(content):
    if isinstance(content, dict | list):
        content = yaml.safe_dump_all(content if isinstance(content, list) else [content])
    return content.encode() if isinstance(content, str) else content


def archive(files, top="repo-1.0/", entries=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(top + name)
            entry.size = len(as_bytes(content))
            tar.addfile(entry, io.BytesIO(as_bytes(content)))
        for entry in entries:
            tar.addfile(entry)
    return packed.getvalue()


def files_in(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def commit(folder, files):
    """Commit the files on the branch main, and return the commit."""

    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True).strip()

    write(folder, files)
    git("init", "--quiet", "--initial-branch=main")
    git("add", "--all")
    git("commit", "--quiet", "--no-gpg-sign", "--message=Change")
    return git("rev-parse", "HEAD")


def directory(path, *objects, **fields):
    """The files of a kustomization that holds these objects."""
    return {
        f"{path}/kustomization.yaml": {"resources": ["objects.yaml"], **fields},
        f"{path}/objects.yaml": list(objects),
    }


def an_object(api_version, kind, name, *, namespace="", annotations=None, metadata=None, **fields):
    optional = {"namespace": namespace, "annotations": annotations}
    metadata = {"name": name, **{k: v for k, v in optional.items() if v}, **(metadata or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def config_map(name, value="1", **fields):
    return an_object("v1", "ConfigMap", name, data={"key": value}, **fields)


def deployment(name, image="app:1", **fields):
    labels = {"app": name}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": image}]}}
    spec = {"selector": {"matchLabels": dict(labels)}, "template": pod}
    return an_object("apps/v1", "Deployment", name, spec=spec, **fields)


def crd(group, kind="Widget"):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    name = f"{kind.lower()}s.{group}"
    return an_object("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, spec=spec)


def application(name, path=None, **config):
    reference = {"name": "repo", "path": name if path is None else path}
    return {"name": name, "kustomizeConfig": {"repoRef": reference, **config}}


class Server:
    """Serves `files` by path, and the git repositories under `git_root`."""

    def __init__(self, git_root=None, tls=None):
        self.files = {}
        self.handlers = {}
        self.redirects = {}
        self.authorization = None
        self.requests = []
        self._git_root = git_root
        self._tls = tls

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._handle, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()

    def publish(self, files, path="/repo.tar.gz", **options):
        self.files[path] = archive(files, **options)
        return self.url + path

    async def _handle(self, request):
        self.requests.append((request.path, request.headers.get("Authorization")))
        if self.authorization not in (None, request.headers.get("Authorization")):
            return web.Response(status=401)
        for old, new in self.redirects.items():
            if request.path.startswith(old):
                location = new + request.path_qs.removeprefix(old)
                return web.Response(status=302, headers={"Location": location})
        if request.path in self.handlers:
            return await self.handlers[request.path](request)
        if request.path in self.files:
            return web.Response(body=self.files[request.path])
        return await self._git(request) if ".git/" in request.path else web.Response(status=404)

    async def _git(self, request):
        env = {
            "GIT_PROJECT_ROOT": str(self._git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.content_type,
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = await asyncio.create_subprocess_exec("git", "http-backend", env=env, **pipes)
        output, _ = await process.communicate(await request.content.read())
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return web.Response(
            status=int(headers.pop("Status", "200")[:3]), body=body, headers=headers
        )
