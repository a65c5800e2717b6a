"""The Secrets that an object is, or that its controller makes."""

from function.cli.repository import fields
from function.cli.repository.documents import Document

# Where operators' kinds name the Secret that they write.
_NAMED_AT = {
    "ExternalSecret": ("target", "name"),
    "Certificate": ("secretName",),
    "VaultStaticSecret": ("destination", "name"),
    "VaultDynamicSecret": ("destination", "name"),
    "HCPVaultSecretsApp": ("destination", "name"),
    "AzureKeyVaultSecret": ("output", "secret", "name"),
    "DopplerSecret": ("managedSecret", "name"),
    "InfisicalSecret": ("managedSecretReference", "secretName"),
    "BitwardenSecret": ("secretName",),
}
# These give the Secret their own name, unless they name another.
_NAMESAKES = ("Secret", "ExternalSecret", "SealedSecret", "OnePasswordItem", "StringSecret", "VaultSecret")


def secrets_of(document: Document) -> list[str]:
    spec, kind = fields.mapping(document.body, "spec"), document.kind
    if kind == "ClusterExternalSecret":
        target = fields.text(spec, "externalSecretSpec", "target", "name")
        return [target or fields.text(spec, "externalSecretName") or document.name]
    if kind == "SopsSecret":
        return [fields.text(each, "name") for each in fields.items(spec, "secretTemplates")]
    # Any Crossplane resource can write its connection details.
    if name := fields.text(spec, *_NAMED_AT.get(kind, ("writeConnectionSecretToRef", "name"))):
        return [name]
    return [document.name] if kind in _NAMESAKES else []
