"""A step is called as often, and with the same resources, as Crossplane would call it."""

import pytest
from crossplane.function.proto.v1 import run_function_pb2 as fnv1

from function.cli.simulation import pipeline


def config_map(name, namespace="shop", **labels):
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}


def selector(**match):
    return fnv1.ResourceSelector(api_version="v1", kind="ConfigMap", **match)


def asking(**selectors):
    return fnv1.RunFunctionResponse(requirements=fnv1.Requirements(resources=selectors))


OBJECTS = [config_map("b", tier="x"), config_map("a"), config_map("c", "other", tier="x")]
A = {"requirementName": "a", "apiVersion": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "a"}
DECLARES_A = {"requirements": {"requiredResources": [A]}}


def calls(step, answer):
    """Run a step and return, for each call, the names found under each requirement."""
    seen = []

    def function(request):
        required = request.required_resources
        seen.append({k: [i.resource["metadata"]["name"] for i in required[k].items] for k in required})
        return answer(len(seen))

    pipeline.run_step(step, function, fnv1.State(), pipeline.lookup_in(OBJECTS))
    return seen


@pytest.mark.parametrize("response", [asking(), asking(a=selector(match_name="a", namespace="shop"))])
def test_a_pre_declared_requirement_costs_one_call(response):
    assert calls(DECLARES_A, lambda _: response) == [{"a": ["a"]}]


def test_what_is_asked_for_arrives_on_the_next_call_and_not_found_is_an_empty_list():
    response = asking(
        labelled=selector(match_labels={"labels": {"tier": "x"}}),
        here=selector(namespace="shop"),
        no_namespace=selector(match_name="a"),
    )

    assert calls(DECLARES_A, lambda _: response) == [
        {"a": ["a"]},
        {"a": ["a"], "labelled": ["c", "b"], "here": ["a", "b"], "no_namespace": []},
    ]


def test_a_fatal_result_ends_the_loop():
    response = asking(x=selector())
    response.results.add(severity=fnv1.SEVERITY_FATAL)

    assert calls({}, lambda _: response) == [{}]


def test_requirements_may_change_five_times_but_not_six():
    assert len(calls({}, lambda call: asking(x=selector(match_name=str(min(call, 5)))))) == 6
    with pytest.raises(pipeline.PipelineError, match="had not settled after 6 calls"):
        calls({}, lambda call: asking(x=selector(match_name=str(min(call, 6)))))


def test_a_step_gets_its_input_its_credentials_and_the_last_steps_work():
    reference = {"name": "s", "namespace": "shop"}
    step = {"input": {"a": "b"}, "credentials": [{"name": "c", "source": "Secret", "secretRef": reference}]}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": reference, "data": {"k": "dg=="}}
    previous = fnv1.RunFunctionResponse(desired=pipeline.state({}, {"x": OBJECTS[0]}), context={"k": 1})

    request = pipeline.first_request(step, fnv1.State(), pipeline.lookup_in([secret]), previous)

    assert (request.input["a"], request.context["k"], list(request.desired.resources)) == ("b", 1, ["x"])
    assert request.credentials["c"].credential_data.data == {"k": b"v"}
    with pytest.raises(pipeline.PipelineError, match="Secret shop/s, are missing"):
        pipeline.first_request(step, fnv1.State(), pipeline.lookup_in([]))
