"""Starts a Ray cluster on loopback, and runs a `semicrf` command for each JSON list of arguments.

It refuses to run anywhere but in a network namespace that has nothing else.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# The cluster's processes end with the namespace's first, however that ends.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def main(commands):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    # Not pytest's folder, which is too long a path for Ray's sockets.
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the clouds' metadata services, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        os.environ.update(
            HOME=home,
            RAY_TMPDIR=home,
            RAY_USAGE_STATS_ENABLED="0",
            # Ray then takes loopback as its address, and seeks no route to a public DNS server.
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        )
        import ray

        # Not `ray start`, whose clusters tell Ray's server that statistics are off.
        with ray.init(
            "local", num_cpus=2, include_dashboard=False, object_store_memory=100_000_000
        ) as cluster:
            address = cluster.address_info["gcs_address"]
            assert address.startswith("127.0.0.1:")
            for arguments in commands:
                command = [sys.executable, "-m", "spacy", "semicrf", *arguments, "--ray", address]
                subprocess.run(command, check=True)


if __name__ == "__main__":
    main(map(json.loads, sys.argv[1:]))
