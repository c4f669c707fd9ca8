"""A STAND-IN for the kubelet: runs each Pod's containers as local processes."""
import base64, contextlib, http.client, itertools, json, os, random, re, signal, socket, ssl, subprocess, sys, threading, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RUN = Path(sys.argv[1])
PORT, AUTH = int((RUN / "url").read_text().rsplit(":", 1)[1]), (RUN / "auth-header").read_text().strip().split(": ")[1]
TLS = ssl.create_default_context(cafile=RUN / "tls.crt")
NET, COUNT = random.randrange(100, 250), itertools.count(1)
pods, services, listeners, lock, stopping = {}, {}, {}, threading.Lock(), threading.Event()

def request(method, path, body=None, timeout=60):
    conn = http.client.HTTPSConnection("127.0.0.1", PORT, context=TLS, timeout=timeout)
    kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
    conn.request(method, path if path[0] == "/" else "/api/v1/" + path, body and json.dumps(body), {"Authorization": AUTH, "Content-Type": kind})
    reply = conn.getresponse()
    if reply.status >= 300 and reply.status not in (404, 409): raise OSError(f"{method} {path}: {reply.read()}")
    return reply

def api(method, path, body=None):
    with request(method, path, body) as reply: return json.load(reply) if reply.status < 300 else None

def spawn(target, *args): threading.Thread(target=target, args=args, daemon=True).start()
def now(): return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
def expand(text, env): return re.sub(r"\$\$|\$\((\w+)\)", lambda m: env.get(m[1], m[0]) if m[1] else "$", text)
def port_of(spec, port): return next((p["containerPort"] for p in spec.get("ports", []) if p.get("name") == port), port)

class Container:
    def __init__(self, pod, spec):
        self.pod, self.spec, self.proc, self.ready, self.restarts, self.done = pod, spec, None, False, 0, False
        self.state, self.last, self.retry_at, self.kill_at = {"waiting": {"reason": "ContainerCreating"}}, {}, 0, None

    def launch(self):
        pod, spec, images = self.pod, self.spec, json.loads((RUN / "images.json").read_text())
        image = images.get(spec["image"]) or images.get(re.sub(r"(:[^/:@]+)?(@.*)?$", "", spec["image"], count=1))
        if not image: raise LookupError("ErrImagePull", f"{spec['image']} is not in the images file")
        env, paths = {}, dict(image.get("paths", {}))
        for source in spec.get("envFrom", []):
            for kind in ("configMap", "secret"):
                if kind + "Ref" in source:
                    env.update({source.get("prefix", "") + k: v.decode() for k, v in pod.data(kind, source[kind + "Ref"]).items()})
        for var in spec.get("env", []):
            value = pod.value(var["valueFrom"]) if "valueFrom" in var else expand(var.get("value", ""), env)
            if value is not None: env[var["name"]] = value
        paths.update({m["mountPath"].rstrip("/"): str(pod.volume(m["name"]) / m.get("subPath", "")) for m in spec.get("volumeMounts", [])})
        mounted = r"(?<![\w./-])(%s)(?![\w.-])" % ("|".join(map(re.escape, sorted(paths, key=len, reverse=True))) or "(?!)")
        local = lambda text: re.sub(mounted, lambda m: paths[m[1]], text)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(pod.dir), "HOSTNAME": pod.name, "POD_IP": pod.ip, "POD_DIR": str(pod.dir),
                    "CLUSTER_HOSTS": str(RUN / "hosts"), "AWS_EC2_METADATA_DISABLED": "true", **{k: local(v) for k, v in env.items()}}
        self.env.update({k: expand(v, self.env) for k, v in image.get("env", {}).items()})
        argv = [local(expand(a, env)) for a in spec.get("command", []) + spec.get("args", [])]
        if not spec.get("command"): argv = [expand(a, self.env) for a in image["command"]] + argv
        with open(pod.dir / f"{spec['name']}.log", "ab") as log:
            self.proc = subprocess.Popen(argv, env=self.env, cwd=pod.dir, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        born = Path(f"/proc/{self.proc.pid}/stat").read_text().rsplit(") ", 1)[1].split()[19]
        (pod.dir / f"{spec['name']}.pid").write_text(f"{self.proc.pid} {born}\n")
        self.restarts += bool(self.last)
        self.state, self.since, self.probes, self.kill_at = {"running": {"startedAt": now()}}, time.time(), {}, None

    def check(self, probe):
        timeout, how = probe["timeoutSeconds"], probe.get("httpGet") or probe.get("tcpSocket")
        try:
            if "exec" in probe:
                return subprocess.run(probe["exec"]["command"], env=self.env, cwd=self.pod.dir, timeout=timeout, capture_output=True).returncode == 0
            with contextlib.closing(http.client.HTTPConnection(self.pod.ip, port_of(self.spec, how["port"]), timeout=timeout)) as conn:
                conn.connect()
                if "tcpSocket" in probe: return True
                conn.request("GET", how["path"], headers={h["name"]: h["value"] for h in how.get("httpHeaders", [])})
                return 200 <= conn.getresponse().status < 400
        except (OSError, TypeError, http.client.HTTPException, subprocess.TimeoutExpired): return False

    def verdict(self, kind):  # True or False once a threshold is reached, None until then
        probe = self.spec.get(kind + "Probe")
        if not probe: return True
        p = self.probes.setdefault(kind, {"due": self.since + probe.get("initialDelaySeconds", 0), "last": None, "run": 0, "verdict": None})
        if time.time() >= p["due"] and not (kind == "startup" and p["verdict"]):
            ok = self.check(probe)
            p.update(due=time.time() + probe["periodSeconds"], last=ok, run=p["run"] + 1 if ok == p["last"] else 1)
            if p["run"] >= probe["successThreshold" if ok else "failureThreshold"]: p["verdict"] = ok
        return p["verdict"]

    def terminate(self, grace):
        if not self.kill_at: self.proc.terminate()
        self.ready, self.kill_at = False, min(self.kill_at or float("inf"), time.time() + grace)

    def step(self, grace, init):
        if self.proc and self.proc.poll() is not None:
            with contextlib.suppress(ProcessLookupError): os.killpg(self.proc.pid, signal.SIGKILL)
            code, policy = self.proc.returncode if self.proc.returncode >= 0 else 128 - self.proc.returncode, self.pod.spec["restartPolicy"]
            ended = {"terminated": {"exitCode": code, "reason": "Error" if code else "Completed", "finishedAt": now(), **self.state["running"]}}
            self.done = grace is not None or policy == "Never" or (code == 0 and (init or policy == "OnFailure"))
            self.state, self.last = (ended, self.last) if self.done else ({"waiting": {"reason": "CrashLoopBackOff"}}, ended)
            self.proc, self.ready, self.retry_at = None, init and code == 0, time.time() + min(2 ** self.restarts, 10)
        elif self.proc and (grace is not None or self.kill_at):
            if grace is not None: self.terminate(grace)
            if time.time() >= self.kill_at: self.proc.kill()
        elif self.proc:
            started = self.verdict("startup")
            self.ready = bool(not init and started and self.verdict("readiness"))
            if started is False or (started and self.verdict("liveness") is False): self.terminate(self.pod.spec["terminationGracePeriodSeconds"])
        elif grace is None and not self.done and time.time() >= self.retry_at:
            try: self.launch()
            except Exception as e:
                reason, message = e.args if type(e) is LookupError else ("CreateContainerConfigError", repr(e))
                self.state, self.retry_at = {"waiting": {"reason": reason, "message": message}}, time.time() + 2

    def status(self):
        return {"name": self.spec["name"], "image": self.spec["image"], "imageID": "", "ready": self.ready,
                "restartCount": self.restarts, "state": self.state, "lastState": self.last}

class Pod:
    def __init__(self, obj):
        self.obj, self.spec, self.gone, self.ready, n = obj, obj["spec"], False, False, next(COUNT)
        self.name, self.ns, self.uid = (obj["metadata"][k] for k in ("name", "namespace", "uid"))
        self.ip, self.dir = f"127.{NET}.{n // 250}.{n % 250 + 1}", RUN / "pods" / f"{self.ns}_{self.name}_{self.uid[:8]}"
        self.inits, self.mains = ([Container(self, c) for c in self.spec.get(k, [])] for k in ("initContainers", "containers"))
        self.dir.mkdir(parents=True, exist_ok=True)

    def data(self, kind, ref):
        name = ref.get("name") or ref["secretName"]
        obj = api("GET", f"namespaces/{self.ns}/{kind.lower()}s/{name}") or {}
        if not obj and not ref.get("optional"): raise ValueError(f"{kind} {name} not found")
        return {k: base64.b64decode(v) if kind == "secret" or part == "binaryData" else v.encode()
                for part in ("data", "binaryData") for k, v in obj.get(part, {}).items()}

    def value(self, source):
        for kind in ("configMap", "secret"):
            if ref := source.get(kind + "KeyRef"):
                data = self.data(kind, ref)
                return None if ref.get("optional") and ref["key"] not in data else data[ref["key"]].decode()
        part, field, key = re.fullmatch(r"(\w+)\.(\w+)(?:\['(.*)'\])?", source["fieldRef"]["fieldPath"]).groups()
        if part == "status": return self.ip if field.startswith("pod") else "127.0.0.1"
        found = self.obj[part].get(field, {})
        return found.get(key, "") if key else found if isinstance(found, str) else "\n".join(f"{k}={json.dumps(v)}" for k, v in found.items())

    def volume(self, name):
        volume, folder, files = next(v for v in self.spec["volumes"] if v["name"] == name), self.dir / "volumes" / name, {}
        if claim := volume.get("persistentVolumeClaim"):
            folder = RUN / "claims" / api("GET", f"namespaces/{self.ns}/persistentvolumeclaims/{claim['claimName']}")["metadata"]["uid"]
        for source in volume.get("projected", {}).get("sources", [volume]):
            for kind in set(source) & {"configMap", "secret"}:
                data, items = self.data(kind, source[kind]), source[kind].get("items")
                files.update({i["path"]: data[i["key"]] for i in items if data} if items else data)
            if token := source.get("serviceAccountToken"):
                bound = {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": self.name, "uid": self.uid}}
                reply = api("POST", f"namespaces/{self.ns}/serviceaccounts/{self.spec['serviceAccountName']}/token", {"spec": bound})
                files[token["path"]] = reply["status"]["token"].encode()
            files.update({i["path"]: self.value(i).encode() for i in source.get("downwardAPI", {}).get("items", [])})
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True); (folder / path).write_bytes(content)
        return folder

    def run(self):
        path, sent, started = f"namespaces/{self.ns}/pods/{self.name}", None, now()
        while not stopping.wait(0.2):
            grace = 0 if self.gone else self.obj["metadata"].get("deletionGracePeriodSeconds")
            waiting = [c for c in self.inits if not c.ready][:1]
            for c in waiting or self.mains: c.step(grace, bool(waiting))
            self.ready, active = all(c.ready for c in self.mains), waiting or self.mains
            over = all(c.done or (grace is not None and not c.proc) for c in active) and not (waiting and waiting[0].ready)
            phase = ("Failed" if any(c.state.get("terminated", {}).get("exitCode", 1) for c in active) else "Succeeded") if over \
                else "Running" if all(c.proc or c.last or c.done for c in self.mains) else "Pending"
            status = {"phase": phase, "podIP": self.ip, "podIPs": [{"ip": self.ip}], "hostIP": "127.0.0.1", "startTime": started,
                      "initContainerStatuses": [c.status() for c in self.inits], "containerStatuses": [c.status() for c in self.mains]}
            flags = {"Initialized": not waiting, "ContainersReady": self.ready, "Ready": self.ready}
            try:
                if (status, flags) != sent and not self.gone:
                    changed = [{"type": k, "status": str(v), "lastTransitionTime": now()} for k, v in flags.items() if not sent or sent[1][k] != v]
                    api("PATCH", path + "/status", {"metadata": {"uid": self.uid}, "status": {**status, **({"conditions": changed} if changed else {})}})
                    sent = status, flags; write_hosts()
                if over and grace is not None:
                    api("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}})
                    pods.pop(self.uid); return write_hosts()
            except (OSError, http.client.HTTPException) as e: print(path, e); time.sleep(1)

def on_pod(obj, deleted):
    if (uid := obj["metadata"]["uid"]) in pods: pods[uid].obj, pods[uid].gone = obj, deleted
    elif not deleted: pods[uid] = Pod(obj); spawn(pods[uid].run)

def on_claim(obj, deleted):
    meta, spec = obj["metadata"], obj["spec"]
    if not deleted and not spec.get("volumeName"):
        api("POST", "persistentvolumes", {"metadata": {"name": "pvc-" + meta["uid"]}, "spec": {
            "capacity": spec["resources"]["requests"], "accessModes": spec["accessModes"], "storageClassName": spec.get("storageClassName", ""),
            "hostPath": {"path": str(RUN / "claims" / meta["uid"])}, "claimRef": {k: meta[k] for k in ("namespace", "name", "uid")}}})
        api("PATCH", f"namespaces/{meta['namespace']}/persistentvolumeclaims/{meta['name']}", {"spec": {"volumeName": "pvc-" + meta["uid"]}})

def backends(svc):
    return [p for p in list(pods.values()) if p.ns == svc["metadata"]["namespace"] and (p.ready or svc["spec"].get("publishNotReadyAddresses"))
            and svc["spec"]["selector"].items() <= p.obj["metadata"].get("labels", {}).items()]

def write_hosts():
    with lock:
        rows = [("127.0.0.1", "localhost " + socket.gethostname())]
        for svc in list(services.values()):
            name, ns, ip = svc["metadata"]["name"], svc["metadata"]["namespace"], svc["spec"]["clusterIP"]
            names = lambda n: f"{n} {n}.{ns} {n}.{ns}.svc {n}.{ns}.svc.cluster.local"
            rows += [(p.ip, names(name)) for p in backends(svc)] if ip == "None" else [(ip, names(name))]
            rows += [(p.ip, names(f"{p.spec.get('hostname', p.name)}.{name}")) for p in backends(svc) if p.spec.get("subdomain") == name]
        (RUN / "hosts.new").write_text("".join(f"{ip} {text}\n" for ip, text in rows)); (RUN / "hosts.new").replace(RUN / "hosts")

def pump(source, sink):
    with contextlib.suppress(OSError):
        while chunk := source.recv(65536): sink.sendall(chunk)
    with contextlib.suppress(OSError): sink.shutdown(socket.SHUT_WR)

def forward(server, uid, number):
    while True:
        try: client = server.accept()[0]
        except OSError: return
        try:
            pod, target = random.choice(backends(services[uid])), next(p["targetPort"] for p in services[uid]["spec"]["ports"] if p["port"] == number)
            peer = socket.create_connection((pod.ip, port_of({"ports": [p for c in pod.mains for p in c.spec.get("ports", [])]}, target)))
            spawn(pump, client, peer); spawn(pump, peer, client)
        except (OSError, LookupError, StopIteration): client.close()

def on_service(obj, deleted):
    uid, spec = obj["metadata"]["uid"], obj["spec"]
    for server in listeners.pop(uid, []): server.shutdown(socket.SHUT_RDWR); server.close()
    if deleted or not spec.get("selector") or not spec.get("clusterIP"): services.pop(uid, None)
    else: services[uid] = obj
    write_hosts()
    for port in spec.get("ports", []) if uid in services and spec["clusterIP"] != "None" else []:
        listeners.setdefault(uid, []).append(socket.create_server((spec["clusterIP"], port["port"])))
        spawn(forward, listeners[uid][-1], uid, port["port"])

def watch(path, handle):
    while True:
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            for event in map(json.loads, request("GET", path + "watch=1&resourceVersion=0&timeoutSeconds=86400", timeout=None)):
                try: handle(event["object"], event["type"] == "DELETED")
                except Exception as e: print(path, repr(e))
        time.sleep(1)

class Logs(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = self.path.split("?")[0].split("/")[1:]
        logs = [p.dir / f"{c.spec['name']}.log" for p in list(pods.values()) for c in p.inits + p.mains if asked == ["containerLogs", p.ns, p.name, c.spec["name"]]]
        self.send_response(200 if logs else 404); self.end_headers()
        self.wfile.write(b"".join(f.read_bytes() for f in logs[-1:] if f.exists()))

logs, tls = ThreadingHTTPServer(("127.0.0.1", 0), Logs), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(RUN / "tls.crt", RUN / "tls.key"); logs.socket = tls.wrap_socket(logs.socket, server_side=True)
spawn(logs.serve_forever); write_hosts()
for path, handle in (("pods?fieldSelector=spec.nodeName%3Dlocal&", on_pod), ("services?", on_service), ("persistentvolumeclaims?", on_claim)): spawn(watch, path, handle)
api("POST", "nodes", {"metadata": {"name": "local", "labels": {"kubernetes.io/hostname": "local", "kubernetes.io/os": "linux"}}, "status": {
    "capacity": {"cpu": "256", "memory": "1Ti", "ephemeral-storage": "1Ti", "pods": "250"}, "conditions": [{"type": "Ready", "status": "True"}],
    "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}], "daemonEndpoints": {"kubeletEndpoint": {"Port": logs.server_port}}}})
api("PATCH", "nodes/local", {"spec": {"taints": None}})
signal.signal(signal.SIGTERM, lambda *_: stopping.set())
while not stopping.is_set(): time.sleep(0.2)
time.sleep(0.5)  # lets a launch in progress record its PID; `local-cluster down` then ends the recorded processes
