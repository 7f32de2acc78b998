"""OpenShift's TLS profiles, as the flags of Go programs."""

from farshore.domains.machines.api.config import ApiServer

# Profiles name ciphers as OpenSSL does, and Go as IANA does. Those that Go lacks are left out.
_INTERMEDIATE = {
    "TLS_AES_128_GCM_SHA256": "TLS_AES_128_GCM_SHA256",
    "TLS_AES_256_GCM_SHA384": "TLS_AES_256_GCM_SHA384",
    "TLS_CHACHA20_POLY1305_SHA256": "TLS_CHACHA20_POLY1305_SHA256",
    "ECDHE-ECDSA-AES128-GCM-SHA256": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
    "ECDHE-RSA-AES128-GCM-SHA256": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "ECDHE-ECDSA-AES256-GCM-SHA384": "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
    "ECDHE-RSA-AES256-GCM-SHA384": "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
    "ECDHE-ECDSA-CHACHA20-POLY1305": "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
    "ECDHE-RSA-CHACHA20-POLY1305": "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
}
_OLD = _INTERMEDIATE | {
    "ECDHE-ECDSA-AES128-SHA256": "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256",
    "ECDHE-RSA-AES128-SHA256": "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256",
    "ECDHE-ECDSA-AES128-SHA": "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
    "ECDHE-RSA-AES128-SHA": "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA",
    "ECDHE-ECDSA-AES256-SHA": "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
    "ECDHE-RSA-AES256-SHA": "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
    "AES128-GCM-SHA256": "TLS_RSA_WITH_AES_128_GCM_SHA256",
    "AES256-GCM-SHA384": "TLS_RSA_WITH_AES_256_GCM_SHA384",
    "AES128-SHA256": "TLS_RSA_WITH_AES_128_CBC_SHA256",
    "AES128-SHA": "TLS_RSA_WITH_AES_128_CBC_SHA",
    "AES256-SHA": "TLS_RSA_WITH_AES_256_CBC_SHA",
    "DES-CBC3-SHA": "TLS_RSA_WITH_3DES_EDE_CBC_SHA",
}
_LENIENT = ("", "LegacyAdheringComponentsOnly")


def tls_flags(api_server: ApiServer | None) -> list[str]:
    version, names = "VersionTLS12", list(_INTERMEDIATE)
    if api_server and api_server.spec.tls_adherence not in _LENIENT:
        profile = api_server.spec.tls_security_profile
        if profile.type == "Old":
            version, names = "VersionTLS10", list(_OLD)
        elif profile.type == "Modern":
            version = "VersionTLS13"
        elif profile.type == "Custom" and profile.custom:
            version, names = profile.custom.min_version, list(profile.custom.ciphers)
    # Go does not allow the ciphers of TLS 1.3 to be chosen.
    ciphers = [_OLD[name] for name in names if name in _OLD and version != "VersionTLS13"]
    suites = [f"--tls-cipher-suites={','.join(ciphers)}"] if ciphers else []
    return [*suites, f"--tls-min-version={version}"]
