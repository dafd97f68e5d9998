"""How long a command takes from a cold start, beside Python doing nothing.

python -m benchmarks.start_up DATA
"""

import sys
from statistics import median

from benchmarks.harness import TOPIC, installs, longline, python_server, scratch_topic, watch

RUNS = 15
PAGES = 2000


def main():
    with (
        python_server("-m", "benchmarks.news_web", sys.argv[1], "{port}", PAGES) as origin,
        scratch_topic(seeds=[origin], crawl={"scope": "web", "allow_networks": ["127.0.0.0/8"]}) as engine,
    ):
        engine.crawl(TOPIC)
        commands = {"python -c pass": [sys.executable, "-c", "pass"]}
        for install, program in installs().items():
            for name, arguments in (
                ("--help", ["--help"]),
                ("search, in English", ["search", TOPIC, "cell growth"]),
                ("search, in Chinese", ["search", TOPIC, "铁路运输"]),
            ):
                commands[f"longline {name}, {install}"] = longline(engine, *arguments, program=program)
        for name, command in commands.items():
            print(f"{name:36} {median(watch(command).seconds for _ in range(RUNS)):.2f} s", flush=True)


if __name__ == "__main__":
    main()
