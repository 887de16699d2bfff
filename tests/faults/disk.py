"""A folder whose disk can be made full: a small tmpfs, or failing that a limit on file sizes."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path


class Disk:
    def __init__(self, megabytes, may_mount):
        self.folder = Path(tempfile.mkdtemp(prefix="pitledger-disk-"))
        self.folder.chmod(0o755)
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", self.folder]
        self.mounted = may_mount and not subprocess.run(mount, capture_output=True).returncode
        self.method = "tmpfs" if self.mounted else "RLIMIT_FSIZE"

    def full(self, pids, user=None):
        """Without a tmpfs, it is full only for the processes `pids`, which belong to `user`."""
        return self._filled() if self.mounted else self._limited(pids, user)

    @contextmanager
    def _filled(self):
        with tempfile.TemporaryFile(dir=self.folder) as ballast:
            while free := shutil.disk_usage(self.folder).free:
                # Others are writing too, so the space may be gone by now.
                with suppress(OSError):
                    end = os.fstat(ballast.fileno()).st_size
                    os.posix_fallocate(ballast.fileno(), end, min(free, 4 << 20))
            yield

    @contextmanager
    def _limited(self, pids, user):
        def limit(size):
            for pid in pids:
                command = ["prlimit", f"--pid={pid}", f"--fsize={size}:"]
                # It fails for a process that the limit has ended.
                subprocess.run(command, user=user, capture_output=True)

        limit(0)
        try:
            yield
        finally:
            limit("unlimited")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)
        shutil.rmtree(self.folder)
