"""Crawls five sites that are built on real front-end libraries, each from its address alone.

python -m benchmarks.app_sites [NAME]...
"""

import sys
from collections import Counter

from benchmarks.app_sites.sites import start
from benchmarks.harness import TOPIC, crawl_later, scratch_topic


def gathered(engine, site):
    """Count, by kind, the things whose word a kept document has."""
    texts = "\n".join(document["text"] for document in engine.documents(TOPIC))
    return Counter(kind for word, kind in site.truth.items() if word in texts)


def measure(site):
    with scratch_topic(seeds=[site.seed]) as engine:
        summary, opened = crawl_later(engine, 0)
        found, wanted = gathered(engine, site), Counter(site.truth.values())
        shares = ", ".join(f"{found[kind]} of {count} {kind}s" for kind, count in wanted.items())
        methods = [each.method for each in summary.sites[0].lists]
        print(
            f"{site.name}: {shares}; {summary.seconds:.0f} s, {opened} pages in the browser, lists {methods}"
        )
        for gap in summary.sites[0].gaps:
            print(f"  {gap}")
        site.requests.clear()
        opened = crawl_later(engine, 2)[1]
        print(f"  Nothing new: {len(site.requests)} requests, {opened} pages in the browser")
        word = site.publish()
        opened = crawl_later(engine, 4)[1]
        is_found = any(not hit.partial for hit in engine.search(TOPIC, word).hits)
        print(f"  A new notice is found: {is_found}, {opened} pages in the browser")


if __name__ == "__main__":
    for each in start():
        if each.name in sys.argv[1:] or not sys.argv[1:]:
            measure(each)
        each.close()
