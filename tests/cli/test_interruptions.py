"""A full disk, a closed pipe and Ctrl-C leave the old file or the new one, and nothing else."""
import os
import resource
import signal
import subprocess

from program import BUILD, ProgramTest

OLD = "what was there\n"


class Interruptions(ProgramTest):
    def setUp(self):
        super().setUp()
        self.fleet = self.tables("name,count,cpu\nn,3000,8\n", "name,count,cpu\nw,24000,1\n")
        (self.folder / "out").mkdir()
        self.write("out/file.csv", OLD)

    def start(self, *args, **options):
        child = subprocess.Popen([BUILD / "fleetplan", *args], cwd=self.folder, text=True,
                                 **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE,
                                    **options})
        self.addCleanup(child.stderr.close)
        return child

    def left(self):
        self.assertEqual(os.listdir(self.folder / "out"), ["file.csv"])
        return (self.folder / "out/file.csv").read_text()

    def test_a_disk_that_fills(self):
        for command in (["fit", *self.fleet, "-o", "html", "--write", "out/file.csv"],
                        ["buy", *self.fleet, "--placements", "out/file.csv"],
                        ["schedule", *self.fleet, "--placements", "out/file.csv"],
                        ["cxl", "design", "--servers", "13", "--write-nodes", "out/file.csv"],
                        ["plan", "--example", "--write", "out/new.yaml"]):
            child = self.start(*command, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_FSIZE, (100, 100)))
            self.assertIn("cannot write it", child.stderr.read())
            self.assertEqual((child.wait(), self.left()), (3, OLD))

    def test_a_closed_pipe(self):
        self.output("schedule", *self.fleet, "--placements", "whole.csv")
        reader, writer = os.pipe()
        os.close(reader)
        child = self.start("schedule", *self.fleet, "--placements", "out/file.csv", stdout=writer)
        os.close(writer)
        self.assertEqual((child.stderr.read(), child.wait()), ("", -signal.SIGPIPE))
        self.assertEqual(self.left(), (self.folder / "whole.csv").read_text())

    def test_a_signal_while_it_writes(self):
        self.output("schedule", *self.fleet, "--placements", "whole.csv")
        for number in [signal.SIGINT, signal.SIGTERM] * 3:
            child = self.start("schedule", *self.fleet, "--placements", "out/file.csv",
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            while child.poll() is None and len(os.listdir(self.folder / "out")) == 1:
                pass
            child.send_signal(number)
            self.assertIn(child.wait(), (0, -number))
            self.assertEqual(self.left(), (self.folder / "whole.csv").read_text())

    def test_a_private_file_stays_private(self):
        (self.folder / "out/file.csv").chmod(0o600)
        self.output("goodput", "--gpus", 8, "--write", "out/file.csv")
        self.assertEqual((self.folder / "out/file.csv").stat().st_mode & 0o777, 0o600)
