"""Conformance checks for installed plugins. Call one from a test:

    def test_it_conforms():
        facialscore.testing.check_segmenter("pelt")

A broken rule raises an AssertionError that names the plugin and the rule. `options` are the
plugin's, by name.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
