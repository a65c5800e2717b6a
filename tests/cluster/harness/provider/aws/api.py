"""The way into moto for a provider's requests, where they are logged and can be refused."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

import botocore.session
from moto.core.models import botocore_stubber

from tests.cluster.harness.provider.cloud import Cloud

# The arguments that name what a call is about, the most specific first.
NAMING = (
    *("RoleName", "TargetDBInstanceIdentifier", "DBInstanceIdentifier", "Filters.Filter.1.Values.Value.1"),
    *("ReplicationGroupId", "UserGroupId", "UserId", "CacheClusterId", "ResourceName"),
)
TAGGING = {"GET": "ListTagsForResource", "POST": "TagResource", "DELETE": "UntagResource"}

_caller = threading.local()


@dataclass
class Call:
    """One request. `arguments` are as sent: a flat form, SQS's JSON, or S3's XML under `Body`."""

    service: str
    operation: str
    resource: str
    arguments: dict
    status: int | None = None

    @property
    def writes(self):
        return not self.operation.startswith(("Get", "Head", "List", "Describe"))


class Api:
    """`calls` has every request that the provider made, in order, and none of the tests' own."""

    def __init__(self):
        self.calls, self._denied = [], []

    def writes(self, resource):
        """Return the calls that changed a resource."""
        return [c for c in list(self.calls) if c.writes and c.resource == resource and c.status < 300]

    @contextmanager
    def denying(self, operations, resource=".*"):
        """Answer the provider with 403 until the block ends. Both arguments are regular expressions."""
        rule = (operations, resource)
        self._denied.append(rule)
        try:
            yield
        finally:
            self._denied.remove(rule)

    @contextmanager
    def as_provider(self):
        """Count this thread's boto3 calls as the provider's."""
        _caller.api = self
        try:
            yield
        finally:
            _caller.api = None

    def answer(self, request, refusal=None):
        """Return the status, headers and body for a provider's request, which a message refuses."""
        call = parse(request)
        for operations, resource in list(self._denied):
            if re.fullmatch(operations, call.operation) and re.fullmatch(resource, call.resource):
                refusal = "Access Denied"
        with Cloud.lock:
            response = forbidden(call, refusal) if refusal else _moto(request)
            call.status = response[0]
            self.calls.append(call)
        return response


def forbidden(call, message):
    if call.service == "sqs":
        return 403, {}, json.dumps({"__type": "AccessDenied", "message": message})
    error = f"<Error><Code>AccessDenied</Code><Message>{escape(message)}</Message></Error>"
    return 403, {}, error if call.service == "s3" else f"<ErrorResponse>{error}</ErrorResponse>"


def header(headers, name):
    return headers[name].decode() if isinstance(headers[name], bytes) else headers[name]


def signed_for(headers):
    """Return the region and the service in a request's signature."""
    return header(headers, "Authorization").split("/")[2:4]


def parse(request):
    url, (_, service) = urlsplit(request.url), signed_for(request.headers)
    body = request.body.decode(errors="replace") if isinstance(request.body, bytes) else request.body or ""
    if service == "sqs":
        sent, target = json.loads(body), header(request.headers, "X-Amz-Target")
        name = sent.get("QueueName") or sent["QueueUrl"].rpartition("/")[2]
        return Call(service, target.partition(".")[2], name, sent)
    if service != "s3":
        form = dict(parse_qsl(body, keep_blank_values=True))
        name = next((form[key] for key in NAMING if key in form), "")
        return Call(service, form.pop("Action"), name.rpartition(":")[2], form)
    if ".s3-control." in url.netloc:
        bucket = unquote(url.path).rpartition(":")[2]
        return Call("s3control", TAGGING[request.method], bucket, {"Body": body})
    query = [key for key, _ in parse_qsl(url.query, keep_blank_values=True)]
    known = [name for key in [*query, ""] if (name := bucket_operations().get((request.method, key)))]
    return Call(service, known[0], url.path.split("/")[1], {"Body": body})


@cache
def bucket_operations():
    """Return S3's operations by method and subresource, since its requests do not name them."""
    model = botocore.session.get_session().get_service_model("s3")
    return {
        (operation.http["method"], uri[1] or ""): operation.name
        for operation in map(model.operation_model, model.operation_names)
        if not operation.deprecated
        and (uri := re.fullmatch(r"/\{Bucket\}(?:\?([\w-]+))?", operation.http["requestUri"]))
    }


def _route(request):
    if api := getattr(_caller, "api", None):
        return api.answer(request)
    with Cloud.lock:  # So that tests may use boto3 from any thread.
        return _moto(request)


_moto, botocore_stubber.process_request = botocore_stubber.process_request, _route
