"""Reads and checks a KfDef's spec."""

from collections import Counter

from farshore.domains.platform.api import REFRESH, Application, KfDef, Mode
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.specs import fingerprint

_CLOUD_PLUGINS = ("KfAwsPlugin", "KfGcpPlugin", "KfExistingArriktoPlugin")


def build_inputs_digest(kfdef: KfDef) -> str:
    """Return a digest that changes exactly when the repos should be fetched and built again."""
    spec = kfdef.spec
    # Take only what matters of plugins and secrets: a password can be guessed from its digest.
    projects = [each.get("spec") for each in spec.plugins if each.get("kind") == "KfGcpPlugin"]
    parts = [
        spec.repos,
        spec.applications,
        [each.get("project") for each in projects if isinstance(each, dict)],
        _secret_faults(kfdef),
        kfdef.metadata.annotations.get(REFRESH),
    ]
    return fingerprint(parts)


def applications_of(kfdef: KfDef) -> list[Application]:
    first: dict[str, Application] = {}
    for each in kfdef.spec.applications:
        first.setdefault(each.name, each)
    return list(first.values())


def mode_of(kfdef: KfDef, application: Application) -> Mode:
    is_stack = any(each.name == "kubeflow-apps" for each in kfdef.spec.applications)
    return application.kustomize_config.mode or ("Stack" if is_stack else "Legacy")


def cloud_plugins(kfdef: KfDef) -> list[str]:
    return [each["kind"] for each in kfdef.spec.plugins if each.get("kind") in _CLOUD_PLUGINS]


def check_spec(kfdef: KfDef) -> None:
    repos = Counter(each.name for each in kfdef.spec.repos)
    for index, repo in enumerate(kfdef.spec.repos):
        _check_within(f"spec.repos[{index}].name", repo.name)
        if repos[repo.name] > 1:
            raise InvalidSpec(f"spec.repos[{index}].name: {repo.name} is given twice")
    for index, application in enumerate(kfdef.spec.applications):
        _check_within(f"spec.applications[{index}].name", application.name)
        config, where = application.kustomize_config, f"spec.applications[{index}].kustomizeConfig"
        if config.repo_ref.name not in repos:
            raise InvalidSpec(f"{where}.repoRef.name: there is no repo {config.repo_ref.name}")
        _check_within(f"{where}.repoRef.path", config.repo_ref.path)
        for overlay in config.overlays:
            _check_within(f"{where}.overlays", overlay)
        for parameter in config.parameters:
            if "\n" in parameter.value.rstrip("\n"):
                raise InvalidSpec(f"{where}.parameters: {parameter.name} must be one line")
    for fault in _secret_faults(kfdef):
        raise InvalidSpec(fault)


def _check_within(field: str, path: str) -> None:
    if ".." in path.split("/"):
        raise InvalidSpec(f"{field} may not contain '..'")


def _secret_faults(kfdef: KfDef) -> list[str]:
    faults = []
    for index, secret in enumerate(kfdef.spec.secrets):
        field, source = f"spec.secrets[{index}].secretSource", secret.secret_source
        if source and source.env_source is not None:
            faults.append(f"{field}.envSource is refused: it would read the operator's environment")
        elif source is None or source.literal_source is None:
            faults.append(f"{field}.literalSource is missing")
    return faults
