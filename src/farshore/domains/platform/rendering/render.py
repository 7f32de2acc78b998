"""Builds a revision from a KfDef's spec."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.domains.platform.api import Application, FetchedRepo, KfDef, Repo
from farshore.domains.platform.failures import BuildFailed
from farshore.domains.platform.plans.manifests import cleaned
from farshore.domains.platform.plans.revision import Built, Revision
from farshore.domains.platform.plans.spec import applications_of, check_spec, mode_of
from farshore.domains.platform.rendering.legacy import ignored_settings, legacy_kustomization
from farshore.domains.platform.rendering.stage import KUSTOMIZE, Stage
from farshore.domains.platform.rendering.tree import Tree, joined
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.sources.addresses import Git, parse_address
from farshore.domains.platform.sources.login import Login
from farshore.domains.platform.sources.store import Source, Store
from farshore.host.tools import provide
from farshore.kube.client import Client
from farshore.kube.objects import Key
from farshore.kube.secrets import read_secret

MOST_OBJECTS = 4000
"""The inventory has to fit in the KfDef, and etcd takes 1.5 MiB for an object."""
_MOST_WARNINGS = 10


async def render(
    kfdef: KfDef, client: Client, settings: PlatformSettings
) -> tuple[Revision, tuple[FetchedRepo, ...]]:
    """Build all applications or fail, since whatever a revision lacks would be pruned."""
    check_spec(kfdef)
    applications = applications_of(kfdef)
    store = Store(kfdef.namespace, settings)
    used = {each.kustomize_config.repo_ref.name for each in applications}
    sources = {}
    for repo in kfdef.spec.repos:
        if repo.name in used:
            with _naming(f"repo {repo.name}"):
                sources[repo.name] = await _fetch(repo, kfdef.namespace, client, store)

    program = (await provide([KUSTOMIZE]))[KUSTOMIZE]
    built = []
    for each in applications:
        root = sources[each.kustomize_config.repo_ref.name].root
        with _naming(f"application {each.name}", each.name):
            built.append(await _build(kfdef, each, Tree(root), program, store))
        if sum(len(each.manifests) for each in built) > MOST_OBJECTS:
            raise BuildFailed(f"there are more than {MOST_OBJECTS} objects; use several KfDefs")
    fetched = tuple(FetchedRepo(name, source.revision) for name, source in sources.items())
    return await asyncio.to_thread(Revision.of, built), fetched


@contextmanager
def _naming(what: str, application: str = "") -> Iterator[None]:
    try:
        yield
    except FarshoreError as error:
        error.args = (f"{what}: {error}",)
        if isinstance(error, BuildFailed):
            error.application = application
        raise


async def _fetch(repo: Repo, namespace: str, client: Client, store: Store) -> Source:
    address, login = parse_address(repo.uri), Login()
    if repo.secret_ref:
        values = await read_secret(client, Key(namespace, repo.secret_ref.name))
        login = Login.from_secret(repo.secret_ref.name, values)
    source = await store.fetch(address, repo.checksum, login)
    directory = joined(".", address.directory if isinstance(address, Git) else "")
    return Source(source.root / directory, source.revision)


async def _build(
    kfdef: KfDef, application: Application, tree: Tree, program: Path, store: Store
) -> Built:
    config = application.kustomize_config
    directory = joined(".", config.repo_ref.path.lstrip("/"))
    mode = mode_of(kfdef, application)
    top, warnings = None, ignored_settings(config, f"it is built in {mode} mode")
    if mode == "Legacy":
        top, warnings = await asyncio.to_thread(
            legacy_kustomization, kfdef, config, tree, directory
        )
    async with store.scratch() as scratch:
        stage = Stage(program, store, scratch, as_version_3=mode != "InPlace")
        documents = await stage.build(tree, directory, top)
    warnings += list(dict.fromkeys(stage.warnings))[:_MOST_WARNINGS]
    return Built(application.name, tuple(map(cleaned, documents)), tuple(warnings))
