"""The help, the completions in real shells, and the man pages all know every flag."""
import os
import pty
import re
import select
import subprocess

from program import ProgramTest


class Shell(ProgramTest):
    def commands(self):
        names = re.findall(r"^  (\w+(?: [a-z]+)?)  +[A-Z]", self.output("--help"), re.M)
        self.assertGreater(len(names), 15)
        return {name: set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.output(*name.split(), "-h"),
                                     re.M)) for name in names}

    def test_help_has_three_spellings(self):
        self.assertEqual(self.output("help", "cxl", "pool"), self.output("cxl", "pool", "--help"))

    def test_a_mistyped_name_gets_the_nearest(self):
        self.assert_refused(["godput"], "nearest is goodput")
        self.assert_refused(["study"], "nearest is cxl study")
        self.assert_refused(["buy", "--survives", "zone"], "nearest is --survive")

    def in_bash(self, line):
        words = line.split(" ")
        script = ('source completion; compopt() { echo FILES; }; COMP_WORDS=("$@"); '
                  'COMP_CWORD=$(($# - 1)); _fleetplan "$1" "${@: -1}" "${@: -2:1}"; '
                  'echo "${COMPREPLY[@]}"')
        return set(subprocess.check_output(["bash", "-c", script, "-", *words], cwd=self.folder,
                                           text=True).split())

    def test_bash(self):
        self.write("completion", self.output("completion", "bash"))
        for name, flags in self.commands().items():
            self.assertEqual(self.in_bash(f"fleetplan {name} --"), flags)
        for line, words in {"f": "fit faults", "cxl p": "pool probe", "fit -o h": "html",
                            "fit ": "FILES", "buy --catalog ": "FILES", "buy --seed ": ""}.items():
            self.assertEqual(self.in_bash("fleetplan " + line), set(words.split()))

    def test_zsh(self):
        self.write("_fleetplan", self.output("completion", "zsh"))
        self.write(".zshrc",
                   "fpath=($PWD $fpath); autoload compinit; compinit -u -D; PS1='ready>'\n"
                   'fleetplan() { print -r -- "<<$*>>"; }\n')
        self.write("cluster.json", "")
        terminal, its_end = pty.openpty()
        shell = subprocess.Popen(["zsh", "-di"], cwd=self.folder, stdin=its_end, stdout=its_end,
                                 stderr=its_end, start_new_session=True,
                                 env={**os.environ, "ZDOTDIR": str(self.folder), "TERM": "xterm"})
        self.addCleanup(lambda: (shell.kill(), shell.wait(), os.close(terminal), os.close(its_end)))

        def read_until(pattern):
            seen = ""
            while not re.search(pattern, seen, re.S):
                self.assertTrue(select.select([terminal], [], [], 60)[0], seen)
                seen += os.read(terminal, 4096).decode(errors="replace")
            return re.search(pattern, seen, re.S)

        read_until("ready>")
        cases = {"fi\tclu\t--expl\tweb -o js\t": "fit cluster.json --explain=web -o json",
                 "cx\tpoo\t--pol\treb\t": "cxl pool --policy=rebalance"}
        for typed, completed in cases.items():
            os.write(terminal, f"fleetplan {typed}\n".encode())
            self.assertEqual(read_until("<<(.*)>>.*ready>")[1], completed)

    def test_man_pages(self):
        self.output("manual", ".")
        for name, flags in self.commands().items():
            page = self.folder / f"fleetplan-{name.replace(' ', '-')}.1"
            shown = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", page], text=True,
                                   capture_output=True, check=True)
            self.assertEqual(shown.stderr, "")
            self.assertLessEqual(flags - {"--help"}, set(re.findall(r"--[\w-]+", shown.stdout)))
