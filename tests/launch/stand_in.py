"""Stand-ins for `gcloud`, `kubectl` and `docker`, which keep a cloud in one JSON file.

They take only the flags that the real programs' references list. Once training runs, each listing of the
queued resources lets the next of `events` happen.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

FILE = Path(os.environ["STAND_IN_CLOUD"])
cloud = json.loads(FILE.read_text())
EXITS = {"finish": (0, 0), "crash": (0, 1), "sigterm": (143, 143)}


def save():
    FILE.write_text(json.dumps(cloud))


def parse(words, positional=(), required=(), optional=(), switches=()):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in positional:
        parser.add_argument(name)
    for name in (*required, *optional):
        parser.add_argument(f"--{name}", required=name in required)
    for name in switches:
        parser.add_argument(f"--{name}", action="store_true")
    return parser.parse_args(words)


def gcloud(words):
    if words[:2] == ["auth", "configure-docker"]:
        cloud["registries"].append(words[2])
        return
    assert words[:2] == ["compute", "tpus"]
    verb, where, resource = words[3], ["project", "zone"], cloud["resource"]
    cloud["calls"].append(verb)
    if verb == "create":
        required = [*where, "node-id", "accelerator-type", "runtime-version"]
        args = parse(
            words[4:], ["name"], required, ["labels", "scopes", "service-account"], ["spot", "quiet"]
        )
        if resource or cloud.get("no_quota"):
            sys.exit("ALREADY_EXISTS" if resource else "Quota exceeded")
        node = {"labels": dict([args.labels.split("=")])}
        cloud["resource"] = {
            "name": f"projects/{args.project}/locations/{args.zone}/queuedResources/{args.name}",
            "state": {"state": "WAITING_FOR_RESOURCES"},
            "tpu": {"nodeSpec": [{"nodeId": args.node_id, "node": node}]},
        }
        cloud["spot"] = args.spot
    elif verb == "list":
        parse(words[4:], [], [*where, "format"], [], ["quiet"])
        print(json.dumps([resource] if resource else []))
        if resource:
            advance(resource)
    elif not resource or not resource["name"].endswith(f"/{words[4]}"):
        sys.exit("NOT_FOUND")
    elif verb == "describe":
        parse(words[4:], ["name"], [*where, "format"], [], ["quiet"])
        print(resource["state"]["state"])
    elif verb == "delete":
        args = parse(words[4:], ["name"], where, [], ["force", "quiet"])
        assert args.quiet and args.force
        cloud.update(resource=None, containers={}, silent=False)
        if cloud.get("lost_reply"):
            sys.exit("Connection reset")
    else:
        assert words[2:4] == ["tpu-vm", "ssh"]
        ssh(parse(words[4:], ["name"], [*where, "worker", "command"], [], ["quiet"]))


def advance(resource):
    if resource["state"]["state"] == "WAITING_FOR_RESOURCES":
        resource["state"] = {"state": "ACTIVE"}
        if cloud["events"][:1] == ["stockout"]:
            resource["state"] = {
                "state": "FAILED",
                "failedData": {"error": {"message": cloud["events"].pop(0)}},
            }
    elif resource["state"]["state"] == "ACTIVE" and cloud["containers"] and cloud["events"]:
        if cloud.get("silent"):
            return
        event = cloud["events"].pop(0)
        if event in EXITS:
            cloud["containers"] = {str(host): ["exited", code] for host, code in enumerate(EXITS[event])}
        elif event in ("preempt", "stop by hand"):
            by = "SERVICE" if event == "preempt" else "USER"
            resource["state"] = {"state": "SUSPENDED", "stateInitiator": by}
        elif event == "delete by hand":
            cloud["resource"] = None
        elif event == "go silent":
            cloud["silent"] = True
        elif event == "lose the network":
            sys.exit("Connection reset")


def ssh(args):
    assert args.worker == "all"
    resource = cloud["resource"]
    if resource["state"]["state"] != "ACTIVE" or cloud.get("silent"):
        sys.exit("ssh: connection timed out")
    save()
    statuses = []
    for host in range(cloud["hosts"]):
        print(f"SSH: Attempting to connect to worker {host}...", flush=True)
        environment = os.environ | {"STAND_IN_HOST": str(host)}
        statuses.append(subprocess.run(["/bin/sh", "-c", args.command], env=environment).returncode)
    cloud.update(json.loads(FILE.read_text()))
    sys.exit(max(statuses))


def docker(words):
    host, containers = os.environ["STAND_IN_HOST"], cloud["containers"]
    if words[0] == "pull":
        sys.exit("pull access denied" if cloud.get("no_image") else 0)
    if words[0] == "run":
        assert host not in containers, "the name is in use"
        image = next(at for at, word in enumerate(words) if at and not word.startswith("--"))
        options = parse(
            words[1:image], [], ["name", "entrypoint", "network"], ["ulimit"], ["detach", "privileged"]
        )
        assert options.detach and options.privileged and options.network == "host"
        cloud["started"].append([options.entrypoint, *words[image + 1 :]])
        containers[host] = ["running", 0]
    elif host not in containers:
        sys.exit("No such container")
    elif words[0] == "rm":
        del containers[host]
    elif words[0] == "logs":
        print(f"log of host {host}")
    else:
        template = parse(words[1:], ["name"], ["type", "format"]).format
        state, code = containers[host]
        print(template.replace("{{.State.Status}}", state).replace("{{.State.ExitCode}}", str(code)))


def kubectl(words):
    cloud["calls"].append(words)
    jobset = cloud["jobset"]
    if words[0] == "create":
        import yaml

        assert parse(words[1:], [], ["filename"], ["context", "namespace"]).filename == "-"
        if jobset:
            sys.exit("AlreadyExists")
        cloud["jobset"] = yaml.safe_load(sys.stdin)
        job = cloud["jobset"]["spec"]["replicatedJobs"][0]["template"]["spec"]
        command = [expand(word) for word in job["template"]["spec"]["containers"][0]["command"]]
        cloud["started"] += [command] * job["parallelism"]
    elif not jobset or not any(word.rpartition("=")[2] == jobset["metadata"]["name"] for word in words):
        sys.exit("NotFound")
    elif words[0] == "delete":
        cloud["jobset"] = None
    else:
        print(f"{words[0]} of {jobset['metadata']['name']}")


def expand(word):
    """As the kubelet does, if every variable were defined."""
    return re.sub(r"\$(\$|\([^)]*\)|[^\x00-\x7f])", lambda found: "$" if found[1] == "$" else "MANGLED", word)


try:
    {"gcloud": gcloud, "kubectl": kubectl, "docker": docker}[sys.argv[1]](sys.argv[2:])
finally:
    save()
