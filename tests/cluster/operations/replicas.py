"""Reading a process's metrics without Prometheus, and bringing stopped replicas back."""

from urllib.parse import urlsplit

import urllib3
from prometheus_client.parser import text_string_to_metric_families


class Scrape:
    """One reading of a metrics page."""

    def __init__(self, url):
        families = text_string_to_metric_families(urllib3.request("GET", url, timeout=60).data.decode())
        self.samples = [sample for family in families for sample in family.samples]

    def total(self, name, **labels):
        return sum(s.value for s in self.samples if s.name == name and labels.items() <= s.labels.items())


def calls(url):
    return Scrape(url).total("holdfast_calls_total")


def revive(function):
    for replica, url in zip(function.replicas, map(urlsplit, function.metrics_urls), strict=True):
        if not replica.running:
            replica.start().wait_for_port(url.port, url.hostname)
