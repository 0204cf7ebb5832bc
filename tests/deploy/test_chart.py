"""The chart against a real API server, and what it renders as a real process."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import yaml

from monitor.config import load_config
from tests.support.servers import free_ports
from tests.support.world import DRIFTPANEL, FENCED, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
CHART = DEPLOY / "helm" / "driftpanel"
EXAMPLE = yaml.safe_load((DEPLOY / "helm" / "example-values.yaml").read_text())
EVERYTHING = EXAMPLE | {
    "image": {"pullSecrets": ["registry"]},
    "mountSecrets": ["kafka.tls"],
    "files": {"pinned.jsonl": "{}\n"},
    "serviceAccount": {"create": True, "annotations": {"eks.amazonaws.com/role-arn": "made-up"}},
    "podLabels": {"azure.workload.identity/use": "true", "app.kubernetes.io/name": "not taken"},
    "env": [{"name": "GOOGLE_APPLICATION_CREDENTIALS", "value": "/identity/config.json"}],
    "volumes": [{"name": "identity", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}}],
    "volumeMounts": [{"name": "identity", "mountPath": "/identity"}],
    "nodeSelector": {"pool": "tools"},
    "networkPolicy": {
        "enabled": True,
        "scrapers": [{"podSelector": {}}],
        "egress": [{"ports": [{"port": 443}]}],
    },
}


def helm(cluster, values, *words):
    return cluster.run(
        "helm", *(words or ["template"]), "t", CHART, "--values", "-", input=json.dumps(values)
    )


def objects(cluster, values):
    rendered = helm(cluster, values)
    assert rendered.returncode == 0, rendered.stderr
    return {each["kind"]: each for each in yaml.safe_load_all(rendered.stdout) if each}


def admit(cluster, rendered):
    apply = ("apply", "--dry-run=server", "--warnings-as-errors", "-f", "-")
    return cluster.run("kubectl", *apply, input=yaml.safe_dump_all(rendered.values()))


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["sqlite", "postgresql"])
def test_the_chart_is_admitted_at_pod_security_restricted(cluster, values):
    rendered = objects(cluster, values)
    result = admit(cluster, rendered)
    assert result.returncode == 0, result.stderr
    assert ("PersistentVolumeClaim" in rendered) == (not values)

    del rendered["Deployment"]["spec"]["template"]["spec"]["securityContext"]
    assert "PodSecurity" in admit(cluster, rendered).stderr  # The control: the server does object.


def test_the_pod_gets_what_a_cloud_identity_needs(cluster):
    rendered = objects(cluster, EVERYTHING)
    pod = rendered["Deployment"]["spec"]["template"]
    [container] = pod["spec"]["containers"]
    assert pod["spec"]["serviceAccountName"] == rendered["ServiceAccount"]["metadata"]["name"]
    assert pod["metadata"]["labels"]["azure.workload.identity/use"] == "true"
    for key, holder in (("env", container), ("volumeMounts", container), ("volumes", pod["spec"])):
        assert EVERYTHING[key][0] in holder[key]


@pytest.mark.parametrize(
    ("values", "secrets"),
    [
        (EXAMPLE, {"DRIFTPANEL_DATABASE": "driftpanel-database", "DRIFTPANEL_KEY": "driftpanel-key"}),
        ({"keySecret": "own"}, {"DRIFTPANEL_KEY": "own"}),
        ({"postgresql": {"secret": "both"}}, {"DRIFTPANEL_DATABASE": "both", "DRIFTPANEL_KEY": "both"}),
    ],
)
def test_the_key_has_a_secret_of_its_own_where_one_is_named(cluster, values, secrets):
    [container] = objects(cluster, values)["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert {each["name"]: each["valueFrom"]["secretKeyRef"]["name"] for each in container["env"]} == secrets


def test_an_upgrade_with_a_new_config_restarts_the_pods(cluster):
    def generation():
        return cluster.run(
            "kubectl", "get", "deployment/t-driftpanel", "-o=jsonpath={.metadata.generation}"
        ).stdout

    changed = EXAMPLE | {"config": EXAMPLE["config"] | {"replay": {"every": "2h"}}}
    generations = []
    for verb, values in [("install", EXAMPLE), ("upgrade", EXAMPLE), ("upgrade", changed)]:
        assert helm(cluster, values, verb).returncode == 0
        generations.append(generation())
    assert generations == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ({"replicas": 2}, "SQLite"),
        ({"replcas": 1}, "replcas"),
        ({"config": {"database": "x"}}, "postgresql.secret"),
    ],
)
def test_wrong_values_are_refused(cluster, values, told):
    assert told in helm(cluster, values).stderr


def test_the_rendered_command_and_config_run_as_a_user_who_is_not_root(cluster, world, kafka):
    topic, [port] = kafka.new_topic(), free_ports(1)
    kafka.produce(topic, [world.record() for _ in range(20)])
    config = {name: section for name, section in world.settings.items() if name != "database"}
    config |= {"source": {"kafka": kafka.settings(topic)}, "replay": EXAMPLE["config"]["replay"]}
    rendered = objects(cluster, {"config": config})
    pod = rendered["Deployment"]["spec"]["template"]["spec"]
    [container] = pod["containers"]

    with tempfile.TemporaryDirectory() as root:
        # The mounts become folders under `root`, of which only the data volume is writable.
        Path(root).chmod(0o755)
        (etc := Path(root, "etc/driftpanel")).mkdir(parents=True)
        Path(root, "data").mkdir()
        text = rendered["ConfigMap"]["data"]["driftpanel.yaml"].replace("////data", f"///{root}/data")
        (etc / "driftpanel.yaml").write_text(text.replace("0.0.0.0:8080", f"127.0.0.1:{port}"))
        command = [DRIFTPANEL, *(word.replace("/etc/", f"{root}/etc/") for word in container["command"][1:])]
        user = os.geteuid() or pod["securityContext"]["runAsUser"]
        if os.geteuid() == 0:
            shutil.chown(Path(root, "data"), user)
            # It may read anything, since this Python may live in root's home. It may write nothing more.
            reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
            command = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *reading, *command]
        daemon = world.start(*command, env=os.environ | {"HOME": "/nonexistent", "DRIFTPANEL_KEY": "k" * 32})

        wait_for(lambda: world.provider.calls or daemon.poll() is not None)
        assert daemon.poll() is None, daemon.lines
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert (
                httpx.get(f"http://127.0.0.1:{port}{container[probe]['httpGet']['path']}").status_code == 200
            )
        assert Path(root, "data/driftpanel.db").stat().st_uid == user != 0
        daemon.terminate()
        assert daemon.wait(60) == 0


def test_the_shipped_rule_fires_once_in_a_real_prometheus(cluster, world):
    operated = {
        "serviceMonitor": {"enabled": True},
        "prometheusRule": {"enabled": True, "labels": {"a": "b"}},
    }
    rule = objects(cluster, operated)["PrometheusRule"]
    assert rule["metadata"]["labels"]["a"] == "b"
    port, prometheus = (f"127.0.0.1:{port}" for port in free_ports(2))
    world.warm_up("orders", "returns")
    world.provider.script = lambda call: FENCED
    world.run(3)
    world.configure(daemon={"listen": port})
    scraping = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [{"job_name": "driftpanel", "static_configs": [{"targets": [port]}]}],
    }
    (world.folder / "rules.yaml").write_text(json.dumps(rule["spec"]))
    (world.folder / "prometheus.yml").write_text(json.dumps(scraping))
    world.start()
    world.start(cluster.bin / "prometheus", f"--web.listen-address={prometheus}", cwd=world.folder)

    def firing():
        with suppress(httpx.HTTPError):
            alerts = (
                httpx.get(f"http://{prometheus}/api/v1/alerts").raise_for_status().json()["data"]["alerts"]
            )
            return [alert for alert in alerts if alert["state"] == "firing"]

    [alert] = wait_for(firing)
    assert alert["annotations"]["summary"] == "m has got worse on 2 route(s). Cause: upstream."


def test_the_compose_file_is_valid_and_mounts_only_what_exists(cluster):
    compose = ("-f", DEPLOY / "compose" / "compose.yaml", "config", "--format", "json")
    result = cluster.run("docker-compose", *compose, DRIFTPANEL_KEY="k" * 32)
    assert result.returncode == 0, result.stderr
    services = json.loads(result.stdout)["services"].values()
    mounts = [
        Path(v["source"]) for service in services for v in service.get("volumes", []) if v["type"] == "bind"
    ]
    assert len(mounts) == sum(path.exists() for path in mounts) > 0
    assert load_config(DEPLOY / "compose" / "driftpanel.yaml").source.kafka
