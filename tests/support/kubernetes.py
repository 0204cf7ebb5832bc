"""A real Kubernetes API server on loopback. It validates and stores objects, and no pod ever starts."""

import os
import secrets
import subprocess

import yaml

from tests.support.conda import conda_bin
from tests.support.servers import Server, free_ports

PACKAGES = (
    "kubernetes-helm",
    "etcd",
    "kubernetes-server",
    "kubernetes-client",
    "docker-compose",
    "prometheus",
)


class Cluster(Server):
    """Its default namespace enforces the Pod Security level "restricted"."""

    etcd = None

    def prepare(self):
        self.bin = conda_bin("kubernetes", *PACKAGES)
        self.port, self.store_port, self.peer_port = free_ports(3)
        token = secrets.token_hex()
        certify = (
            "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -keyout key.pem -out cert.pem"
        )
        certify += " -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(certify.split(), cwd=self.folder, check=True, capture_output=True)
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": "cert.pem"}
        kubeconfig = {
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [
                {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "default"}}
            ],
        }
        (self.folder / "kubeconfig").touch(mode=0o600)
        (self.folder / "kubeconfig").write_text(yaml.safe_dump(kubeconfig))

    def launch(self, **output):
        store, peer = (f"http://127.0.0.1:{port}" for port in (self.store_port, self.peer_port))
        etcd = f"""--data-dir etcd --listen-client-urls {store} --advertise-client-urls {store}
            --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"""
        # Nothing here reconciles endpoints or makes default service accounts.
        server = f"""--etcd-servers {store} --bind-address 127.0.0.1 --advertise-address 127.0.0.1
            --secure-port {self.port} --tls-cert-file cert.pem --tls-private-key-file key.pem
            --service-account-key-file key.pem --service-account-signing-key-file key.pem
            --service-account-issuer https://127.0.0.1:{self.port} --service-cluster-ip-range 10.96.0.0/24
            --token-auth-file tokens.csv --authorization-mode RBAC
            --endpoint-reconciler-type none --disable-admission-plugins ServiceAccount"""
        self.etcd = subprocess.Popen([self.bin / "etcd", *etcd.split()], cwd=self.folder, **output)
        return subprocess.Popen([self.bin / "kube-apiserver", *server.split()], cwd=self.folder, **output)

    def is_ready(self):
        restrict = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        steps = (["get", "--raw", "/readyz"], ["label", "--overwrite", "namespace", "default", *restrict])
        return all(self.run("kubectl", *step, "--request-timeout", "5s").returncode == 0 for step in steps)

    def interrupt(self):
        for process in (self.process, self.etcd):
            process.kill()
        self.etcd.wait()

    def run(self, program, *words, input=None, **variables):
        environment = os.environ | {"KUBECONFIG": str(self.folder / "kubeconfig"), "HOME": str(self.folder)}
        command = [self.bin / program, *map(str, words)]
        return subprocess.run(
            command, env=environment | variables, input=input, capture_output=True, text=True
        )
