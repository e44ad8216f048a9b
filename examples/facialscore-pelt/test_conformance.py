from facialscore import testing


def test_the_segmenter_conforms():
    testing.check_segmenter("pelt")


def test_the_classifier_conforms():
    testing.check_classifier("forest")
