"""Every process of the simulation is a fork of one idle process, which has made all the imports."""

import multiprocessing

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.faults.preload"])
