"""Three hosts on this machine: network namespaces joined by a switch, which share only the files."""

import os
import signal
import subprocess

NETWORK = "10.78.0"


def ip(*words):
    return subprocess.run(["ip", *map(str, words)], check=True, capture_output=True, text=True).stdout


class Hosts:
    numbers = (1, 2, 3)

    def __init__(self, folder):
        self.prefix = f"semcortex{os.getpid()}-"
        self.switch = self.prefix + "switch"
        # It takes the place of ssh: `shell ADDRESS COMMAND...`.
        self.shell = folder / "shell"
        self.shell.write_text(
            f"#!/bin/sh\nhost={self.prefix}${{1##*.}}\nshift\n"
            'exec ip netns exec "$host" unshare --uts sh -c "hostname $host && $*"\n'
        )
        self.shell.chmod(0o755)

    def __enter__(self):
        ip("netns", "add", self.switch)
        ip("-n", self.switch, "link", "add", "hub", "up", "type", "bridge")
        for number in self.numbers:
            host, port = f"{self.prefix}{number}", f"port{number}"
            ip("netns", "add", host)
            ip("-n", self.switch, "link", "add", port, "type", "veth", "peer", "name", "wire", "netns", host)
            ip("-n", self.switch, "link", "set", port, "master", "hub", "up")
            ip("-n", host, "address", "add", f"{NETWORK}.{number}/24", "dev", "wire")
            for link in ("wire", "lo"):
                ip("-n", host, "link", "set", link, "up")
        return self

    def __exit__(self, *_):
        for number in self.numbers:
            self.kill_all_on(number)
        for name in (*self.numbers, "switch"):
            ip("netns", "delete", f"{self.prefix}{name}")

    def launcher(self, **settings):
        """mpirun on the first host, with a rank on each."""
        settings = {
            "plm_rsh_agent": self.shell,
            "plm_rsh_no_tree_spawn": 1,
            "routed": "direct",
            "btl": "self,tcp",
            "btl_tcp_if_include": "wire",
            "oob_tcp_if_include": "wire",
            "mpi_yield_when_idle": 1,
            "rtc": "^hwloc",  # Its daemons would share a memory address, being on one machine.
        } | settings
        first = f"{self.prefix}1"
        enter = [
            "ip",
            "netns",
            "exec",
            first,
            "unshare",
            "--uts",
            "sh",
            "-c",
            'hostname "$0" && exec "$@"',
            first,
        ]
        addresses = ",".join(f"{NETWORK}.{number}" for number in self.numbers)
        options = [word for name, value in settings.items() for word in ("--mca", name, value)]
        return [
            *enter,
            "mpirun",
            *options,
            "--bind-to",
            "none",
            "--host",
            addresses,
            "-np",
            len(self.numbers),
        ]

    def set_cable(self, number, state):
        ip("-n", self.switch, "link", "set", f"port{number}", state)

    def processes_on(self, number):
        return [int(pid) for pid in ip("netns", "pids", f"{self.prefix}{number}").split()]

    def kill_all_on(self, number):
        for pid in self.processes_on(number):
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
